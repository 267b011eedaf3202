"""Reads who handed in a file or a folder of a course's download, from its name.

The forms are those of Moodle's mod/assign/classes/downloader.php and Canvas's
lib/content_zipper.rb.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePath
from statistics import median_low
from typing import NamedTuple

from zsir_arena.common.notices import say

# A team with no number is Moodle's default one. Before version 4, a folder's name ends with "_".
_MOODLE = re.compile(
    r"(?P<owner>.*?)(?:_(?P<id>[0-9]+))?_assignsubmission_(?P<plugin>[a-z0-9]+)(?:_(?P<file>.*))?"
)
_NUMBER = "[1-9][0-9]{0,19}"
_CANVAS_FILE = rf"_(?P<upload>{_NUMBER})_(?P<file>.+)"
_CANVAS_PAGE = r"_(?:text|link)\.html"
# Canvas lowers a name, and of ASCII it keeps only letters, digits and "_". Nothing may be left.
_CANVAS_OWNER = r"(?P<owner>[a-z0-9_\x80-\U0010ffff]*?"
_CANVAS_ID = rf"_(?P<late>LATE_)?(?P<id>{_NUMBER})"
# Under anonymous grading there is no name, and the id is "anon_" and five letters.
_ANONYMOUS = r"(?P<owner>)(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]{5})"
_CANVAS = [
    re.compile(who + what)
    for who in (_ANONYMOUS, f"{_CANVAS_OWNER}){_CANVAS_ID}")
    for what in (_CANVAS_FILE, _CANVAS_PAGE)
]
_NUMBERED_GROUP = [
    re.compile(f"{_CANVAS_OWNER}_[0-9]+){_CANVAS_ID}{what}")
    for what in (_CANVAS_FILE, _CANVAS_PAGE)
]
_UPLOADS_APART = 0.25  # as a share of their number, at most, for those of one assignment
_HANDED_IN_ALONE = (".py", ".zip", ".rar", ".7z", ".tar", ".gz", ".tgz", ".ipynb", ".exe")
# After seven copies, Canvas takes a UUID for the number.
_COPY = re.compile(
    r"(?P<stem>.*?)-(?:\d+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
    r"(?P<ending>(?P<inner>(?:\.[A-Za-z][A-Za-z0-9]*)*)\.[^.]+|)"
)
_ONE_OF_A_KIND = re.compile(r"(?i).*\.(py|zip)|bot\.toml|requirements\.txt|makefile")


class Part(NamedTuple):
    """A part is one file or folder of what a student handed in."""

    id: str
    owner: str
    site: str = ""
    file: str | None = ""
    """This is the student's own name for the file.

    It is empty if the part is their whole submission, and None if the part is only text or a link.
    """
    late: bool | None = None
    upload: int = 0
    """This is Canvas's number for the file, which is higher for a later upload."""


def read_name(name: str, is_folder: bool) -> Part | None:
    """Read one name by itself. Return None if it is no student's, like the course's own files."""
    return next(iter(_readings(name, is_folder)), None)


def is_from_moodle(source: str) -> bool:
    """Say whether a submission's files are named by Moodle, so that its id is the assignment's."""
    return bool(_MOODLE.fullmatch(source))


def read_names(are_folders: Mapping[str, bool], listed: Collection[str]) -> dict[str, Part]:
    """Read a download's names together, and leave out those that are nobody's.

    Canvas's `a_1_20_300_b.py` is user 20's `b.py` for the group `a_1`, or user 1's `300_b.py`.
    The ids that a roster has `listed` and the other names show which.
    """
    readings = {name: _readings(name, is_folder) for name, is_folder in are_folders.items()}
    owners, files = defaultdict[str, set[str]](set), defaultdict[int, set[str | None]](set)
    for part in (part for parts in readings.values() for part in parts):
        owners[part.id].add(part.owner)
        files[part.upload].add(part.file)
    sure = [parts[0].upload for parts in readings.values() if len(parts) == 1 and parts[0].upload]
    usual = median_low(sure) if sure else 0

    def doubts(part: Part) -> tuple[bool, ...]:
        is_far = bool(usual and part.upload) and abs(part.upload - usual) > _UPLOADS_APART * usual
        is_shared = len(owners[part.id]) > 1 or (part.upload > 0 and len(files[part.upload]) > 1)
        return part.id not in listed, is_far, is_shared, part.file is None

    chosen = {name: min(parts, key=doubts) for name, parts in readings.items() if parts}
    for name, part in chosen.items():
        if others := [p.id for p in readings[name] if p != part and doubts(p) == doubts(part)]:
            say(f"{name} is read as user {part.id}'s, not {others[0]}'s. A --roster settles that.")
    return chosen


def _readings(name: str, is_folder: bool) -> list[Part]:
    """Give each way to read a name, the likeliest first."""
    name = unicodedata.normalize("NFC", name)
    if found := _MOODLE.fullmatch(name):
        file = (found["file"] or "") if found["plugin"] == "file" else None
        return [Part(found["id"] or found["owner"], found["owner"], "Moodle", file)]
    if plain := next(_canvas_parts(_CANVAS, name), None):
        numbered = _canvas_parts(_NUMBERED_GROUP, name)
        group = next((p for p in numbered if p.owner == f"{plain.owner}_{plain.id}"), None)
        if not group or plain.late:
            return [plain]
        # A group's own number is short, and a site has more files than users.
        is_likelier = len(plain.id) <= 2 and group.upload >= plain.upload
        return [group, plain] if is_likelier else [plain, group]
    if is_folder or PurePath(name).suffix.lower() in _HANDED_IN_ALONE:
        stem = name if is_folder else PurePath(name).stem.removesuffix(".tar")
        return [Part(stem, stem)]
    return []


def _canvas_parts(patterns: list[re.Pattern[str]], name: str) -> Iterator[Part]:
    for found in filter(None, (pattern.fullmatch(name) for pattern in patterns)):
        fields = found.groupdict()
        file, upload = fields.get("file"), int(fields.get("upload", 0))
        yield Part(found["id"], found["owner"], "Canvas", file, bool(found["late"]), upload)


def without_copy_numbers(names: Collection[str], contents: Collection[bytes]) -> dict[str, str]:
    """Give the name that a student gave each file, since Canvas calls a second bot.py bot-1.py.

    A number is the student's own if the `contents` of their files use it, or if it alone tells
    apart files of which a bot may have several.
    """
    everything = b"\n".join(contents)
    code = b"\n".join(content for content in contents if b"\0" not in content)
    copies = {name: found for name in names if (found := _COPY.fullmatch(name))}
    plain = {name: name for name in names}
    plain |= {name: found["stem"] + found["ending"] for name, found in copies.items()}
    namesakes = Counter(plain.values())
    for name, found in copies.items():
        # As in f"net-{n}.txt", "net-%d.txt", "net-*.txt" or "net-" + n.
        counted = re.escape(_encoded(found["stem"])) + rb"-[{%$*?[\"'`]"
        is_used = _encoded(name) in everything or re.search(counted, code)
        is_wanted = _encoded(plain[name]) in everything or _ONE_OF_A_KIND.fullmatch(plain[name])
        if is_used or (not is_wanted and (namesakes[plain[name]] > 1 or found["inner"])):
            plain[name] = name
    return plain


def _encoded(name: str) -> bytes:
    return name.encode(errors="replace")

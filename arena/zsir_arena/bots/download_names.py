"""Reads who handed in a file or a folder of a course's download, from its name."""

import re
import unicodedata
from pathlib import PurePath
from typing import NamedTuple

# A team with no number is Moodle's default one. Before version 4, a folder's name ends with "_".
_MOODLE = re.compile(
    r"(?P<owner>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z0-9]+)(?:_(?P<file>.*))?"
)
# Under anonymous grading there is no name, and the id is "anon_" and five letters.
_CANVAS = re.compile(
    r"(?:(?P<owner>(?!LATE_anon_)\w*?)_)??(?P<late>LATE_)?(?P<id>anon_\w{5}|(?<=_)\d+)"
    r"_(?:(?P<upload>\d+)_(?P<file>.+)|text\.html|link\.html)"
)
_HANDED_IN_ALONE = (".py", ".zip", ".rar", ".7z", ".tar", ".gz", ".tgz", ".ipynb", ".exe")


class Part(NamedTuple):
    """Some or all of what one student handed in."""

    id: str
    owner: str
    site: str = ""
    file: str | None = ""
    """What the student called it. Empty if it is all that they handed in, and None for no file."""
    late: bool | None = None
    upload: int = 0
    """Canvas's number for the file, which is higher for a later one."""


def read_name(name: str, is_folder: bool) -> Part | None:
    """None if it is nobody's, as the course's own files are."""
    name = unicodedata.normalize("NFC", name)
    if found := _MOODLE.fullmatch(name):
        file = (found["file"] or "") if found["plugin"] == "file" else None
        return Part(found["id"] or found["owner"], found["owner"], "Moodle", file)
    if (found := _CANVAS.fullmatch(name)) and (owner := found["owner"] or "") == owner.lower():
        upload = int(found["upload"][-18:]) if found["upload"] else 0
        return Part(found["id"], owner, "Canvas", found["file"], bool(found["late"]), upload)
    if is_folder or PurePath(name).suffix.lower() in _HANDED_IN_ALONE:
        stem = name if is_folder else PurePath(name).stem.removesuffix(".tar")
        return Part(stem, stem)
    return None


def without_copy_number(file: str) -> str:
    """Canvas calls a file that is handed in again bot-1.py."""
    return re.sub(r"-\d+(?=\.[^.]+$|$)", "", file)

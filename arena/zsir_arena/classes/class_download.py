"""Makes one entrant of each student in what a course's site gives, zipped or unpacked.

Its dates are never read. They are those of the download, the copy or the clone, and not of the
handing in.
"""

import os
import secrets
import shutil
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from zsir_arena.bots.archives import Entries, entries_of, is_zip, reading_zip, unpack_entries
from zsir_arena.bots.files import is_litter
from zsir_arena.bots.manifest import MANIFEST
from zsir_arena.bots.spec import Spec
from zsir_arena.classes.download_names import Part, read_name, read_names, without_copy_numbers
from zsir_arena.common.errors import ArenaError, Unfit, trying_to
from zsir_arena.common.identity import HandedIn
from zsir_arena.common.labels import tidy_name
from zsir_arena.common.notices import say
from zsir_arena.common.output import MARKS
from zsir_arena.common.text import count, size

_MOST_STUDENTS = 5000
_LARGEST_DOWNLOAD = 50 * 10**9  # unpacked
_WITH_A_VENV = 4  # times the limit of a bot, for a student's own zip
_LARGEST_TEXT = 1_000_000


class _Entry(NamedTuple):
    """An entry is a file or a folder at the top level of the download."""

    path: Path
    is_folder: bool
    failure: str = ""


class Download(NamedTuple):
    students: list[Spec]
    site: str
    """Most submissions come from this site: "Moodle", "Canvas", or empty for neither."""


@contextmanager
def open_download(download: Path, limit: int, listed: Collection[str] = ()) -> Iterator[Download]:
    """Yield the students of a download, whose files exist until the block ends.

    `listed` has the ids in the roster, if there is one.
    """
    with tempfile.TemporaryDirectory() as scratch:
        with trying_to(f"read {download}"):
            if is_zip(download):
                entries = _unpack(download, Path(scratch, "download"), limit * _WITH_A_VENV)
            elif download.is_file():
                raise ArenaError(f"{download} is neither a zip nor a folder.")
            else:
                entries = _list(download.absolute())
        students = _by_student(download, entries, listed)
        folders = (Path(scratch, str(number)) for number in range(len(students)))
        specs = [_spec(download, parts, next(folders)) for parts in students]
        yield Download(specs, _sites(students).most_common(1)[0][0])


def neutral_name() -> str:
    """Make a public name that says nothing of its student."""
    return f"bot-{secrets.token_hex(2)}"


def _sites(students: list[dict[_Entry, Part]]) -> Counter[str]:
    return Counter(next(iter(parts.values())).site for parts in students)


def _is_a_wrapper(names: list[str], is_folder: bool) -> bool:
    """Say whether these names are one folder around the whole download, and no student's."""
    if len(names) != 1 or not is_folder:
        return False
    part = read_name(names[0], is_folder)
    return part is not None and not part.site


def _list(folder: Path) -> list[_Entry]:
    paths = sorted(path for path in folder.iterdir() if not is_litter(path.name))
    if _is_a_wrapper([path.name for path in paths], bool(paths) and paths[0].is_dir()):
        return _list(paths[0])
    return [
        _Entry(path, path.is_dir())
        if path.exists()
        else _Entry(path, False, f"{path.name} is a link that leads nowhere")
        for path in paths
    ]


def _unpack(download: Path, folder: Path, limit: int) -> list[_Entry]:
    """Unpack each student's part separately, so that a fault in one fails no other."""
    try:
        with reading_zip(download) as archive:
            entries = entries_of(archive)
            if sum(entry.file_size for entry in entries.values()) > _LARGEST_DOWNLOAD:
                raise Unfit(f"unpacked, it is over the limit of {size(_LARGEST_DOWNLOAD)}")
            tops = _by_top(entries)
            while _is_a_wrapper([*tops], any("/" in name for own in tops.values() for name in own)):
                (inner,) = tops.values()
                tops = _by_top({name.partition("/")[2]: entry for name, entry in inner.items()})
            _refuse_too_many(download, len(tops) // 10)
            return [_unpack_one(archive, *top, folder, limit) for top in sorted(tops.items())]
    except Unfit as unfit:
        raise ArenaError(f"{download}: {unfit}.") from None


def _by_top(entries: Entries) -> dict[str, Entries]:
    tops = defaultdict[str, Entries](dict)
    for name, entry in entries.items():
        name = name.removeprefix("./")
        if (top := name.partition("/")[0]) and not is_litter(top):
            tops[top][name] = entry
    return tops


def _unpack_one(
    archive: zipfile.ZipFile, top: str, entries: Entries, folder: Path, limit: int
) -> _Entry:
    unpacked = _Entry(folder / top, any("/" in name for name in entries))
    try:
        unpack_entries(archive, entries, folder, limit, within=top)
    except Unfit as unfit:
        return unpacked._replace(failure=str(unfit))
    if unpacked.is_folder:
        unpacked.path.mkdir(parents=True, exist_ok=True)  # it may be empty
    return unpacked


def _refuse_too_many(download: Path, students: int) -> None:
    if students > _MOST_STUDENTS:
        raise ArenaError(f"{download} is over the limit of {_MOST_STUDENTS:,} students.")


def _by_student(
    download: Path, entries: list[_Entry], listed: Collection[str]
) -> list[dict[_Entry, Part]]:
    if any(entry.path.name.lower() in (MANIFEST, "bot.py") for entry in entries):
        raise ArenaError(f"{download} is one bot, and not a class's. Give it without --class.")
    students, strays = defaultdict[str, dict[_Entry, Part]](dict), []
    parts = read_names({entry.path.name: entry.is_folder for entry in entries}, listed)
    for entry in entries:
        part = parts.get(entry.path.name)
        if part and (part.site or not any(os.path.exists(entry.path / mark) for mark in MARKS)):
            students[part.id][entry] = part
        else:
            strays.append(entry.path.name)
    if not students:
        raise ArenaError(f"{download} holds no submission: no folder, zip or .py file.")
    _refuse_too_many(download, len(students))
    sites = _sites(list(students.values()))
    kinds = [
        f"{number:,} from {site}" if site else f"{number:,} by their names"
        for site, number in sites.items()
    ]
    say(f"{download} has {count(len(students), 'student')}: {', '.join(kinds)}.")
    if strays:
        more = " …" if len(strays) > 20 else ""
        say(f"Left out, as no student's: {', '.join(strays[:20])}{more}")
    return list(students.values())


def _spec(download: Path, parts: dict[_Entry, Part], folder: Path) -> Spec:
    entry, part = max(parts.items(), key=lambda item: (item[1].upload, item[1].file is not None))
    files = {entry: part for entry, part in parts.items() if part.file is not None}
    source = ", ".join(entry.path.name for entry in files or parts)
    origin = download.absolute() / entry.path.name if is_zip(download) else entry.path
    spec = Spec(
        roster_id=tidy_name(part.id),
        origin=os.path.abspath(origin),
        handed_in=HandedIn(part.owner, source, late=part.late),
        neutral_name=neutral_name(),
    )
    try:
        return spec._replace(path=_gather(files, folder))
    except Unfit as unfit:
        return spec._replace(failure=str(unfit))
    except PermissionError as error:
        return spec._replace(failure=f"cannot read {Path(error.filename).name}: {error.strerror}")


def _gather(files: dict[_Entry, Part], folder: Path) -> Path:
    """Return the path of one student's bot.

    That is their own folder or zip, or else the new `folder`, into which their files are copied
    under the names that they gave them.
    """
    if not files:
        raise Unfit("it has only text or a link, and no file; hand in the bot's files")
    if failure := next((entry.failure for entry in files if entry.failure), None):
        raise Unfit(failure)
    whole = [entry.path for entry, part in files.items() if not part.file]
    if whole and len(files) > 1:
        names = " and ".join(entry.path.name for entry in files)
        raise Unfit(f"the download has {names}; remove all but one")
    if whole:
        return whole[0]
    folder.mkdir()
    from_canvas = {part.file or "" for part in files.values() if part.site == "Canvas"}
    own_names = without_copy_numbers(from_canvas, [_beginning(entry.path) for entry in files])
    # Oldest first, so that a file that was handed in again takes its place.
    for entry, part in sorted(files.items(), key=lambda item: item[1].upload):
        name = own_names.get(part.file or "", part.file or "")
        if name in ("", ".", ".."):
            raise Unfit(f"{entry.path.name} has no name of its own")
        if entry.path.is_symlink():
            raise Unfit(f"{entry.path.name} is a link; put the file itself there")
        if entry.is_folder:
            shutil.copytree(entry.path, folder / f"{name}-{part.upload}", symlinks=True)
        else:
            shutil.copyfile(entry.path, folder / name)
    return folder


def _beginning(path: Path) -> bytes:
    """Read the start of a file, in which to look for the names of the student's other files."""
    if is_zip(path) or not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_LARGEST_TEXT)

"""Unpacks archives from strangers safely, and packs a bot's files into a zip."""

import errno
import io
import os
import re
import shutil
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from zsir_arena.bots.version import MOST_FILES, Version
from zsir_arena.common.errors import Unfit
from zsir_arena.common.text import size

_OUR_MARK = b"Packed by zsir"
_DEEPEST = 100
_WITH_SKIPPED = 20  # times the limit
_UNIX, _UTF8_FLAG = 3, 0x800
_UNICODE_PATH = 0x7075
_VENDORED = re.compile(r"(^|/)(vendor|node_modules)/")  # whose checksums cover even their litter
_VENV = "pyvenv.cfg"
_OF_A_TOOL = re.compile(
    r"(?:^|(?<=/))(\.git|bin|Scripts|[Ll]ib(?:64)?|[Ii]nclude|share|etc)(?=/|$)"
)
_OF_THE_ARCHIVE = (errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG, errno.ENOENT)
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, UnicodeError, ValueError)

Entries = dict[str, zipfile.ZipInfo]
"""A zip's entries go by the names under which they are unpacked."""


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None]
    link: str | None = None


def unpack_zip(archive: IO[bytes], folder: Path, limit: int) -> None:
    packed = archive.seek(0, os.SEEK_END)
    # What is skipped does not count, and a virtual environment may be many times the bot.
    if packed > _WITH_SKIPPED * limit or (packed > limit and not zipfile.is_zipfile(archive)):
        raise Unfit(f"the archive has {size(packed)}, over the limit of {size(limit)}")
    with reading_zip(archive) as opened:
        unpack_entries(opened, entries_of(opened), folder, limit)


@contextmanager
def reading_zip(archive: IO[bytes] | Path) -> Iterator[zipfile.ZipFile]:
    with _naming_damage(), zipfile.ZipFile(archive) as opened:
        yield opened


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, NotImplementedError, OverflowError) as error:
        raise Unfit(f"the zip cannot be read: {error}") from None


def entries_of(archive: zipfile.ZipFile) -> Entries:
    """List a zip's entries, without git's store and virtual environments, which may be huge."""
    entries = {_name_of(entry): entry for entry in archive.infolist()}
    if archive.comment == _OUR_MARK:
        return entries
    venvs = {name.removesuffix(_VENV) for name in entries if PurePosixPath(name).name == _VENV}

    def is_skipped(name: str) -> bool:
        found = ((name[: part.start(1)], part[1]) for part in _OF_A_TOOL.finditer(name))
        return any(
            above in venvs or (folder == ".git" and not _VENDORED.search(above))
            for above, folder in found
        )

    return {name: entry for name, entry in entries.items() if not is_skipped(name)}


def _name_of(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _UTF8_FLAG:
        stored = entry.orig_filename.encode("cp437")  # which zipfile takes every such name for
        if spelt := _unicode_path(entry.extra, stored):
            name = spelt.decode(errors="replace")
        elif entry.create_system == _UNIX:  # whose zip stores a name's own bytes
            name = stored.decode(errors="replace")
    return name.replace("\\", "/")  # as some Windows tools write it


def _unicode_path(extra: bytes, stored: bytes) -> bytes:
    """Find the UTF-8 name that Windows tools put beside one in a local code page.

    zipfile reads this field only from Python 3.12 on. It is void if the stored name has changed.
    """
    valid = struct.pack("<BL", 1, zlib.crc32(stored))
    while len(extra) >= 4:
        kind, length = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + length], extra[4 + length :]
        if kind == _UNICODE_PATH and field.startswith(valid):
            return field.removeprefix(valid).partition(b"\0")[0]
    return b""


def unpack_entries(
    archive: zipfile.ZipFile, entries: Entries, folder: Path, limit: int, within: str = ""
) -> None:
    """Links must stay `within` that part of the folder."""
    with _naming_damage():
        _check_links(_unpack(_zip_members(archive, entries), folder, limit), folder / within)


def unpack_tar(archive: IO[bytes], folder: Path, limit: int) -> None:
    archive.seek(0)
    try:
        with tarfile.open(fileobj=archive, mode="r:") as opened:
            members = (
                _Member(
                    f"{entry.name}/" if entry.isdir() else entry.name,
                    entry.size,
                    partial(opened.extractfile, entry),
                    entry.linkname if entry.issym() else None,
                )
                for entry in opened
                if entry.isfile() or entry.issym() or entry.isdir()
            )
            _unpack(members, folder, limit)  # its links are only followed in a sandbox
    except _DAMAGE as error:
        raise Unfit(f"what was built cannot be read: {error}") from None


def _zip_members(archive: zipfile.ZipFile, entries: Entries) -> Iterator[_Member]:
    for name, entry in entries.items():
        if not 0 <= entry.header_offset < archive.start_dir:
            raise zipfile.BadZipFile("its index points outside it")
        if entry.flag_bits & 1:
            raise Unfit("the zip needs a password; hand in one without")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unfit("the zip uses an unusual compression; use the ordinary one, Deflate")
        link = None
        if stat.S_ISLNK(entry.external_attr >> 16):
            with archive.open(entry) as content:
                link = os.fsdecode(content.read(1024))
        if name.strip("/"):
            yield _Member(name, entry.file_size, partial(archive.open, entry), link)


def _unpack(members: Iterable[_Member], folder: Path, limit: int) -> list[Path]:
    """Names and sizes are all checked first. Links are made last, so nothing is written through
    one. Gives the links."""
    checked: list[tuple[Path, _Member]] = []
    total = 0
    for member in members:
        parts, total = PurePosixPath(member.name).parts, total + member.size
        if ".." in parts or re.match("/|.:", member.name):
            raise Unfit(f"the archive has a path that leads out of it: {member.name!r:.100}")
        if total > limit:
            raise Unfit(f"unpacked, it is over the limit of {size(limit)}")
        if len(checked) >= MOST_FILES or len(parts) > _DEEPEST:
            raise Unfit(f"it has over {MOST_FILES:,} files, or folders over {_DEEPEST} deep")
        checked.append((folder / member.name, member))
    try:
        for path, member in checked:
            (path if member.name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        checked = [(path, member) for path, member in checked if not member.name.endswith("/")]
        for path, member in checked:
            if member.link is None and (content := member.open()):
                with content, path.open("wb") as file:
                    shutil.copyfileobj(content, file)
        for path, member in checked:
            if member.link is not None:
                path.symlink_to(member.link)
    except OSError as error:
        if error.errno in _OF_THE_ARCHIVE:
            raise Unfit(f"the archive has a name that cannot be made: {error.strerror}") from None
        error.filename = error.filename or str(folder)  # a failed write names no file
        raise
    return [path for path, member in checked if member.link is not None]


def _check_links(files: Iterable[Path], folder: Path) -> None:
    root = os.path.realpath(folder)
    for file in filter(Path.is_symlink, files):
        if file == folder:
            raise Unfit(f"{file.name} is a link")
        target = file.readlink()
        # By name as well, for a link that leaves the folder only to come back into it.
        by_name = os.path.normpath(file.parent.relative_to(folder) / target)
        inside = Path(os.path.realpath(file)).is_relative_to(root) and os.path.exists(file)
        if target.is_absolute() or by_name.startswith("..") or not inside:
            raise Unfit(f"the link {file.relative_to(folder)} leads out of the bot, or nowhere")


def pack_zip(version: Version) -> bytes:
    """Zip exactly the files that the version's hash names."""
    if re.search("[\ud800-\udfff]", "".join([*version.names, *version.links.values()])):
        raise Unfit("it has a file whose name is not UTF-8")  # as Python reads such bytes
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.comment = _OUR_MARK
        for name in version.names:
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.compress_type = _UNIX, zipfile.ZIP_DEFLATED
            if name in version.links:
                kind, content = stat.S_IFLNK | 0o777, version.links[name].encode()
            elif name in version.folders:
                kind, content = stat.S_IFDIR | 0o755, b""
            else:
                kind, content = stat.S_IFREG | 0o755, version.read_file(name)
            entry.external_attr = kind << 16
            archive.writestr(entry, content)
    return packed.getvalue()


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def is_ours(path: Path) -> bool:
    with suppress(OSError, NotImplementedError, *_DAMAGE), zipfile.ZipFile(path) as archive:
        return archive.comment == _OUR_MARK
    return False


def open_up(folder: Path) -> None:
    """Let a sandbox's user read and run it all. Zips made on Windows say nothing of that."""
    for parent, _, files in os.walk(folder):
        for path in (Path(parent), *(Path(parent, name) for name in files)):
            if not path.is_symlink():
                path.chmod(0o755)

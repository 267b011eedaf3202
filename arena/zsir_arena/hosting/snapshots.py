"""From a bot as it was handed in to a snapshot: one zip, known by the hash of its content."""

import errno
import json
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from zsir_arena.errors import ArenaError
from zsir_arena.hosting.archives import MOST_FILES, Unfit, check_links, pack_zip, unpack_zip
from zsir_arena.hosting.building import built_files
from zsir_arena.hosting.manifest import MANIFEST, Manifest, file_named, read_manifest
from zsir_arena.hosting.params import read_declared_params, read_params
from zsir_arena.hosting.program import Program, content_hash
from zsir_arena.hosting.sources import files_in
from zsir_arena.text import size

# Any other error, such as a full disk, is this machine's, and must not fail an entrant.
_OF_THE_BOT = (errno.EACCES, errno.EPERM, errno.ENOENT, errno.ELOOP, errno.ENAMETOOLONG)


class Snapshot(NamedTuple):
    version: str
    archive: bytes
    manifest: Manifest
    declares_params: bool

    def params(self, settings: Sequence[str], manifest_path: Path) -> dict[str, Any]:
        """The defaults, with those given on the command line."""
        if not self.declares_params:
            return read_params(settings)
        defaults = self.manifest.params
        return defaults | read_declared_params(settings, defaults, manifest_path)


def take_snapshot(path: Path, limit: int) -> Snapshot:
    """`path` is a folder, a zip or a lone file. Raises `Unfit`."""
    try:
        with bot_folder(path, limit) as folder:
            return _of_folder(folder, limit)
    except OSError as error:
        if error.errno not in _OF_THE_BOT:
            raise
        raise Unfit(f"cannot read {error.filename}: {error.strerror}") from None
    except UnicodeEncodeError:
        raise Unfit("it has a file whose name is not UTF-8") from None


def snapshot_of_command(program: Program, limit: int) -> Snapshot:
    """The files that a command names, and the command as a manifest."""
    named = {word: Path(word).absolute() for word in program.command}
    own = {word: file for word, file in named.items() if file in program.sources}
    with tempfile.TemporaryDirectory() as scratch:
        for file in program.sources:
            homes = [home.parent for home in own.values() if file.is_relative_to(home.parent)]
            copy = Path(scratch, file.relative_to(homes[-1]) if homes else file.name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        _write_manifest(scratch, [own[w].name if w in own else w for w in program.command])
        return _of_folder(Path(scratch), limit)._replace(declares_params=False)


@contextmanager
def bot_folder(path: Path, limit: int, zips: int = 2) -> Iterator[Path]:
    """The folder that holds the bot itself, from under whatever wraps it."""
    if path.name.lower() == MANIFEST:
        path = path.parent
    if path.is_dir():
        found = _find_bot(path)
        if found.is_dir():
            yield found
            return
        check_links([found], path)
        path = found
    with tempfile.TemporaryDirectory() as scratch:
        if path.suffix.lower() != ".zip":
            _copy_lone_file(path, Path(scratch), limit)
            yield Path(scratch)
        elif not path.is_file():  # a pipe would be waited on for ever
            raise Unfit(f"{path.name} is not a file")
        elif not zips:
            raise Unfit("it is a zip within a zip within a zip")
        else:
            with path.open("rb") as archive:
                unpack_zip(archive, Path(scratch), limit)
            with bot_folder(Path(scratch), limit, zips - 1) as folder:
                yield folder


def _find_bot(top: Path) -> Path:
    """The shallowest folder with a manifest or a bot.py; or else that of the only script, or the
    only zip."""
    files = files_in(top)
    if len(files) > MOST_FILES:
        raise Unfit(f"it has over {MOST_FILES:,} files")
    marks = [file for file in files if file.name.lower() in (MANIFEST, f"{MANIFEST}.txt", "bot.py")]
    depth = min((len(file.parts) for file in marks), default=0)
    found = sorted({file.parent for file in marks if len(file.parts) == depth})
    found = found or [file for file in files if file.suffix.lower() in (".py", ".zip")]
    if len(found) == 1:
        return found[0].parent if found[0].suffix.lower() == ".py" and not marks else found[0]
    if not marks:
        raise Unfit(f"it has no {MANIFEST} and no bot.py")
    raise Unfit(f"it holds several bots: {', '.join(str(f.relative_to(top)) for f in found[:3])}")


def _copy_lone_file(file: Path, folder: Path, limit: int) -> None:
    if file.stat().st_size > limit:
        raise Unfit(f"it is over the limit of {size(limit)}")
    if file.suffix.lower() == ".py" and file.is_file():
        shutil.copyfile(file, folder / "bot.py")
        return
    if file.is_file():
        with file.open("rb") as content:
            if content.read(4).startswith((b"#!", b"\x7fELF")):
                shutil.copyfile(file, folder / "bot")
                _write_manifest(folder, ["./bot"])
                return
    raise Unfit(f"{file.name} is not a folder, a zip, a .py file or a Linux program")


def _write_manifest(folder: Path | str, run: list[str]) -> None:
    Path(folder, MANIFEST).write_text(f"run = {json.dumps(run, ensure_ascii=False)}\n", "utf-8")


def _of_folder(folder: Path, limit: int) -> Snapshot:
    check_links([path for path in folder.iterdir() if path.name.lower() == MANIFEST], folder)
    try:
        manifest = read_manifest(folder)
    except ArenaError as error:
        raise Unfit(str(error).replace(f"{folder}/", "").rstrip(".")) from None
    # What was built on the author's machine may not run here, and could pass for up to date.
    built = built_files(folder) if manifest.build else set()
    files = files_in(folder, ["target"] if manifest.build else [])
    files = [file for file in files if file not in built and (file.is_file() or file.is_symlink())]
    check_links(files, folder)
    if len(files) > MOST_FILES or sum(file.lstat().st_size for file in files) > limit:
        raise Unfit(f"it is over the limit of {size(limit)} or {MOST_FILES:,} files")
    declares = file_named(folder, MANIFEST) is not None
    return Snapshot(content_hash(files, folder), pack_zip(files, folder), manifest, declares)

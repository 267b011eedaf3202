"""Finds the bot in a folder, and the files that a folder, a lone file or a command has.

A bot that is `handed_in` is a stranger's, so it gets no file from outside its own folder.
"""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from zsir_arena.bots import python
from zsir_arena.bots.archives import is_zip
from zsir_arena.bots.files import (
    IGNORE_FILE,
    IGNORED,
    LEADS_OUT,
    Listing,
    head_of,
    read_ignore_file,
)
from zsir_arena.bots.manifest import MANIFEST, Manifest, read_manifest, written_manifest
from zsir_arena.bots.version import Version
from zsir_arena.bots.windows_habits import mended_build_scripts
from zsir_arena.common.errors import Unfit
from zsir_arena.common.system import is_own_program, join_command, relative_path
from zsir_arena.launch.program import Files

NAMED_ONLY = "only a bot in a folder of its own takes such files along"
_CURES = {
    **dict.fromkeys((".rar", ".7z", ".tar", ".gz", ".tgz", ".xz"), "hand in a .zip instead"),
    ".ipynb": "save the notebook's code as bot.py",
    ".exe": "a Windows program cannot run here, so hand in its source with a bot.toml",
}
_MANIFESTS = (MANIFEST, f"{MANIFEST}.txt")


def locate(path: Path, handed_in: bool) -> Path:
    """Find the bot's own folder, zip or lone file, under whatever folders wrap it."""
    if not path.is_dir():
        path.stat()  # which says why, if it is not there
        return path
    if handed_in:
        _refuse_links_out(path)
    if _holds_a_bot(list(filter(os.path.isfile, path.iterdir()))):
        return path
    by_folder = defaultdict(list)
    for file in Listing(path, None, not handed_in, searching=True).kept.values():
        by_folder[file.parent].append(file)
    if found := [folder for folder, files in by_folder.items() if _holds_a_bot(files)]:
        depth = min(len(folder.parts) for folder in found)
        found = [folder for folder in found if len(folder.parts) == depth]
        if len(found) > 1:
            raise _several(found, path)
        return found[0]
    files = [file for files in by_folder.values() for file in files]
    zips = list(filter(is_zip, files))
    if len(zips) == 1:
        return zips[0]
    scripts = list(filter(python.is_script, files))
    if len(scripts) == 1:
        return scripts[0].parent
    raise _several(zips, path) if zips else _no_bot(files)


def may_hold_a_bot(folder: Path) -> bool:
    """Say whether `locate` would find a bot in this folder, or several."""
    files = Listing(folder, None, follow_links=True, searching=True).kept.values()
    return any(is_zip(file) or python.is_script(file) or _holds_a_bot([file]) for file in files)


def version_at(path: Path, handed_in: bool, limit: int) -> Version:
    """Read the bot's own folder, or the lone file, that is at this path now."""
    if path.is_dir():
        return _of_folder(path, handed_in, limit)
    if python.is_script(path) and path.is_file():
        return _of_script(path, handed_in, limit)
    if handed_in:
        if not path.is_file() or not head_of(path).startswith((b"#!", b"\x7fELF")):
            end = path.suffix.lower()
            cure = f"; {_CURES[end]}" if end in _CURES else ""
            raise Unfit(f"{path.name} is not a folder, a zip, a .py file or a Linux program{cure}")
    elif not path.is_file() or not os.access(path, os.X_OK):
        raise Unfit(
            f"{path.name} is not executable. Allow it ({join_command('chmod', '+x', path)}), "
            f'or quote the command that runs it, such as "node {path.name}"'
        )
    return _with_manifest({"bot": path}, {}, ["./bot"], limit)


def version_of_command(command: tuple[str, ...], handed_in: bool, limit: int) -> Version:
    """Its content is what its words name. The words go into a manifest, and so into its hash."""
    kept: dict[str, Path | bytes] = {}
    left_out, ignored, words = dict[str, str](), read_ignore_file(Path(IGNORE_FILE)), list(command)
    words[0] = command[0] if is_own_program(command[0]) else Path(command[0]).name
    for at, word in enumerate(command):
        option, equals, value = word.partition("=") if not os.path.exists(word) else ("", "", word)
        path = Path(os.path.abspath(value))
        if at and command[at - 1] == "-m":
            modules = filter(os.path.isfile, python.module_files(f"{word}.__main__", Path.cwd()))
            found = {file for module in modules for file in (module, *python.imports_of(module))}
            kept |= {file.relative_to(Path.cwd()).as_posix(): file for file in found}
        elif not (at or is_own_program(word)) or not os.path.exists(value):
            continue
        elif ignored.match_file(relative_path(path) + ("/" if path.is_dir() else "")):
            left_out[value] = IGNORED
        elif path.is_file() or (path.is_dir() and Path.cwd() in path.parents):
            own, others = _named_by(path, handed_in)
            clashes = any(kept.get(name, file) != file for name, file in own.items())
            prefix = f"{at}/" if clashes else ""
            kept |= {prefix + name: file for name, file in own.items()}
            left_out |= others
            words[at] = option + equals + prefix + path.name
    return _with_manifest(kept, left_out, words, limit)


def _named_by(path: Path, handed_in: bool) -> tuple[dict[str, Path], dict[str, str]]:
    """Give a file with what it imports, or a folder's files, and then what is left out."""
    if path.is_dir():
        listing = Listing(path, None, follow_links=not handed_in)
        inside = {f"{path.name}/{name}": file for name, file in listing.kept.items()}
        return inside, {f"{path.name}/{name}": why for name, why in listing.left_out.items()}
    folder, left_out = path.parent, {}
    files = {file.relative_to(folder).as_posix(): file for file in python.imports_of(path)}
    for name, file in files.items():
        # Among a class's lone files, nobody may import another's.
        if handed_in and file != path and _is_anothers(file, folder):
            left_out[name] = "it may be another bot's; hand in a folder with both"
    files = {name: file for name, file in files.items() if name not in left_out} | {path.name: path}
    for text in {"requirements.txt"}.union(*map(python.texts_in, files.values())) - {
        *files,
        *left_out,
    }:
        if text.strip("./") and not os.path.isabs(text) and os.path.exists(folder / text):
            left_out[text] = NAMED_ONLY
    return files, left_out


def _is_anothers(module: Path, folder: Path) -> bool:
    top = folder / module.relative_to(folder).parts[0]
    if not module.resolve().is_relative_to(folder.resolve()):
        return True
    return _holds_a_bot(list(top.rglob("*"))) if top.is_dir() else python.starts_a_bot(top)


def _of_script(path: Path, handed_in: bool, limit: int) -> Version:
    kept, left_out = _named_by(path, handed_in)
    # Its own name is only a label, so it becomes bot.py, unless an import needs either name.
    if path.name != "bot.py" and ("bot.py" in kept or path in python.imports_of(path)):
        return _with_manifest(kept, left_out, ["python", f"./{path.name}"], limit)
    kept["bot.py"] = kept.pop(path.name)
    return Version.read(kept, Manifest(run=["python", "./bot.py"]), left_out, limit)


def _with_manifest(kept: Files, left_out: Mapping[str, str], run: list[str], limit: int) -> Version:
    manifest = Manifest.model_construct(run=run)
    return Version.read({**kept, MANIFEST: written_manifest(run)}, manifest, left_out, limit)


def _of_folder(folder: Path, handed_in: bool, limit: int) -> Version:
    if handed_in:
        _refuse_links_out(folder)
    manifest = read_manifest(folder)
    listing = Listing(folder, manifest, follow_links=not handed_in)
    if links := [name for name, why in listing.left_out.items() if why == LEADS_OUT]:
        raise _leads_out(links[0])
    top = [file for name, file in listing.kept.items() if "/" not in name]
    manifest = manifest or _implied(top, folder)
    kept = listing.kept
    if handed_in:  # macOS finds a name however its accents are spelt, and code spells them so
        kept = {unicodedata.normalize("NFC", name): file for name, file in kept.items()}
    mended = mended_build_scripts(manifest.build_command, kept) if handed_in else {}
    return Version.read({**kept, **mended}, manifest, listing.left_out, limit)


def manifest_of(folder: Path) -> Manifest:
    """Read or infer the manifest of a folder that has nothing to leave out."""
    return read_manifest(folder) or _implied(list(folder.iterdir()), folder)


def _implied(files: list[Path], folder: Path) -> Manifest:
    scripts = python.main_scripts(files) or list(filter(python.is_script, files))
    if len(scripts) != 1:
        raise _several(scripts, folder) if scripts else _no_bot(files)
    return Manifest.model_construct(run=["python", f"./{scripts[0].name}"])


def _holds_a_bot(files: list[Path]) -> bool:
    has_manifest = any(file.name.lower() in _MANIFESTS for file in files)
    return has_manifest or bool(python.main_scripts(files))


def _refuse_links_out(folder: Path) -> None:
    """Refuse a link out of the bot among the files that are read before the rest are listed."""
    for path in folder.iterdir():
        is_read = path.name.lower() in (MANIFEST, IGNORE_FILE, ".zsir")
        if is_read and not Path(os.path.realpath(path)).is_relative_to(folder.resolve()):
            raise _leads_out(path.name)


def _leads_out(name: str) -> Unfit:
    return Unfit(f"the link {name} leads out of the bot; zsir pack copies in what it leads to")


def _several(found: list[Path], top: Path) -> Unfit:
    names = ", ".join(str(path.relative_to(top)) for path in sorted(found)[:3])
    cure = "hand in one" if is_zip(found[0]) else f"a {MANIFEST} can say which to run"
    return Unfit(f"it holds several bots: {names}; {cure}")


def _no_bot(files: list[Path]) -> Unfit:
    names = ", ".join(file.name for file in sorted(files)[:3])
    if len(files) > 3:
        names += " and more"
    cures = (_CURES.get(file.suffix.lower()) for file in files)
    cure = next(filter(None, cures), f"a bot needs a .py file that calls zsir.run, or a {MANIFEST}")
    there = f"only {names}" if files else "nor any file"
    return Unfit(f"it has no {MANIFEST} and no bot.py, {there}; {cure}")

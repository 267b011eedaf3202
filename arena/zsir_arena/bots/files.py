"""Lists the files of a folder that are the bot, and says why each other one is left out.

Only what is certainly not the bot's is left out unasked. Its .zsirignore says the rest.
"""

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from zsir_arena.bots.archives import is_ours, is_zip
from zsir_arena.bots.manifest import MANIFEST, Manifest
from zsir_arena.bots.version import MOST_FILES, Version
from zsir_arena.common.errors import ArenaError, Unfit
from zsir_arena.common.output import MARKS, RUN_MARK
from zsir_arena.common.settings import read_text

IGNORE_FILE = ".zsirignore"
FOLDER_MARK = ".zsir-folder"
"""This marks a folder that a bot made for its own writing, which so need not be handed in."""
VENDORED = ("vendor/", "node_modules/")  # kept whole: checksums cover even their litter

# Why a file is left out.
OF_A_TOOL = "an editor's, a tool's or the system's"
OF_THE_ARENA = "written by zsir"
IGNORED = f"in {IGNORE_FILE}"
SECRET = "it may hold secrets"
BUILT = "a compiler's output, which the build makes anew"
LEADS_OUT = "a link that leads out of the bot"

_SYSTEM_FILES = (".DS_Store", "._*", "Thumbs.db", "desktop.ini")
_OF_THE_SYSTEM = GitIgnoreSpec.from_lines(_SYSTEM_FILES)
_LITTER = GitIgnoreSpec.from_lines(
    (
        *(".git", ".hg", ".svn", ".idea", ".vscode", ".gradle", ".hypothesis", "__pycache__"),
        *(".mypy_cache", ".pytest_cache", ".ruff_cache", ".ipynb_checkpoints", ".*.sw?", "*~"),
        *("__MACOSX", *_SYSTEM_FILES),
    )
)
_OURS = GitIgnoreSpec.from_lines(
    (".zsir", FOLDER_MARK, "/runs/.gitignore", "/runs/versions/", "arena.sqlite*", "owner.lock")
)
_OBJECT_FILES = (".o", ".obj", ".class", ".gch", ".pch")
_IN_A_BUILD_TREE = ("CMakeCache.txt", "meson-private")
_BUILD_INTO_TARGET = ("Cargo.toml", "pom.xml", "build.sbt")
_RESULTS_BEGIN = re.compile(
    rb'\{"format":1,"id":|\{"names": \[.*"matches": '
    rb'|\{("matches": \d+, "uncounted": \d+, )?"ratings": \[.*"rank_interval": '
)
# A stranger's patterns must not hold up the class: matching takes a power of their wildcards.
_LARGEST_IGNORE_FILE = 20_000
_MOST_WILDCARDS = 3
_LARGEST_SOURCE = 1_000_000
_LISTING_SECONDS = 300


class Listing:
    """Names are relative, with /. A folder that is empty, or left out whole, ends with one."""

    def __init__(
        self,
        folder: Path,
        manifest: Manifest | None,
        follow_links: bool,
        searching: bool = False,
        ignored: GitIgnoreSpec | None = None,
    ) -> None:
        """Only a user's own links may lead out. One who is `searching` for a bot sees our zips.

        The patterns that are `ignored` are those of the folder's .zsirignore, unless given.
        """
        self.kept: dict[str, Path] = {}
        self.left_out: dict[str, str] = {}
        self._folder, self._root = folder, folder.resolve()
        self._follow_links, self._searching = follow_links, searching
        self._run = [Path(word).as_posix() for word in manifest.run] if manifest else []
        self._has_a_build = bool(manifest and manifest.build)
        self._ignored = read_ignore_file(folder / IGNORE_FILE) if ignored is None else ignored

        self._walk()
        if not self._has_a_build:  # what it runs is its own, even in a tool's folder
            named = {name: folder / name for name in self._run if os.path.isfile(folder / name)}
            self.kept |= {name: file for name, file in named.items() if self._is_plain(name)}
        folders = {parent for file in self.kept.values() for parent in file.parents}
        folders.update(folder for name, folder in self.kept.items() if name.endswith("/"))
        for name, link in list(self.kept.items()):
            if (
                link.is_dir()
                and not name.endswith("/")
                and Path(os.path.normpath(link.parent / link.readlink())) not in folders
            ):
                self.left_out[f"{name}/"] = "a link to a folder with nothing of the bot's"
                del self.kept[name]
        self.kept = dict(sorted(self.kept.items()))
        self.left_out = {n: why for n, why in sorted(self.left_out.items()) if n not in self.kept}

    def _walk(self) -> None:
        walked, empty = dict[str, Path](), set[str]()
        deadline = time.monotonic() + _LISTING_SECONDS
        unread: list[tuple[Path, str, tuple[Path, ...]]] = [(self._folder, "", (self._root,))]
        while unread:
            folder, prefix, above = unread.pop()
            paths = list(folder.iterdir())
            if prefix not in ("", "runs/") and folder / FOLDER_MARK not in paths:
                walked[prefix] = folder
                if all(_OF_THE_SYSTEM.match_file(path.name) for path in paths):
                    empty.add(prefix)
            for path in paths:
                is_folder = os.path.isdir(path)
                name = f"{prefix}{path.name}/" if is_folder else prefix + path.name
                if why := self._why_left_out(name, path) or self._bad_link(path, above):
                    self.left_out[name] = why
                elif is_folder and not self._is_inner_link(path):
                    unread.append((path, name, (*above, path.resolve())))
                else:
                    self.kept[name.removesuffix("/")] = path
                if (
                    len(self.kept) + len(self.left_out) > 2 * MOST_FILES
                    or time.monotonic() > deadline
                ):
                    raise Unfit(f"it has too many files to list; name the others in {IGNORE_FILE}")

        if not self._searching:
            self._keep_empty_folders(walked, empty)

    def _keep_empty_folders(self, walked: dict[str, Path], empty: set[str]) -> None:
        """Keep empty folders. One with only ignored files counts as empty if the bot names it."""
        with_ignored = _folders_of(name for name, why in self.left_out.items() if why == IGNORED)
        filled = _folders_of([*self.kept, *empty])
        candidates = with_ignored.intersection(walked) - filled
        sources = [file for name, file in self.kept.items() if name != IGNORE_FILE]
        words = _named_in(sources, {walked[name].name for name in candidates})
        empty |= {name for name in candidates if walked[name].name in words}
        self.kept |= {name: walked[name] for name in empty - _folders_of(empty)}

    def _why_left_out(self, name: str, path: Path) -> str | None:
        if name.lower() == MANIFEST:
            return None
        ignored = self._ignored.check_file(name).include
        if ignored is False:  # it is brought back with "!"
            return None
        if self._has_a_build and not name.startswith(VENDORED) and self._is_built(name, path):
            return BUILT
        if ignored:
            return IGNORED
        if name.startswith(VENDORED):
            return None
        if re.fullmatch(r"\.env(\..+)?", path.name) and not name.endswith("/"):
            return SECRET
        if _LITTER.match_file(name) or os.path.exists(path / "pyvenv.cfg"):
            return OF_A_TOOL
        is_packed = not self._searching and is_zip(path) and is_ours(path)
        if is_packed or _OURS.match_file(name) or _is_our_output(name, path):
            return OF_THE_ARENA
        return OF_A_TOOL if os.path.exists(path / "CACHEDIR.TAG") else None

    def _is_built(self, name: str, path: Path) -> bool:
        """Say whether the author made this file or folder by running the build by hand."""
        if name == "target/" and any((self._folder / n).exists() for n in _BUILD_INTO_TARGET):
            return True
        if name.endswith("/"):
            return any(os.path.exists(path / mark) for mark in _IN_A_BUILD_TREE)
        if not os.path.isfile(path):
            return False
        if path.suffix == ".d":  # the list of headers that a compiler writes beside an object
            return os.path.isfile(path.with_suffix(".o")) and b": " in head_of(path)
        is_program = name == self._run[0]
        return (is_program or path.suffix in _OBJECT_FILES) and b"\0" in head_of(path)

    def _bad_link(self, path: Path, above: tuple[Path, ...]) -> str | None:
        if not os.path.isfile(path) and not os.path.isdir(path):
            return "it is no file, or a link to none"
        if not path.is_symlink() or self._is_inner_link(path):
            return None
        if not self._follow_links and not path.resolve().is_relative_to(self._root):
            return LEADS_OUT
        if any(folder.is_relative_to(path.resolve()) for folder in above):
            return "a link to a folder that holds it"
        return None

    def _is_inner_link(self, path: Path) -> bool:
        """Say whether this is a link that would work the same in a copy of the folder."""
        if not path.is_symlink() or path.readlink().is_absolute():
            return False
        by_name = os.path.normpath(path.parent.relative_to(self._folder) / path.readlink())
        return self._is_plain(by_name) and path.resolve() == (self._root / by_name).resolve()

    def _is_plain(self, name: str) -> bool:
        """Say whether a name stays inside the folder, both as written and through any link."""
        inside = (self._root / name).resolve().is_relative_to(self._root)
        return inside and not Path(name).is_absolute() and ".." not in Path(name).parts


def _folders_of(names: Iterable[str]) -> set[str]:
    """Give every folder that one of these names is in or below."""
    inner = {name.rstrip("/").rpartition("/")[0] for name in names} - {""}
    return {f"{up.as_posix()}/" for name in inner for up in [Path(name), *Path(name).parents[:-1]]}


def _named_in(files: Iterable[Path], names: set[str]) -> set[str]:
    """Give those of the names that stand in one of these files as a path, or as a part of one."""
    found: set[str] = set()
    for file in files if names else ():
        if os.path.isfile(file) and file.stat().st_size <= _LARGEST_SOURCE:
            parts = re.split(r"""[\n"'`/\\]""", os.fsdecode(file.read_bytes()))
            found |= names.intersection(parts)
    return found


def is_litter(name: str) -> bool:
    """Say whether this entry among a class's submissions is nobody's."""
    return name.startswith((".", "~$")) or is_a_tools_own(name)


def is_a_tools_own(name: str) -> bool:
    """Say whether an editor, version control, Python or the system keeps this name for itself."""
    return _LITTER.match_file(name)


def read_lines(file: Path, limit: int, name: str) -> list[str]:
    """An error calls the file by its `name` in the bot."""
    try:
        return read_text(file, limit).splitlines()
    except ArenaError as error:
        raise Unfit(str(error).replace(str(file), name).rstrip(".")) from None


def read_ignore_file(file: Path) -> GitIgnoreSpec:
    lines = read_lines(file, _LARGEST_IGNORE_FILE, IGNORE_FILE) if os.path.isfile(file) else []
    for number, line in enumerate(lines, 1):
        if not line.startswith("#") and len(re.findall(r"\*+", line)) > _MOST_WILDCARDS:
            raise Unfit(f"{IGNORE_FILE}, line {number}: use at most {_MOST_WILDCARDS} of * and **")
        try:
            GitIgnoreSpec.from_lines([line])
        except (ValueError, re.error):
            raise Unfit(f"{IGNORE_FILE}, line {number} is not a pattern") from None
    return GitIgnoreSpec.from_lines(lines)


def ignore_patterns(version: Version) -> GitIgnoreSpec:
    """Give the patterns of a version's own .zsirignore."""
    file = version.contents.get(IGNORE_FILE)
    return read_ignore_file(file) if isinstance(file, Path) else GitIgnoreSpec.from_lines([])


def _is_our_output(name: str, path: Path) -> bool:
    """Say whether this is a run's results, or a folder of ours that may hold others' bots."""
    if name.endswith("/"):
        return any(os.path.exists(path / mark) for mark in MARKS)
    has_logs = os.path.exists(path.with_name(f"{path.stem}-logs") / RUN_MARK)  # from --out
    is_result = path.suffix in (".json", ".jsonl") and ("/" not in name or has_logs)
    return is_result and _holds_results(path)


def _holds_results(file: Path) -> bool:
    """Say whether a file holds results, or a shell has just opened it for this command's output."""
    if not os.path.isfile(file):
        return False
    with suppress(OSError):
        if not file.stat().st_size:
            return os.path.samestat(file.stat(), os.fstat(1))
    return bool(_RESULTS_BEGIN.match(head_of(file)))


def head_of(file: Path) -> bytes:
    with file.open("rb") as content:
        return content.read(1024)

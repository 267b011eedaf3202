"""Keeps each version of an author's bots that plays, so that `my-bot@previous` can play again.

A file is stored once under its digest, however many versions hold it.
"""

import json
import os
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from filelock import FileLock

from zsir_arena.bots.archives import is_zip
from zsir_arena.bots.files import IGNORED, SECRET
from zsir_arena.bots.finder import NAMED_ONLY, BotFiles, files_of, locate
from zsir_arena.bots.snapshot import open_bot
from zsir_arena.bots.spec import PREVIOUS, Spec, spec_of_path
from zsir_arena.errors import ArenaError, Unfit
from zsir_arena.launch.program import content_hash, digest
from zsir_arena.output import CACHE_MARK, VERSIONS, writing_whole
from zsir_arena.quantities import LARGEST_BOT, read_size
from zsir_arena.text import say, size

MOST_BYTES = 10**9
MOST_VERSIONS = 500
MOST_UNPACKED = 8
_WHERE = f"They are kept in {VERSIONS}, under the folder that zsir match was run in"


@dataclass
class Version:
    hash: str
    name: str
    files: dict[str, tuple[str, int, bool]]
    """By name: its digest, its size and whether it can be run."""
    links: dict[str, str]
    """To folders within the bot."""
    shared: dict[str, str]
    """Where the present version has what both use, such as its .venv."""
    entry: str
    """The file that is the bot, or empty if the folder is."""
    played: dict[str, float] = field(default_factory=dict)
    """By path: when it last played a match out, as what was there."""

    @property
    def size(self) -> int:
        return sum(octets for _, octets, _ in self.files.values())

    @property
    def label(self) -> str:
        return f"{self.name}@{self.hash[:8]}"

    def save(self) -> None:
        with writing_whole(_notes(self.hash)) as draft:
            draft.write_text(json.dumps(asdict(self)))


def kept_versions() -> list[Version]:
    """The one that was used last comes first."""
    found = []
    for file in VERSIONS.glob("*.json"):
        with suppress(OSError, ValueError, TypeError):  # it may be being removed
            found.append((file.stat().st_mtime_ns, Version(**json.loads(file.read_bytes()))))
    return [version for _, version in sorted(found, key=lambda pair: -pair[0])]


def present_hash(spec: Spec, handed_in: bool = False) -> str:
    """Of what is there now. Empty if that is no bot."""
    with suppress(ArenaError), open_bot(spec, read_size("", LARGEST_BOT), handed_in) as files:
        return content_hash(files.kept)
    return ""


def keep(spec: Spec, hash: str, handed_in: bool) -> None:
    """This bot is about to play. Trouble here stops no run."""
    try:
        with _locked():
            if _notes(hash).exists():
                _notes(hash).touch()
                return
            with open_bot(spec, read_size("", LARGEST_BOT), handed_in) as files:
                if content_hash(files.kept) == hash:  # or it has been edited since it was loaded
                    _store(spec, hash, files).save()
            _prune()
    except (OSError, ArenaError) as error:
        why = error.strerror if isinstance(error, OSError) else str(error).rstrip(".")
        say(f"This version of {spec.name_by_path()} is not kept for later: {why}.")


def note_played(spec: Spec, hash: str) -> None:
    """Only a version that has played a match out can be the previous one."""
    if spec.path and not spec.command and not spec.version:
        with suppress(OSError, ArenaError, ValueError, TypeError), _locked():
            version = Version(**json.loads(_notes(hash).read_bytes()))
            version.played[os.path.realpath(spec.path)] = time.time()
            version.save()


def played_at(path: Path) -> list[tuple[float, Version]]:
    """With when each did, the latest first."""
    key = os.path.realpath(spec_of_path(path).path or path)
    found = [(version.played[key], version) for version in kept_versions() if key in version.played]
    return sorted(found, key=lambda pair: -pair[0])


def find(bot: str, wanted: str) -> Version:
    """`wanted` is "previous", or how a hash begins."""
    if wanted == PREVIOUS:
        if not bot or not os.path.exists(path := Path(bot).expanduser()):
            raise ArenaError(f"cannot find the bot {bot!r}: there is no such file.")
        present, played = present_hash(spec_of_path(path)), played_at(path)
        if others := [version for _, version in played if version.hash != present]:
            return others[0]
        which = "no version but the present one" if played else "no version"
        raise ArenaError(f"{bot} has no previous version: {which} has played. {_WHERE}.")
    found = [version for version in kept_versions() if version.hash.startswith(wanted)]
    if len(found) > 1:
        raise ArenaError(f"several versions begin with {wanted}: give more of the hash.")
    if not found:
        raise ArenaError(f"no version {wanted} is kept. {_WHERE}; zsir versions lists them.")
    return found[0]


def spec_of(version: Version, settings: tuple[str, ...]) -> Spec:
    """A copy that is built and run as the bot's own folder would be."""
    folder = (VERSIONS / "unpacked" / version.hash).absolute()
    origin = ",".join([f"{version.name}@{version.hash}", *settings])
    spec = Spec(version.label, "", folder / version.entry, (), settings, "", origin, version.hash)
    with _locked():
        if present_hash(spec) != version.hash:  # a bot may write in its own folder
            shutil.rmtree(folder, ignore_errors=True)
            _unpack(version, {name: folder / name for name in version.files})
            _link(version.links | version.shared, folder)
            if present_hash(spec) != version.hash:
                raise ArenaError(f"the copy of {version.label} in {VERSIONS} is damaged.")
        os.utime(folder)
        _notes(version.hash).touch()
        for old in sorted(folder.parent.iterdir(), key=os.path.getmtime)[:-MOST_UNPACKED]:
            shutil.rmtree(old, ignore_errors=True)
    return spec


def restore(version: Version, spec: Spec) -> str:
    """Put it in the place of this bot, which is kept first. Gives the label of that."""
    assert spec.path
    path = locate(spec.path, handed_in=False)
    if is_zip(path) or path.is_dir() == bool(version.entry):
        kind = "a lone file" if version.entry else "a folder"
        raise ArenaError(f"{version.label} is {kind}, so it cannot take the place of {path}.")
    files = files_of(path, handed_in=False)
    _notes(version.hash).touch()  # so that it is not the one to make room
    keep(spec, present := content_hash(files.kept), handed_in=False)
    if not (_notes(present).exists() and _notes(version.hash).exists()):
        raise ArenaError(f"{path} is left as it is, since it could not be got back.")
    places = {n: path if n == version.entry else files.folder / n for n in version.files}
    for name, file in files.kept.items() if path.is_dir() else ():
        if isinstance(file, Path) and name not in places:
            file.unlink()
    _unpack(version, places)
    _link(version.links, files.folder)
    return find("", present).label


def _unpack(version: Version, places: Mapping[str, Path]) -> None:
    for name, (content, _, executable) in version.files.items():
        (file := places[name]).parent.mkdir(parents=True, exist_ok=True)
        if not file.is_file() or digest(file).hex() != content:
            shutil.copyfile(VERSIONS / "files" / content, file)
            file.chmod(0o755 if executable else 0o644)


def _link(links: Mapping[str, str], folder: Path) -> None:
    for name, target in links.items():
        with suppress(OSError):  # Windows lets few users make links
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(target)


def _store(spec: Spec, hash: str, files: BotFiles) -> Version:
    name = files.manifest.name or spec.name_by_path()
    lone = [n for n, file in files.kept.items() if file == spec.path and not spec.command]
    version = Version(hash, name, {}, {}, _shared(files), lone[0] if lone else "")
    contents: dict[str, Path | bytes] = {}
    for name, file in files.kept.items():
        if isinstance(file, Path) and file.is_dir():
            version.links[name] = str(file.readlink())
        elif isinstance(file, Path):
            contents[key := digest(file).hex()] = file
            version.files[name] = key, file.stat().st_size, os.access(file, os.X_OK)
        elif not lone:  # for a lone file, its manifest is made anew
            contents[key := digest(file).hex()] = file
            version.files[name] = key, len(file), False
    if version.size > MOST_BYTES / 2:
        raise Unfit(f"it is over {size(MOST_BYTES // 2)}")
    (VERSIONS / "files").mkdir(exist_ok=True)
    for key, file in contents.items():
        if not (stored := VERSIONS / "files" / key).exists():
            # With no flush, which would be slow for many: a copy is checked by its hash.
            draft = stored.with_suffix(".part")
            shutil.copyfile(file, draft) if isinstance(file, Path) else draft.write_bytes(file)
            draft.replace(stored)
    return version


def _shared(files: BotFiles) -> dict[str, str]:
    """What the bot may need that is not part of it. A build could write to what is ignored."""
    reasons = (SECRET, NAMED_ONLY) if files.manifest.build else (SECRET, NAMED_ONLY, IGNORED)
    names = [".venv", *(name.rstrip("/") for name, why in files.left_out.items() if why in reasons)]
    inside = (name for name in names if ".." not in Path(name).parts and not os.path.isabs(name))
    return {name: str(files.folder / name) for name in inside if (files.folder / name).exists()}


def _prune() -> None:
    """Those that have not been used for longest go first."""
    needed: dict[str, int] = {}
    for place, version in enumerate(kept_versions()):
        own = {key: octets for key, octets, _ in version.files.values()}
        if place < MOST_VERSIONS and sum((needed | own).values()) <= MOST_BYTES:
            needed |= own
        else:
            _notes(version.hash).unlink()
    for file in (VERSIONS / "files").glob("*"):
        if file.name not in needed:
            file.unlink()


def _notes(hash: str) -> Path:
    return VERSIONS / f"{hash}.json"


@contextmanager
def _locked() -> Iterator[None]:
    VERSIONS.mkdir(parents=True, exist_ok=True)
    (VERSIONS / CACHE_MARK).touch()
    (VERSIONS / ".gitignore").write_text("*\n")
    with FileLock(VERSIONS / "lock"):
        yield

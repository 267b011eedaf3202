"""Takes in what was handed in: a bot's spec or a roster's row becomes a kept snapshot."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from zsir_arena.errors import ArenaError, UsageError
from zsir_arena.hosting.archives import Unfit
from zsir_arena.hosting.finding import find_bot, read_spec
from zsir_arena.hosting.manifest import MANIFEST
from zsir_arena.hosting.names import check_name
from zsir_arena.hosting.program import Program
from zsir_arena.hosting.snapshots import snapshot_of_command, take_snapshot
from zsir_arena.ladder.registry import Kind
from zsir_arena.ladder.roster import Listed
from zsir_arena.stats.standings import canonical

Keep = Callable[[str, bytes], None]


@dataclass(frozen=True)
class Arrival:
    names: tuple[str, ...]
    """What it could be called, best first."""
    origin: str
    named: bool = False
    """Whether the organiser chose the first name."""
    roster_id: str = ""
    kind: Kind = "hosted"
    hash: str = ""
    params: str = "{}"
    failure: str = ""
    missing: bool = False
    """Its file was not found, which is no reason to forget what it handed in before."""


def from_spec(text: str, limit: int, keep: Keep) -> Arrival:
    """Runs and builds nothing. A wrong spec is an error, but an unfit bot is an arrival."""
    if (spec := read_spec(text)) and not spec.word:
        arrival = _from_path(spec.path, spec.settings, limit, keep)
        if spec.name:
            return replace(arrival, names=(check_name(spec.name),), named=True)
        return arrival
    if not spec and os.path.islink(text):  # to nothing, as a shell's * may match
        return _from_path(Path(os.path.abspath(text)), [], limit, keep)
    bot = find_bot(text)
    if not isinstance(bot, Program):
        raise UsageError("a remote bot cannot enter here. For those, run a ladder: zsir serve")
    if bot.built_in:
        return from_built_in(bot)
    try:
        snapshot = snapshot_of_command(bot, limit)
    except Unfit as unfit:
        raise ArenaError(f"{text}: {unfit}.") from None
    keep(snapshot.version, snapshot.archive)
    return Arrival((bot.name,), text, text.startswith(f"{bot.name}="), hash=snapshot.version)


def from_built_in(bot: Program) -> Arrival:
    return Arrival((bot.name,), bot.sources[0].stem, named=True, kind="built-in", hash=bot.version)


def from_roster(row: Listed, limit: int, keep: Keep) -> Arrival:
    if row.path and os.path.exists(row.path):
        arrival = _from_path(Path(os.path.abspath(row.path)), [], limit, keep)
    else:
        failure = f"there is no {row.path}" if row.path else "not handed in"
        arrival = Arrival((), "", failure=failure, missing=True)
    return replace(arrival, names=(row.name,), named=True, roster_id=row.id)


def _from_path(path: Path, settings: Sequence[str], limit: int, keep: Keep) -> Arrival:
    path = path.parent if path.name.lower() == MANIFEST else path
    stem, home = path.name if path.is_dir() else path.stem, path.parent
    given = "".join(f",{setting}" for setting in settings)
    names = [stem, f"{home.name}/{stem}", f"{home.parent.name}/{home.name}/{stem}"]
    origin = f"{path}{given}"
    try:
        snapshot = take_snapshot(path, limit)
    except Unfit as unfit:
        return Arrival(tuple(names), origin, failure=str(unfit))
    params = canonical(snapshot.params(settings, path / MANIFEST))
    keep(snapshot.version, snapshot.archive)
    if own := snapshot.manifest.name:
        names = [own, *names]
    return Arrival(tuple(names), origin, hash=snapshot.version, params=params)

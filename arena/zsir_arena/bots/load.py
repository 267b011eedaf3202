"""Turns a command's BOT arguments into labelled bots for a table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from zsir_arena.bots.built_in import BUILT_IN, built_in
from zsir_arena.bots.spec import Spec, built_in_label, by_path, read_params
from zsir_arena.errors import Unfit
from zsir_arena.identity import Entrant, canonical
from zsir_arena.labels import tell_apart, with_params
from zsir_arena.launch.program import Program
from zsir_arena.quantities import LARGEST_BOT, read_size

if TYPE_CHECKING:
    from zsir_arena.bots.cache import BuildCache

CACHE = Path("runs", "cache")
_Seat = tuple[Spec, int]  # with its side


async def load_bots(specs: Sequence[Spec], sandboxed: "BuildCache | None" = None) -> list[Program]:
    """By seat. The same bot twice on one side is one entrant, and on both sides two."""
    bots = {spec: await _load(spec, sandboxed) for spec in dict.fromkeys(specs)}
    others = [bot.entrant.name for spec, bot in bots.items() if spec.word not in BUILT_IN]
    bots |= {s: built_in(s.word, built_in_label(s, others)) for s in bots if s.word in BUILT_IN}
    # A built-in keeps its name, since ratings are pinned by it. A remote bot may name itself.
    seats = sorted(enumerate(specs), key=lambda seat: seat[1].word not in BUILT_IN)
    names = {(spec, at % 2): name for at, spec in seats if (name := bots[spec].entrant.name)}

    def by_params(own: _Seat, label: str, namesakes: Sequence[_Seat]) -> str:
        return with_params(bots[own[0]].entrant, label, [bots[s].entrant for s, _ in namesakes])

    labels = tell_apart(names, *(partial(_by_path, depth) for depth in (1, 2, 3)), by_params)
    named = ((bots[spec], labels.get((spec, at % 2), "")) for at, spec in enumerate(specs))
    return [replace(bot, entrant=bot.entrant._replace(name=name)) for bot, name in named]


def _by_path(depth: int, seat: _Seat, label: str, namesakes: object) -> str:
    return by_path(depth)(seat[0], label, namesakes)


async def _load(spec: Spec, sandboxed: "BuildCache | None") -> Program:
    if spec.word == "remote":
        params = read_params(spec.settings)
        return Program(Entrant(spec.name, params=canonical(params), kind="remote"), params=params)
    if spec.word:
        return built_in(spec.word, spec.name)
    # Slow to load, and built-ins need none of it.
    from zsir_arena.bots.archives import is_zip
    from zsir_arena.bots.build import program_in_place
    from zsir_arena.bots.cache import BuildCache
    from zsir_arena.bots.finder import files_of, files_of_command, locate
    from zsir_arena.bots.snapshot import naming, take_snapshot

    with naming(spec):
        path = locate(spec.path, bool(sandboxed)) if spec.path and not spec.command else None
        if sandboxed or (path and is_zip(path)):
            cache = sandboxed or BuildCache(CACHE.absolute())
            entrant = take_snapshot(spec, read_size("", LARGEST_BOT), cache.keep_snapshot)
            if entrant.failure:
                raise Unfit(entrant.failure)
            return await cache.program(entrant)
        files = files_of(path, False) if path else files_of_command(spec.command, False)
        return await program_in_place(spec, files)

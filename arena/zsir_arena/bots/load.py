"""Turns a command's BOT arguments into labelled programs for a table."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Self

from zsir_arena.bots.built_in import BUILT_IN
from zsir_arena.bots.last_test import LastTest
from zsir_arena.bots.params import read_params
from zsir_arena.bots.spec import Spec, built_in_label, by_path
from zsir_arena.common.identity import Entrant, canonical
from zsir_arena.common.labels import tell_apart, with_params
from zsir_arena.launch.program import Program
from zsir_arena.records.partner import LINEUP, PARTNER, PARTNERS_SUFFIX

if TYPE_CHECKING:
    from zsir_arena.bots.own_bots import OwnBots
    from zsir_arena.launch.sandbox.sandbox import Sandbox

_Seat = tuple[Spec, int]  # with its side, or PARTNER


class Loader:
    """Its programs can be launched until it is closed. What they wrote is then collected."""

    def __init__(self, sandbox: "Sandbox | None" = None) -> None:
        self.specs: list[Spec] = []
        """These were loaded last, with each earlier version pinned to its hash."""
        self._sandbox = sandbox
        self._held = ExitStack()
        self._own: OwnBots | None = None

    async def load(self, specs: Sequence[Spec], has_partner: bool = False) -> list[Program]:
        """Give one for each seat. A bot twice on one side is one entrant, and on both sides two.

        If the table `has_partner`, its last two seats are that one entrant.
        """
        # An earlier version goes first, and so keeps the folder that it was built in.
        in_order = sorted(dict.fromkeys(specs), key=lambda spec: not spec.version)
        loaded = {spec: await self._load(spec) for spec in in_order}
        self.specs = [loaded[spec][0] for spec in specs]
        sides = LINEUP if has_partner else [at % 2 for at in range(len(specs))]
        return _labelled(list(zip(self.specs, sides, strict=True)), dict(loaded.values()))

    async def _load(self, spec: Spec) -> tuple[Spec, Program]:
        if spec.word == "remote":
            params = read_params(spec.settings)
            entrant = Entrant(spec.name, params=canonical(params), kind="remote")
            return spec, Program(entrant, params=params)
        if spec.word:
            return spec, spec.built_in()
        from zsir_arena.bots.own_bots import OwnBots  # slow to load  # noqa: PLC0415

        self._own = self._own or OwnBots(self._held, self._sandbox)
        return await self._own.load(spec)

    def has_changed(self) -> bool:
        return bool(self._own and self._own.has_changed())

    def note_played(self) -> None:
        if self._own:
            self._own.note_played()

    def note_test(self, hash: str, test: LastTest) -> None:
        if self._own:
            self._own.note_test(hash, test)

    def close(self) -> None:
        self._held.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _labelled(seats: Sequence[_Seat], bots: dict[Spec, Program]) -> list[Program]:
    others = [bot.entrant.name for spec, bot in bots.items() if spec.word not in BUILT_IN]
    bots |= {s: s.built_in(built_in_label(s, others)) for s in bots if s.word in BUILT_IN}
    # A built-in keeps its name, since ratings are pinned by it. A remote bot may name itself.
    in_order = sorted(seats, key=lambda seat: seat[0].word not in BUILT_IN)
    names = {(spec, side): name for spec, side in in_order if (name := bots[spec].entrant.name)}
    for spec, side in names:
        if side == PARTNER and ((spec, 0) in names or (spec, 1) in names):
            names[spec, side] += PARTNERS_SUFFIX

    def by_params(own: _Seat, label: str, namesakes: Sequence[_Seat]) -> str:
        return with_params(bots[own[0]].entrant, label, [bots[s].entrant for s, _ in namesakes])

    labels = tell_apart(names, *(partial(_by_path, depth) for depth in (1, 2, 3)), by_params)
    named = ((bots[spec], labels.get((spec, side), "")) for spec, side in seats)
    return [replace(bot, entrant=bot.entrant._replace(name=name)) for bot, name in named]


def _by_path(depth: int, seat: _Seat, label: str, namesakes: object) -> str:
    return by_path(depth)(seat[0], label, namesakes)

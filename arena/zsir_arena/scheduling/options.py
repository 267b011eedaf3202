"""The options of `zsir match` that decide its result, checked."""

from collections.abc import Sequence
from dataclasses import dataclass

from zsir_arena.common.errors import UsageError
from zsir_arena.common.format import Format
from zsir_arena.common.quantities import MOST_MATCHES
from zsir_arena.stats.sprt import Sprt


@dataclass(frozen=True)
class MatchOptions:
    """As they were given, so that they can be saved."""

    bots: tuple[str, ...] = ()
    matches: int | None = None
    players: int | None = None
    target: int = 1
    move_time: str = "1s"
    reserve: str = "5s"
    seed: str | None = None
    sprt: tuple[float, float] | None = None
    alpha: float | None = None
    beta: float | None = None
    adjust: bool | None = None
    paired: bool | None = None
    batch: bool = True
    sandbox: bool = False
    memory: str = "1GiB"

    def format(self) -> Format:
        if (bots := len(self.bots)) not in (2, 4):
            given = f": {', '.join(self.bots)}" if bots else ""
            raise UsageError(f"a match takes 2 or 4 bots, not {bots}{given}.")
        players = bots if self.players is None else self.players
        format = Format.read(players, self.target, self.move_time, self.reserve)
        if format.players < bots:
            raise UsageError("four bots need --players 4.")
        return format

    def test(self) -> Sprt | None:
        bounds, given = self.sprt, (("alpha", self.alpha), ("beta", self.beta))
        rates = {name: rate for name, rate in given if rate is not None}
        if bounds is not None and not (isinstance(bounds, Sequence) and len(bounds) == 2):
            raise UsageError(f"--sprt is two numbers, such as (0, 10), not {bounds!r}.")
        if rates and not bounds:
            raise UsageError("--alpha and --beta need --sprt.")
        try:
            return Sprt(*bounds, **rates) if bounds else None
        except ValueError as error:
            raise UsageError(f"{error}.") from None

    def is_paired(self, remote: bool) -> bool:
        if self.paired and remote:
            raise UsageError("--paired would show a remote bot each deck from both sides.")
        return bool(self.sprt and not remote) if self.paired is None else self.paired

    def total(self, paired: bool) -> int:
        """Of matches, in whole pairs."""
        matches = self.matches or (MOST_MATCHES if self.sprt else 1000)
        return matches + matches % 2 * paired

"""The options of a match, a tuning and a tournament: their defaults, checks and comparison.

A field's name is the option's everywhere: on the command line, in the library, and under the key
"options" of a run.json, a tuning.json or a store. So renaming a field changes those formats.
Values stay as they were typed, such as "1s", so that a message can repeat them.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, NamedTuple, Self

from zsir.dealing import Seed
from zsir_arena.common.errors import UsageError
from zsir_arena.common.format import Format
from zsir_arena.common.quantities import LARGEST_BOT, MOST_MATCHES, same_setting
from zsir_arena.common.system import join_command
from zsir_arena.stats.sprt import Sprt

OptionValues = Mapping[str, Any]
"""The values of only some options, such as those that the user gave, by their fields' names."""

_MATCHES = 1000
_MEMORY = "1GiB"


class Change(NamedTuple):
    name: str
    old: object
    new: object


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """These are the options that every kind of run has."""

    matches: int | None = None
    players: int | None = None
    target: int = 1
    move_time: str = "1s"
    reserve: str = "5s"

    @classmethod
    def names(cls) -> list[str]:
        return [option.name for option in fields(cls)]

    @classmethod
    def among(cls, values: OptionValues) -> dict[str, Any]:
        """Give those of the values that are options of this kind of run, in the fields' order."""
        return {name: values[name] for name in cls.names() if values.get(name) is not None}

    @classmethod
    def from_saved(cls, values: OptionValues) -> Self:
        """Read what was saved. A missing option has its default, and a bad one is a ValueError."""
        # A new match reads nothing, and pydantic is slow to load.
        from pydantic import TypeAdapter  # noqa: PLC0415

        return TypeAdapter(cls).validate_python(values)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def seats(self) -> int:
        return 2 if self.players is None else self.players

    def format(self) -> Format:
        return Format.read(self.seats(), self.target, self.move_time, self.reserve)


@dataclass(frozen=True, kw_only=True)
class MatchOptions(RunOptions):
    """These decide the result of `zsir match`. None leaves a choice to the other options."""

    bots: tuple[str, ...] = ()
    against: tuple[str, ...] = ()
    partner: str | None = None
    seed: str | None = None
    sprt: tuple[float, float] | None = None
    alpha: float | None = None
    beta: float | None = None
    adjust: bool | None = None
    paired: bool | None = None
    batch: bool = True
    sandbox: bool = False
    memory: str = _MEMORY

    def seats(self) -> int:
        if self.partner is not None:
            return seats_with_a_partner(self.players)
        return len(self.bots) if self.players is None else self.players

    def format(self) -> Format:
        bots = len(self.bots)
        if self.against and bots != 2:
            given = f": {', '.join(self.bots)}" if bots else ""
            raise UsageError(
                f"--against compares 2 bots, not {bots}{given}. Each opponent has an --against of "
                "its own, as in: zsir match new old --against greedy --against sampler"
            )
        if self.partner is not None and bots != 2:
            raise UsageError(f"--partner sits beside each of 2 bots, so give 2 and not {bots}.")
        if bots not in (2, 4):
            given = f": {', '.join(self.bots)}" if bots else ""
            raise UsageError(f"a match takes 2 or 4 bots, not {bots}{given}.")
        format = super().format()
        if format.players < bots:
            raise UsageError("four bots need --players 4.")
        return format

    def test(self) -> Sprt | None:
        given = {"alpha": self.alpha, "beta": self.beta}
        rates = {name: rate for name, rate in given.items() if rate is not None}
        if self.sprt is None:
            if rates:
                raise UsageError("--alpha and --beta need --sprt.")
            return None
        if not isinstance(self.sprt, Sequence) or len(self.sprt) != 2:
            raise UsageError(f"--sprt is two numbers, such as (0, 10), not {self.sprt!r}.")
        try:
            return Sprt(*self.sprt, **rates)
        except ValueError as error:
            raise UsageError(f"{error}.") from None

    def is_paired(self, remote: bool) -> bool:
        if self.against:
            if remote:
                raise UsageError("--against plays each deal twice, so no bot can be remote.")
            if self.paired is False:
                raise UsageError("--against always pairs its deals, so leave out --no-paired.")
            return True
        if self.paired is None:
            return bool(self.sprt or self.partner) and not remote
        if self.paired and remote:
            raise UsageError("--paired would show a remote bot each deck from both sides.")
        return self.paired

    def total(self, paired: bool) -> int:
        """Give the number of matches to play, rounded up to whole pairs or rounds of a pool."""
        matches = self.matches or (MOST_MATCHES if self.sprt else _MATCHES)
        together = 2 * max(1, len(self.against)) if paired else 1
        return matches + -matches % together


@dataclass(frozen=True, kw_only=True)
class TuningOptions(RunOptions):
    matches: int = 20_000
    players: int = 2
    seed: str = field(default_factory=lambda: Seed.random().text)


@dataclass(frozen=True, kw_only=True)
class TournamentOptions(RunOptions):
    """A tournament's folder remembers all of these, as each can change a result or the schedule."""

    matches: int = _MATCHES
    players: int = 2
    mixed: bool = False
    top: int | None = None
    margin: float = 10
    gauntlet: str | None = None
    all_versions: bool = False
    batch: bool = True
    jobs: int | None = None
    cluster: str | None = None
    trusted: bool = False
    memory: str = _MEMORY
    max_size: str = LARGEST_BOT
    base_env: str | None = None

    def format(self) -> Format:
        if self.mixed and self.players != 4:
            raise UsageError("--mixed needs --players 4, as only then does a bot have a partner.")
        return super().format()._replace(mixed=self.mixed)


def seats_with_a_partner(players: int | None) -> int:
    """Give the number of seats that --partner implies, and refuse any other that was given."""
    if players not in (None, 4):
        raise UsageError(f"--partner is for four players, so it takes no --players {players}.")
    return 4


def read_seed(seed: str | int) -> str:
    """Give a seed as it is saved and compared."""
    if not str(seed).strip():
        raise UsageError("--seed is empty.")
    return Seed(seed).text


def values_of(format: Format) -> dict[str, Any]:
    """Give the values of the options that ask for this format."""
    return {
        "players": format.players,
        "target": format.target,
        "move_time": f"{format.clock.move_time_ms}ms",
        "reserve": f"{format.clock.reserve_ms}ms",
    }


def changes(old: OptionValues, new: OptionValues) -> list[Change]:
    """List the options that both have, with different values. 1s and 1000ms are the same."""
    shared = [Change(name, old[name], value) for name, value in new.items() if name in old]
    return [change for change in shared if not same_setting(change.old, change.new)]


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def as_typed(changed: Iterable[Change]) -> str:
    """Give what a user would type to make these changes."""
    words = []
    for name, _, value in changed:
        if value is True:
            words.append(flag(name))
        elif value is False:
            words.append(flag(f"no_{name}"))
        else:
            words += [flag(name), str(value)]
    return join_command(*words)

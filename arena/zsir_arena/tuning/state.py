"""A tuning's plan and its results so far, which are all that it needs to go on."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from typing_extensions import TypedDict  # pydantic takes no other before Python 3.12

from zsir.score import elo
from zsir_arena.common.errors import ArenaError, trying_to
from zsir_arena.common.format import Format
from zsir_arena.launch.program import Stamp
from zsir_arena.scheduling.options import TuningOptions, values_of
from zsir_arena.scheduling.saved_spec import SavedSpec
from zsir_arena.scheduling.state_file import read_state, write_state
from zsir_arena.stats.pool import Pair, PoolComparison
from zsir_arena.tuning.ranges import Range
from zsir_arena.tuning.search import Plan, Search
from zsir_arena.tuning.spsa import Spsa

STATE = "tuning.json"
_TESTING_SHARE = 0.2
_MOST_TRIALS = 160  # each starts its bots afresh
_FEWEST_PAIRS = 5  # in a trial
_TEST_PARTS = 16


class FailedSetting(TypedDict):
    """The bot crashed or forfeited with these parameters."""

    params: dict[str, Any]
    reason: str


@dataclass(frozen=True)
class Gain:
    """The last test found this gain of the best setting over the defaults."""

    elo: float
    elo_interval: tuple[float, float]
    matches: int

    @property
    def is_shown(self) -> bool:
        return self.elo_interval[0] > 0


@dataclass
class Tuning:
    bot: SavedSpec
    against: list[SavedSpec]
    """This is the pool of opponents, which is empty for self-play."""
    ranges: list[Range]
    defaults: dict[str, Any]
    options: TuningOptions
    manifest: Path | None
    """This is the bot's own bot.toml, which --write changes."""
    write: bool
    leads: list[tuple[int, float]] = field(default_factory=list)
    """This holds each trial's number and its result, in the order that they came in."""
    tested: dict[int, list[tuple[float, float]]] = field(default_factory=dict)
    """Each part of the last test has, for each pair, the best setting's score and the defaults'.

    Against a pool, these go in whole rounds, and leave out the pairs that are void.
    """
    failures: list[FailedSetting] = field(default_factory=list)
    data: dict[str, Stamp] | None = None
    """These are the stamps that its bots' ignored files had as it began."""
    plans: dict[int, Plan] = field(default_factory=dict)
    """This holds what each trial tried, by its number."""
    partner: SavedSpec | None = None
    """This bot sits beside each side, always with the parameters that it was given."""
    partner_forfeits: int = 0
    opponents_forfeits: dict[str, int] = field(default_factory=dict)
    void_pairs: dict[str, int] = field(default_factory=dict)
    """These two are of the last test, and go by an opponent's name."""

    @property
    def format(self) -> Format:
        return self.options.format()

    @property
    def seed(self) -> str:
        return self.options.seed

    @property
    def pairs_a_round(self) -> int:
        """A round has a pair of matches for each opponent, or one in self-play."""
        return max(1, len(self.against))

    @property
    def matches_a_round(self) -> int:
        """Against other bots, each of the two settings plays every pair."""
        return 4 * len(self.against) or 2

    @property
    def fewest_matches(self) -> int:
        """This many leave the last test enough pairs against each opponent."""
        return round(_FEWEST_PAIRS * self.matches_a_round / _TESTING_SHARE)

    @property
    def trials(self) -> list[range]:
        """Each trial is the range of its rounds' numbers."""
        rounds = int(self.options.matches * (1 - _TESTING_SHARE)) // self.matches_a_round
        return _split(range(rounds), min(_MOST_TRIALS, rounds // _FEWEST_PAIRS))

    @property
    def test_parts(self) -> list[range]:
        """The last test's rounds come after those of the trials, so their deals are fresh."""
        rounds = range(self.trials[-1].stop, self.options.matches // self.matches_a_round)
        return _split(rounds, min(_TEST_PARTS, len(rounds) // _FEWEST_PAIRS))

    def pairs_against(self, opponent: int, rounds: range) -> range:
        """Give the numbers of one opponent's pairs in these rounds. Each has decks of its own."""
        first = rounds.start * self.pairs_a_round + opponent * len(rounds)
        return range(first, first + len(rounds))

    def search(self) -> Search:
        """Give the search after the trials so far. A parameter with no default starts midway."""
        known = self.defaults
        start = [r.place_of(known[r.name]) if r.name in known else 0.5 for r in self.ranges]
        spsa = Spsa(start, [r.step for r in self.ranges], len(self.trials))
        matches = [len(rounds) * self.matches_a_round for rounds in self.trials]
        search = Search(spsa, self.seed, matches, self.plans)
        for trial, lead in self.leads:
            search.learn(trial, lead)
        return search

    def values_at(self, places: list[float]) -> dict[str, float]:
        return {r.name: r.value_at(at) for r, at in zip(self.ranges, places, strict=True)}

    def last_test(self) -> PoolComparison | None:
        """Compare the best setting with the defaults, or give None until all of that is played."""
        if len(self.tested) < len(self.test_parts):
            return None
        comparison = PoolComparison(self.pairs_a_round)
        for part in self.tested.values():
            for at, scores in enumerate(part):
                comparison.add(at % self.pairs_a_round, Pair(*scores))
        return comparison

    def gain(self) -> Gain | None:
        """Give the result of the last test, or None until all of it is played."""
        if not (comparison := self.last_test()):
            return None
        overall = comparison.overall
        matches = overall.pairs // self.pairs_a_round * self.matches_a_round
        if self.against:
            return Gain(*overall.in_elo(overall.raw), matches)
        # In self-play both shares come from one match, so the gap between them counts twice.
        low, high = (elo((1 + end) / 2) for end in overall.raw.interval)
        return Gain(elo(overall.win_shares[0]), (low, high), matches)

    def save(self, folder: Path) -> None:
        write_state(folder / STATE, self)


def read_tuning(folder: Path) -> Tuning:
    try:
        with trying_to(f"go on with the tuning in {folder}, as its {STATE} cannot be read"):
            return read_state(folder / STATE, Tuning, _as_of_today)
    except ValueError:
        raise ArenaError(f"cannot go on, as {folder / STATE} is damaged.") from None


def _as_of_today(saved: Any) -> Any:
    return _with_a_pool(_with_options(saved)) if isinstance(saved, dict) else saved


def _with_a_pool(saved: dict[str, Any]) -> dict[str, Any]:
    """Make a pool of an earlier release's `against`, which was one bot or null."""
    against = saved.get("against", ())
    if against is None:
        return saved | {"against": []}
    is_one_bot = isinstance(against, list) and against and isinstance(against[0], str)
    return saved | {"against": [against]} if is_one_bot else saved


def _with_options(saved: dict[str, Any]) -> dict[str, Any]:
    """Gather the options of an earlier release's file, which had each as a key of its own."""
    if "options" in saved:
        return saved
    format = TypeAdapter(Format).validate_python(saved.get("format"))
    options = {"matches": saved.get("matches"), "seed": saved.get("seed"), **values_of(format)}
    return saved | {"options": options}


def _split(whole: range, parts: int) -> list[range]:
    return [whole[n * len(whole) // parts : (n + 1) * len(whole) // parts] for n in range(parts)]

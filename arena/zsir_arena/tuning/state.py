"""A tuning's plan and its results so far, which are all that it needs to go on."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from typing_extensions import TypedDict  # pydantic takes no other before Python 3.12

from zsir.score import MeanScore, elo
from zsir_arena.common.errors import ArenaError, trying_to
from zsir_arena.common.format import Format
from zsir_arena.launch.program import Stamp
from zsir_arena.scheduling.options import TuningOptions, values_of
from zsir_arena.scheduling.saved_spec import SavedSpec
from zsir_arena.scheduling.state_file import read_state, write_state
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
    against: SavedSpec | None
    ranges: list[Range]
    defaults: dict[str, Any]
    options: TuningOptions
    manifest: Path | None
    """This is the bot's own bot.toml, which --write changes."""
    write: bool
    leads: list[tuple[int, float]] = field(default_factory=list)
    """This holds each trial's number and its result, in the order that they came in."""
    tested: dict[int, list[tuple[float, float]]] = field(default_factory=dict)
    """Each part of the last test has, for each pair, the best setting's score and the defaults'."""
    failures: list[FailedSetting] = field(default_factory=list)
    data: dict[str, Stamp] | None = None
    """These are the stamps that its bots' ignored files had as it began."""
    plans: dict[int, Plan] = field(default_factory=dict)
    """This holds what each trial tried, by its number."""
    partner: SavedSpec | None = None
    """This bot sits beside each side, always with the parameters that it was given."""
    partner_forfeits: int = 0

    @property
    def format(self) -> Format:
        return self.options.format()

    @property
    def seed(self) -> str:
        return self.options.seed

    @property
    def matches_a_pair(self) -> int:
        """Against another bot, each of the two settings plays the pair."""
        return 4 if self.against else 2

    @property
    def trials(self) -> list[range]:
        """Each trial is the range of its pairs' numbers."""
        pairs = int(self.options.matches * (1 - _TESTING_SHARE)) // self.matches_a_pair
        return _split(range(pairs), min(_MOST_TRIALS, pairs // _FEWEST_PAIRS))

    @property
    def test_parts(self) -> list[range]:
        """The last test's pairs come after those of the trials, so their deals are fresh."""
        pairs = range(self.trials[-1].stop, self.options.matches // self.matches_a_pair)
        return _split(pairs, min(_TEST_PARTS, len(pairs) // _FEWEST_PAIRS))

    def search(self) -> Search:
        """Give the search after the trials so far. A parameter with no default starts midway."""
        known = self.defaults
        start = [r.place_of(known[r.name]) if r.name in known else 0.5 for r in self.ranges]
        spsa = Spsa(start, [r.step for r in self.ranges], len(self.trials))
        matches = [len(pairs) * self.matches_a_pair for pairs in self.trials]
        search = Search(spsa, self.seed, matches, self.plans)
        for trial, lead in self.leads:
            search.learn(trial, lead)
        return search

    def values_at(self, places: list[float]) -> dict[str, float]:
        return {r.name: r.value_at(at) for r, at in zip(self.ranges, places, strict=True)}

    def gain(self) -> Gain | None:
        """Give the result of the last test, or None until all of it is played."""
        if len(self.tested) < len(self.test_parts):
            return None
        scores = [both for part in self.tested.values() for both in part]
        gaps = MeanScore()
        for best, default in scores:
            gaps.add((1 + best - default) / 2)
        middle = sum(map(sum, scores)) / len(scores) / 2

        def in_elo(mean: float) -> float:
            # In self-play both shares come from one match, so the gap between them counts twice.
            both = elo(middle + mean - 0.5) - elo(middle - mean + 0.5)
            return both if self.against else both / 2

        low, high = map(in_elo, gaps.interval)
        return Gain(in_elo(gaps.share), (low, high), len(scores) * self.matches_a_pair)

    def save(self, folder: Path) -> None:
        write_state(folder / STATE, self)


def read_tuning(folder: Path) -> Tuning:
    try:
        with trying_to(f"go on with the tuning in {folder}, as its {STATE} cannot be read"):
            return read_state(folder / STATE, Tuning, _with_options)
    except ValueError:
        raise ArenaError(f"cannot go on, as {folder / STATE} is damaged.") from None


def _with_options(saved: Any) -> Any:
    """Gather the options of an earlier release's file, which had each as a key of its own."""
    if not isinstance(saved, dict) or "options" in saved:
        return saved
    format = TypeAdapter(Format).validate_python(saved.get("format"))
    options = {"matches": saved.get("matches"), "seed": saved.get("seed"), **values_of(format)}
    return saved | {"options": options}


def _split(pairs: range, parts: int) -> list[range]:
    return [pairs[n * len(pairs) // parts : (n + 1) * len(pairs) // parts] for n in range(parts)]

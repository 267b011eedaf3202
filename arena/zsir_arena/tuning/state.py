"""A tuning's plan and its results so far, which are all that it needs to go on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from zsir.score import MeanScore, elo
from zsir_arena.common.errors import ArenaError, trying_to
from zsir_arena.common.format import Format
from zsir_arena.common.output import writing_whole
from zsir_arena.launch.program import Stamp
from zsir_arena.scheduling.saved_spec import SavedSpec
from zsir_arena.tuning.ranges import Range
from zsir_arena.tuning.search import Plan, Search
from zsir_arena.tuning.spsa import Spsa

STATE = "tuning.json"
_TESTING_SHARE = 0.2
_MOST_TRIALS = 160  # each starts its bots afresh
_FEWEST_PAIRS = 5  # in a trial
_TEST_PARTS = 16


@dataclass
class Tuning:
    bot: SavedSpec
    against: SavedSpec | None
    ranges: list[Range]
    defaults: dict[str, Any]
    matches: int
    format: Format
    seed: str
    manifest: Path | None
    """The bot's own, which --write changes."""
    write: bool
    leads: list[tuple[int, float]] = field(default_factory=list)
    """Each trial's number and its result, in the order that they came in."""
    tested: dict[int, list[tuple[float, float]]] = field(default_factory=dict)
    """By part of the last test: for each pair, the scores of the best setting and the defaults."""
    failures: list[dict[str, Any]] = field(default_factory=list)
    data: dict[str, Stamp] | None = None
    """The stamps that its bots' ignored files had as it began."""
    plans: dict[int, Plan] = field(default_factory=dict)
    """What each trial tried, by its number."""

    @property
    def matches_a_pair(self) -> int:
        """Against another bot, each of the two settings plays the pair."""
        return 4 if self.against else 2

    @property
    def trials(self) -> list[range]:
        """The numbers of each one's pairs."""
        pairs = int(self.matches * (1 - _TESTING_SHARE)) // self.matches_a_pair
        return _split(range(pairs), min(_MOST_TRIALS, pairs // _FEWEST_PAIRS))

    @property
    def test_parts(self) -> list[range]:
        """Their pairs come after those of the trials, so their deals are fresh."""
        pairs = range(self.trials[-1].stop, self.matches // self.matches_a_pair)
        return _split(pairs, min(_TEST_PARTS, len(pairs) // _FEWEST_PAIRS))

    def search(self) -> Search:
        """As it stands after the trials so far. With no default, it starts in the middle."""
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

    def gain(self) -> Mapping[str, Any] | None:
        """Of the best setting over the defaults, once the test is played."""
        if len(self.tested) < len(self.test_parts):
            return None
        scores, gaps = [both for part in self.tested.values() for both in part], MeanScore()
        for best, default in scores:
            gaps.add((1 + best - default) / 2)
        middle = sum(map(sum, scores)) / len(scores) / 2

        def in_elo(mean: float) -> float:
            # In self-play both shares come from one match, so the gap between them counts twice.
            both = elo(middle + mean - 0.5) - elo(middle - mean + 0.5)
            return both if self.against else both / 2

        return {
            "elo": in_elo(gaps.share),
            "elo_interval": list(map(in_elo, gaps.interval)),
            "matches": len(scores) * self.matches_a_pair,
        }

    def save(self, folder: Path) -> None:
        with writing_whole(folder / STATE, 0o600) as draft:  # it holds the seed
            draft.write_bytes(_SAVED.dump_json(self))


_SAVED = TypeAdapter(Tuning)


def read_tuning(folder: Path) -> Tuning:
    try:
        with trying_to(f"go on with the tuning in {folder}, as its {STATE} cannot be read"):
            return _SAVED.validate_json((folder / STATE).read_bytes())
    except ValidationError:
        raise ArenaError(f"cannot go on, as {folder / STATE} is damaged.") from None


def _split(pairs: range, parts: int) -> list[range]:
    return [pairs[n * len(pairs) // parts : (n + 1) * len(pairs) // parts] for n in range(parts)]

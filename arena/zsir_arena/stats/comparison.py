"""Compares two sides by their results so far: by matches or by pairs, with luck or without."""

from collections.abc import Sequence

from zsir.score import MeanScore, Score
from zsir_arena.stats.gsprt import GeneralisedRatio
from zsir_arena.stats.luck_adjusted import Adjusted
from zsir_arena.stats.sprt import Sprt


class Comparison:
    """Takes the first side's share of each match, or of each pair, in order."""

    def __init__(self, paired: bool, adjust: bool, sprt: Sprt | None = None) -> None:
        self.paired = paired
        self.sprt = sprt
        self.raw = MeanScore()
        self.adjusted = Adjusted(paired) if adjust else None
        self.llr = 0.0
        self.is_over = False
        """This is true once the test has decided, or it is clear that it never will."""
        self._ratio = GeneralisedRatio(*sprt.shares) if sprt and (paired or adjust) else None
        self._wins = 0
        self._all_even = True

    def add(self, won: float, luck: float = 0.0) -> None:
        self.raw.add(won)
        score = self.adjusted.add_with_luck(won, luck) if self.adjusted else won
        if not self.sprt:
            return
        if self._ratio:
            self._ratio.add(score)
            self._judge(self._ratio, self.sprt, won == 0.5)
        else:
            self._wins += int(won)
            self.llr = self.sprt.walds_llr(Score(self._wins, self.raw.count - self._wins))
            self.is_over = bool(self.verdict)

    def add_together(self, scores: Sequence[float], means: tuple[float, float]) -> None:
        """Add scores to a test that may not stop between them. `means` are those of H0 and H1."""
        assert self._ratio
        assert self.sprt
        self._ratio.means = means
        for score in scores:
            self._ratio.add(score)
        self._judge(self._ratio, self.sprt, all(score == 0.5 for score in scores))

    def _judge(self, ratio: GeneralisedRatio, sprt: Sprt, are_even: bool) -> None:
        zero, one = ratio.misfits()
        self.llr = zero - one
        # Equal bots, midway between the bounds, fit both hypotheses equally badly for ever.
        self._all_even &= are_even
        is_stuck = self._all_even and min(zero, one) > max(map(abs, sprt.bounds))
        self.is_over = is_stuck or bool(self.verdict)

    @property
    def verdict(self) -> str | None:
        return self.sprt.verdict(self.llr) if self.sprt else None

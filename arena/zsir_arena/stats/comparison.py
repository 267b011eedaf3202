"""Compares two sides by their results so far: by matches or by pairs, with luck or without."""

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
            zero, one = self._ratio.misfits()
            self.llr = zero - one
            # Equal bots, midway between the bounds, fit both hypotheses equally badly for ever.
            if won != 0.5:
                self._all_even = False
            self.is_over = self._all_even and min(zero, one) > max(map(abs, self.sprt.bounds))
        else:
            self._wins += int(won)
            self.llr = self.sprt.walds_llr(Score(self._wins, self.raw.count - self._wins))
        if self.verdict:
            self.is_over = True

    @property
    def verdict(self) -> str | None:
        return self.sprt.verdict(self.llr) if self.sprt else None

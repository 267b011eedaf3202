"""Estimates the first side's win share with the luck of the cards taken out."""

from zsir.score import MeanScore

# The squared luck of about ten matches. Until there are several times as many, luck counts less.
_CAUTION = 1.0
_CAUTION_FOR_PAIRS = 0.1  # in which most of the luck cancels


class Adjusted(MeanScore):
    """Takes matches, or pairs of them, in the order of their numbers."""

    def __init__(self, paired: bool = False) -> None:
        super().__init__()
        self._caution = _CAUTION_FOR_PAIRS if paired else _CAUTION
        self._won = self._luck_by_result = self._luck_squared = 0.0

    def add_with_luck(self, won: float, luck: float) -> float:
        """Add a result, and return its score with the luck taken out."""
        # Between unequal bots the cards decide less, and taking all their luck out would add noise.
        # How much counts is judged from earlier matches alone, so the mean taken out stays zero.
        counts = min(1.0, max(0.0, self._luck_by_result / (self._luck_squared + self._caution)))
        score = won - counts * luck
        self.add(score)
        self._won += won
        self._luck_by_result += luck * (won - self._won / self.count)
        self._luck_squared += luck**2
        return score

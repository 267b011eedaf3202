"""The first side's win share with the luck of the cards taken out."""

from zsir.score import share_interval

# The squared luck of about ten matches. Until there are several times as many, luck counts less.
_CAUTION = 1.0


class Adjusted:
    """Takes matches in the order of their numbers."""

    def __init__(self) -> None:
        self.matches = 0
        self._wins = 0
        self._total = self._squares = 0.0
        self._luck_by_result = self._luck_squared = 0.0

    def add(self, won: bool, luck: float) -> None:
        # Between unequal bots the cards decide less, and taking all their luck out would add noise.
        # How much counts is judged from earlier matches alone, so the mean taken out stays zero.
        counts = min(1.0, max(0.0, self._luck_by_result / (self._luck_squared + _CAUTION)))
        result = won - counts * luck
        self._luck_by_result += luck * (won - (self._wins + won) / (self.matches + 1))
        self._luck_squared += luck**2
        self.matches += 1
        self._wins += won
        self._total += result
        self._squares += result**2

    @property
    def share(self) -> float:
        return min(1.0, max(0.0, self._total / self.matches))

    @property
    def variance(self) -> float:
        """Of one match."""
        return max(0.0, self._squares / self.matches - (self._total / self.matches) ** 2)

    @property
    def interval(self) -> tuple[float, float]:
        low, high = share_interval(self.share, self.variance, self.matches)
        return max(0.0, min(low, self.share)), min(1.0, max(high, self.share))

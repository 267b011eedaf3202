"""Rests a version that keeps failing, for longer each time."""

from dataclasses import dataclass

from zsir_arena.stats.tally import MOST_FORFEITS_IN_A_ROW

_LONGEST_REST_SECONDS = 3600.0


@dataclass
class Health:
    first_rest_seconds: float
    failures: int = 0
    """In a row."""
    reason: str = ""
    resting_until: float = float("-inf")
    tried: bool = False
    """Whether anything is known of it yet."""
    _forfeits: int = 0

    def played_out(self) -> None:
        self.failures = self._forfeits = 0
        self.tried = True

    def forfeited(self, reason: str, now: float) -> None:
        self._forfeits += 1
        if self._forfeits >= MOST_FORFEITS_IN_A_ROW:
            self.failed(f"forfeited {self._forfeits} matches in a row; in the last, {reason}", now)

    def failed(self, reason: str, now: float) -> None:
        if now < self.resting_until:
            return  # the same trouble, seen at another table
        self.tried = True
        rest = self.first_rest_seconds * 2 ** min(self.failures, 20)
        self.resting_until = now + min(rest, _LONGEST_REST_SECONDS)
        self.failures, self.reason, self._forfeits = self.failures + 1, reason, 0

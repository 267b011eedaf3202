"""How many turns to put into one question.

Batching is only an optimisation, so it must never cost a bot a match. A batch has one move's time
in all, and is kept to a small share of that.
"""

LARGEST_BATCH = 512
_SHARE_OF_MOVE_TIME = 0.1


class BatchSize:
    """One entrant's limit, shared by all its processes."""

    def __init__(self, allowed: bool, move_seconds: float) -> None:
        self.allowed = allowed
        self.limit = 1
        self._budget_seconds = move_seconds * _SHARE_OF_MOVE_TIME

    def answered(self, turns: int, seconds: float) -> None:
        if not self.allowed:
            return
        if seconds > self._budget_seconds:
            self.limit = max(1, int(turns * self._budget_seconds / seconds))
        elif 2 * seconds <= self._budget_seconds:
            self.limit = max(self.limit, min(2 * turns, LARGEST_BATCH))

    def failed(self) -> None:
        """A batch was late or fatal. From now on, each turn answers for itself."""
        self.allowed = False
        self.limit = 1

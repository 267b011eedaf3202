"""Estimates the earliest time at which a message that trio's thread reads can have arrived.

That thread sees nothing while it works for another table, and a bot must not be charged for that.
"""

import trio

_NO_WAIT_SECONDS = 0.0002


class ArrivalTime(trio.abc.Instrument):
    def __init__(self) -> None:
        self.earliest = self._looked = self._waiting_since = trio.current_time()
        """Whatever trio's last poll of the descriptors found arrived no earlier than this."""

    @staticmethod
    def of_this_run() -> "ArrivalTime":
        own = _OF_THE_RUN.get()
        if not own:
            own = ArrivalTime()
            _OF_THE_RUN.set(own)
            trio.lowlevel.add_instrument(own)
        return own

    def before_io_wait(self, timeout: float) -> None:
        self._waiting_since = trio.current_time()

    def after_io_wait(self, timeout: float) -> None:
        now = trio.current_time()
        # If the poll did not have to wait, the message came at some time since the poll before.
        # One with a timeout of 0 never waits, though a busy machine may make it last.
        has_waited = timeout > 0 and now - self._waiting_since > _NO_WAIT_SECONDS
        self.earliest = now if has_waited else self._looked
        self._looked = now


_OF_THE_RUN = trio.lowlevel.RunVar[ArrivalTime | None]("arrival time", None)

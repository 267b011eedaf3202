"""Defines a match's format: the number of players, the target and the clock."""

from typing import NamedTuple

from zsir.rules import PLAYERS, TARGETS
from zsir_arena.common.clock import Clock
from zsir_arena.common.errors import UsageError
from zsir_arena.common.quantities import read_seconds
from zsir_arena.common.text import count, duration

_LONGEST_CLOCK_SECONDS = 86_400


class Format(NamedTuple):
    players: int = 2
    target: int = 1
    clock: Clock = Clock()
    mixed: bool = False
    """In a mixed contest each side is two different bots. In any other, a bot partners itself."""

    @classmethod
    def read(
        cls, players: int = 2, target: int = 1, move_time: str = "1s", reserve: str = "5s"
    ) -> "Format":
        """Make a format from a command's options, or raise `UsageError`."""
        if players not in PLAYERS:
            raise UsageError(f"--players is 2 or 4, not {players}.")
        if target not in TARGETS:
            raise UsageError(f"--target is 1, 5 or 10 game points, not {target}.")
        move, spare = read_seconds("--move-time", move_time), read_seconds("--reserve", reserve)
        if move < 0.001:
            raise UsageError(f"--move-time is at least 1ms, not {move_time}.")
        if max(move, spare) > _LONGEST_CLOCK_SECONDS:
            raise UsageError("--move-time and --reserve are at most 24h.")
        return cls(players, target, Clock(round(move * 1000), round(spare * 1000)))

    @property
    def bots(self) -> int:
        """This many different bots play at a table."""
        return 4 if self.mixed else 2

    def __str__(self) -> str:
        players = "4 players in mixed sides" if self.mixed else f"{self.players} players"
        return (
            f"{players} to {count(self.target, 'game point')}, "
            f"{duration(self.clock.move_seconds)} a move and "
            f"{duration(self.clock.reserve_ms / 1000)} in reserve"
        )

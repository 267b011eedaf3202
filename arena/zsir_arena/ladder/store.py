"""Everything that a tournament or a ladder keeps, in one SQLite file in its folder."""

from pathlib import Path
from typing import NamedTuple, Self

from zsir_arena.errors import ArenaError
from zsir_arena.ladder.database import Database
from zsir_arena.ladder.ledger import Ledger
from zsir_arena.ladder.registry import Registry
from zsir_arena.referee.clock import Clock
from zsir_arena.text import count, duration


class Format(NamedTuple):
    players: int = 2
    target: int = 1
    clock: Clock = Clock()

    def __str__(self) -> str:
        return (
            f"{self.players} players to {count(self.target, 'game point')}, "
            f"{duration(self.clock.move_seconds)} a move and "
            f"{duration(self.clock.reserve_ms / 1000)} in reserve"
        )


class Store:
    def __init__(self, folder: Path, create: bool = False) -> None:
        self.folder = folder
        self.database = Database(folder, create)
        self.registry = Registry(self.database)
        self.ledger = Ledger(self.database)

    @property
    def format(self) -> Format | None:
        if not (stored := self.database.setting("format")):
            return None
        players, target, clock = stored
        return Format(players, target, Clock(*clock))

    def keep_format(self, wanted: Format, clock_may_change: bool = False) -> None:
        """Results of different formats are never pooled."""
        stored, compared = self.format, 2 if clock_may_change else 3
        if stored and stored[:compared] != wanted[:compared] and self.ledger.count():
            raise ArenaError(
                f"the matches in {self.folder} are of {stored}, not of {wanted}. "
                "Use another folder for another format."
            )
        self.database.set("format", wanted)

    def note_ratings(self, at: float | None = None) -> None:
        versions = self.registry.versions()
        self.ledger.note_ratings(self.ledger.results(versions).standings(), versions, at)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

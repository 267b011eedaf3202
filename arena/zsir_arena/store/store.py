"""Everything that a tournament or a ladder keeps, in one SQLite file in its folder."""

from pathlib import Path
from typing import Any, Literal, Self, cast

from zsir_arena.common.clock import Clock
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.format import Format
from zsir_arena.common.system import join_command
from zsir_arena.scheduling.options import OptionValues, TournamentOptions, changes
from zsir_arena.store.accounts import Accounts
from zsir_arena.store.bots import Bots
from zsir_arena.store.database import Database
from zsir_arena.store.matches import Matches
from zsir_arena.store.uploads import Uploads

StoreKind = Literal["tournament", "ladder", "records"]
"""A store of records is a file's matches, loaded to be looked at."""


class Store:
    def __init__(self, folder: Path, create: bool = False, kind: StoreKind | None = None) -> None:
        """Given a `kind`, a new store becomes one, and a store of another kind is refused."""
        self.folder = folder
        self.database = Database(folder, create)
        self.bots = Bots(self.database)
        self.matches = Matches(self.database)
        self.accounts = Accounts(self.database)
        self.uploads = Uploads(self.database)
        if kind and kind != self.kind:
            self._become(kind)

    @property
    def kind(self) -> StoreKind | None:
        return cast(StoreKind | None, self.database.setting("kind"))

    def _become(self, kind: StoreKind) -> None:
        with self.database.writing():
            found = self.kind or kind
            self.database.set("kind", found)
        if found != kind:
            self.database.close()
            command = ["serve"] if found == "ladder" else ["tournament", "--dir"]
            raise ArenaError(
                f"{self.folder} holds a {found}, not a {kind}, and is left as it is. "
                f"To see it: {join_command('zsir', 'view', self.folder)}  "
                f"To play on: {join_command('zsir', *command, self.folder)}"
            )

    @property
    def format(self) -> Format | None:
        if not (stored := self.database.setting("format")):
            return None
        players, target, clock = stored
        return Format(players, target, Clock(*clock))

    def keep_format(self, wanted: Format, clock_may_change: bool = False) -> None:
        """Store the format. Refuse a change once matches are played, so that none are pooled."""
        stored = self.format
        allowed = stored._replace(clock=wanted.clock) if stored and clock_may_change else stored
        if stored and wanted != allowed and self.matches.count():
            raise ArenaError(
                f"the matches in {self.folder} are of {stored}, not of {wanted}. "
                "Use another folder for another format."
            )
        self.database.set("format", wanted)

    @property
    def options(self) -> dict[str, Any]:
        """The options of its last run are a tournament's, or the settings of a ladder."""
        return cast(dict[str, Any], self.database.setting("options") or {})

    @property
    def tournament_options(self) -> TournamentOptions:
        try:
            return TournamentOptions.from_saved(self.options)
        except ValueError:
            raise ArenaError(f"the options that {self.folder} remembers are damaged.") from None

    def keep_options(self, options: OptionValues) -> dict[str, tuple[object, object]]:
        """Store the options, and give the old and the new value of each one that has changed."""
        changed = changes(self.options, options)
        self.database.set("options", options)
        return {name: (old, new) for name, old, new in changed}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

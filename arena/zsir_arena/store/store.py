"""Everything that a tournament or a ladder keeps, in one SQLite file in its folder."""

from copy import copy
from pathlib import Path
from typing import Any, Literal, Self, cast

from zsir_arena.common.errors import ArenaError
from zsir_arena.common.format import Format
from zsir_arena.common.system import join_command
from zsir_arena.scheduling.options import OptionValues, TournamentOptions, changes
from zsir_arena.store.accounts import Accounts
from zsir_arena.store.actions import Actions
from zsir_arena.store.beside_itself import ScoresBesideItself
from zsir_arena.store.bots import Bots
from zsir_arena.store.calendar import Calendar
from zsir_arena.store.challenges import Challenges
from zsir_arena.store.database import Database
from zsir_arena.store.divisions import MAIN, Division, Divisions
from zsir_arena.store.links import Links
from zsir_arena.store.matches import Matches
from zsir_arena.store.messages import Messages
from zsir_arena.store.people import People
from zsir_arena.store.sessions import Sessions
from zsir_arena.store.tokens import Tokens
from zsir_arena.store.uploads import Uploads

StoreKind = Literal["tournament", "ladder", "records"]
"""A store of records is a file's matches, loaded to be looked at."""


class Store:
    """A store is seen through one division, whose `bots` and `matches` it gives."""

    def __init__(
        self, folder: Path, create: bool = False, kind: StoreKind | None = None, division: str = ""
    ) -> None:
        """Given a `kind`, a new store becomes one, and a store of another kind is refused.

        With no `division`, it shows the first that is open.
        """
        self.folder = folder
        self.database = Database(folder, create)
        self.divisions = Divisions(self.database)
        self.accounts = Accounts(self.database)
        self.people = People(self.database)
        self.tokens = Tokens(self.database)
        self.sessions = Sessions(self.database)
        self.links = Links(self.database)
        self.uploads = Uploads(self.database)
        self.challenges = Challenges(self.database)
        self.messages = Messages(self.database)
        self.actions = Actions(self.database)
        try:
            if kind and kind != self.kind:
                self._become(kind)
            self._show(self.divisions.find(division))
        except ArenaError:
            self.database.close()
            raise

    def _show(self, division: Division) -> None:
        self.division = division
        self.bots = Bots(self.database, division.id)
        self.matches = Matches(self.database, division.id)
        self.beside_itself = ScoresBesideItself(self.database, division.id)
        self.calendar = Calendar(self.database, division)

    def of(self, division: Division) -> Self:
        """Show another division, through the same connection."""
        other = copy(self)
        other._show(division)
        return other

    def before_its_final(self) -> Self:
        """Show the division that this one is the final of, or else this one."""
        return self.of(self.divisions.get(self.division.final_of or self.division.id))

    def other_divisions(self) -> list[str]:
        return [other.name for other in self.divisions.public() if other.id != self.division.id]

    @property
    def kind(self) -> StoreKind | None:
        return cast(StoreKind | None, self.database.setting("kind"))

    def _become(self, kind: StoreKind) -> None:
        with self.database.writing():
            found = self.kind or kind
            self.database.set("kind", found)
        if found != kind:
            command = ["serve"] if found == "ladder" else ["tournament", "--dir"]
            raise ArenaError(
                f"{self.folder} holds a {found}, not a {kind}, and is left as it is. "
                f"To see it: {join_command('zsir', 'view', self.folder)}  "
                f"To play on: {join_command('zsir', *command, self.folder)}"
            )

    @property
    def format(self) -> Format | None:
        return self.divisions.get(self.division.id).format

    def keep_format(self, wanted: Format, clock_may_change: bool = False) -> None:
        """Store the format. Refuse a change once matches are played, so that none are pooled."""
        stored = self.format
        allowed = stored._replace(clock=wanted.clock) if stored and clock_may_change else stored
        if stored and wanted != allowed and self.matches.count():
            if len(self.divisions.all()) > 1 or self.division.name != MAIN:
                raise ArenaError(
                    f"the matches of the division {self.division.name} are of {stored}, not of "
                    f"{wanted}. Add another division for another format."
                )
            raise ArenaError(
                f"the matches in {self.folder} are of {stored}, not of {wanted}. "
                "Use another folder for another format."
            )
        self.divisions.set_format(self.division.id, wanted)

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

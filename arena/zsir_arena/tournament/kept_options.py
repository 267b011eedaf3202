"""Settles a tournament's options, and says where they came from.

What the user gives comes first, then what the folder remembers, then what exported bots bring
with them, and last the defaults.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from zsir_arena.bots.spec import Spec
from zsir_arena.common.errors import UsageError
from zsir_arena.common.notices import say
from zsir_arena.scheduling.options import (
    OptionValues,
    TournamentOptions,
    as_typed,
    changes,
    flag,
)
from zsir_arena.store.database import STORE
from zsir_arena.store.store import Store
from zsir_arena.tournament.export_bots import exported_options

_LEAST_MARGIN, _MOST_MARGIN = 1, 1000


@dataclass(frozen=True)
class ChosenOptions:
    """These are the options that the user chose, now or in an earlier run in the folder."""

    folder: Path
    given: OptionValues
    recalled: OptionValues

    @classmethod
    def recall(cls, folder: Path, given: OptionValues, forget: Sequence[str]) -> Self:
        dropped = {*given, *map(_name_to_forget, forget)}
        kept: OptionValues = {}
        if (folder / STORE).exists():
            with Store(folder, kind="tournament") as store:
                if store.options:
                    kept = store.tournament_options.as_dict()
        if given.get("mixed") and "players" not in {*given, *kept}:
            given = {**given, "players": 4}
        recalled = {name: value for name, value in kept.items() if name not in dropped}
        return cls(folder, given, recalled)

    @property
    def options(self) -> TournamentOptions:
        return TournamentOptions(**self.recalled, **self.given)

    def settle(self, entering: Sequence[Spec]) -> TournamentOptions:
        """Give the options for a run that enters these bots."""
        self._check_final()
        enters_code = not all(spec.word for spec in entering)
        if enters_code and self.recalled.get("trusted"):
            raise UsageError(
                f"{self.folder} plays with no sandbox, so say whether these bots may: "
                "give --trusted, or --forget trusted to put all of them into the sandbox."
            )
        if unusual := changes(TournamentOptions().as_dict(), self.recalled):
            say(f"As before: {as_typed(unusual)}  (--forget OPTION drops one)")

        chosen = {*self.given, *self.recalled}
        exported = changes(self.options.as_dict(), exported_options(entering))
        taken = [change for change in exported if change.name not in chosen]
        overruled = [change for change in exported if change.name in chosen]
        if taken:
            say(f"As where these bots were exported from: {as_typed(taken)}")
        if overruled:
            say(f"This differs from where they were exported from, which had {as_typed(overruled)}")
        brought: OptionValues = {change.name: change.new for change in taken}
        options = replace(self.options, **brought)
        for name in "gauntlet", "all_versions":
            if options.mixed and getattr(options, name):
                raise UsageError(f"{flag(name)} does not go with --mixed, in which all take turns.")
        return options

    def _check_final(self) -> None:
        options = self.options
        if not _LEAST_MARGIN <= options.margin <= _MOST_MARGIN:
            raise UsageError(
                f"--margin is from {_LEAST_MARGIN} to {_MOST_MARGIN:,} Elo, "
                f"not {options.margin:g}. With none, a final between equal bots would never end."
            )
        if not options.top:
            if "margin" in self.given:
                raise UsageError("--margin needs --top, as only a final has shared places.")
            return
        clashes = {
            "matches": ("matches" in self.given, "plays as many matches as its places need"),
            "gauntlet": (options.gauntlet, "chooses for itself who plays whom"),
            "all_versions": (options.all_versions, "has only each bot's current version"),
        }
        for name, (is_set, why) in clashes.items():
            if is_set:
                kept = [flag(o).removeprefix("--") for o in ("top", name) if o not in self.given]
                advice = f" The folder remembers one: --forget {kept[0]} drops it." if kept else ""
                raise UsageError(f"{flag(name)} does not go with --top: a final {why}.{advice}")


def remember(store: Store, options: TournamentOptions) -> None:
    if options.base_env:  # the next run may start in another folder
        options = replace(options, base_env=os.path.abspath(options.base_env))
    for name, (old, new) in store.keep_options(options.as_dict()).items():
        say(f"From now on {flag(name)} is {_in_words(new)}. It was {_in_words(old)}.")


def _name_to_forget(typed: str) -> str:
    names = {flag(name).removeprefix("--"): name for name in TournamentOptions.names()}
    word = typed.lower().lstrip("-").removeprefix("no-")
    if word not in names:
        raise UsageError(f"--forget takes one of {', '.join(names)}, not {word!r}.")
    return names[word]


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return str(value or "not set")

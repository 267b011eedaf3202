"""Ranks a store's versions at one moment. The terminal, JSON, CSV and pages only format this."""

from collections import defaultdict
from typing import Any

from zsir_arena.common.identity import Entrant
from zsir_arena.common.labels import public_labels, telling_labels
from zsir_arena.stats.standings import Standing
from zsir_arena.store.matches import results_of
from zsir_arena.store.store import Store

PROVISIONAL_MATCHES = 100
"""A rating from fewer matches is marked as provisional. At this many it is good to ±70 Elo."""


class Standings:
    def __init__(self, store: Store, telling: bool = False) -> None:
        """The labels are fit for the public, unless `telling` lets them show parameters."""
        with store.database.reading():
            self.format, of_a_file = store.format, store.kind == "records"
            self.stored, self.last = store.matches.count(), store.matches.last()
            self._read, wins = store.bots.versions(), store.matches.wins()
            played, self.void = store.matches.versions_played(), store.matches.void_count()
        # A file does not say which versions are current, so it ranks them all, as `rate` does.
        entrants = [e._replace(current=True) for e in self._read] if of_a_file else self._read
        self.entrants = {entrant.id: entrant for entrant in entrants}
        self.families: defaultdict[int, list[Entrant]] = defaultdict(list)
        """This has each bot's versions, in the order of entry."""
        for entrant in entrants:
            self.families[entrant.bot].append(entrant)
        self.results = results = results_of(wins, entrants)
        self.matches = results.matches
        """This many of the `stored` matches count toward the ratings."""

        self.labels = telling_labels(entrants) if telling else public_labels(entrants)
        for family in self.families.values():
            shown = [e for e in family if e.latest or e.id in played] or family[-1:]
            if len(shown) == 1:  # its name alone is then enough
                self.labels[shown[0]] = shown[0].name
        self.rated = results.standings(self.labels)
        """The rows go group by group: current versions by rank, and then older ones."""
        self.unrated = [
            entrant
            for family in self.families.values()
            for entrant in [entrant for entrant in family if entrant.latest] or family[-1:]
            if entrant not in self.rated
        ]
        """These have no rating yet: current versions, and the last try of a bot with none."""

    def twins(self, entrant: Entrant) -> list[Entrant]:
        """Return the bot's other versions that differ from this one only in their parameters."""
        return [e for e in self.families[entrant.bot] if e.hash == entrant.hash and e != entrant]

    def describe(self, entrant: Entrant) -> dict[str, Any]:
        """Return a version's row as JSON data, with nothing private in it."""
        described = {"name": self.labels[entrant], "version": entrant.hash}
        described |= {"kind": entrant.kind, "status": entrant.status}
        return described | (self.rated[entrant]._asdict() if entrant in self.rated else {})

    def of_version(self, number: int) -> Standing | None:
        entrant = self.entrants.get(number)
        return self.rated.get(entrant) if entrant else None

    @property
    def groups(self) -> int:
        """This counts the groups of ranked bots. Different groups never met, even indirectly."""
        return len({standing.group for standing in self.rated.values() if standing.rank})

    def as_dict(self) -> dict[str, Any]:
        return {
            "matches": self.matches,
            "uncounted": self.stored - self.matches,
            "ratings": list(map(self.describe, self.rated)),
            "unrated": list(map(self.describe, self.unrated)),
        }

    def is_current(self, store: Store) -> bool:
        counts = store.matches.count(), store.matches.void_count()
        return (self.stored, self.void) == counts and self._read == store.bots.versions()

"""A store's standings at one moment. The terminal, JSON, CSV and pages only format this."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from zsir.score import Score
from zsir_arena.ladder.ledger import results_of
from zsir_arena.ladder.registry import Entered
from zsir_arena.ladder.store import Store
from zsir_arena.stats.standings import Standing, public_labels, telling_labels


class Row(NamedTuple):
    entered: Entered
    label: str
    standing: Standing | None
    """None if it has no match that counts."""
    has_twin: bool
    """Whether another version differs from it only in parameters."""

    def as_dict(self) -> dict[str, Any]:
        """Nothing in it is private."""
        entered = self.entered
        described = {"name": self.label, "version": entered.hash}
        described |= {"kind": entered.kind, "status": entered.status}
        return described | (self.standing.as_dict() if self.standing else {})


class Standings:
    def __init__(self, store: Store, telling: bool = False) -> None:
        """Labels are public, unless they are to be `telling`, with parameters in them."""
        with store.database.reading():
            self.format, of_a_file = store.format, store.kind == "records"
            self.stored = store.ledger.count()
            self._entered, wins = store.registry.versions(), store.ledger.wins()
        # A file does not say which versions are current, so it ranks them all, as `rate` does.
        entered = [e._replace(current=True) for e in self._entered] if of_a_file else self._entered
        self._results = results_of(wins, entered)
        self.matches = sum(self._results.wins.values())
        """Those that count. The rest of the `stored` do not."""

        named = (telling_labels if telling else public_labels)(e.version for e in entered)
        played = {version for row in wins for version in row[:2]}
        siblings = Counter(e.bot for e in entered if e.id in played or e.latest)
        named |= {e.version: e.name for e in entered if e.latest and siblings[e.bot] == 1}
        named |= {e.version: e.name for e in entered if not siblings[e.bot]}
        standings = self._results.standings(named, {e.version for e in entered if not e.latest})

        by_version = {standing.version: standing for standing in standings}
        twins = Counter((e.bot, e.hash) for e in entered)
        rows = {
            e.version: Row(e, named[e.version], by_version.get(e.version), twins[e.bot, e.hash] > 1)
            for e in entered
        }
        self.rows = {row.entered.id: row for row in rows.values()}
        """Every version, in the order of entry."""
        self.families: defaultdict[int, list[Row]] = defaultdict(list)
        for row in rows.values():
            self.families[row.entered.bot].append(row)
        self.rated = [rows[standing.version] for standing in standings]
        """Group by group: current versions by rank, and then older ones."""
        self.unrated = [
            row
            for family in self.families.values()
            for row in [row for row in family if row.entered.latest] or family[-1:]
            if not row.standing
        ]
        """Current versions, and the last attempt of a bot that has none."""

    @property
    def groups(self) -> int:
        """Of ranked bots. Those of different groups never met, however indirectly."""
        return len({s.group for row in self.rated if (s := row.standing) and s.rank})

    def as_dict(self) -> dict[str, Any]:
        return {
            "matches": self.matches,
            "uncounted": self.stored - self.matches,
            "ratings": [row.as_dict() for row in self.rated],
            "unrated": [row.as_dict() for row in self.unrated],
        }

    def between(self, one: Row, other: Row) -> Score:
        return self._results.between(one.entered.version, other.entered.version)

    def is_current(self, store: Store) -> bool:
        return self.stored == store.ledger.count() and self._entered == store.registry.versions()

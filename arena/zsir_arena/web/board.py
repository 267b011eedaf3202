"""The standings at one moment. Every page is drawn from the latest, so none waits for a fit."""

from collections import defaultdict

from zsir.score import Score
from zsir_arena.ladder.registry import Entered
from zsir_arena.ladder.store import Store
from zsir_arena.stats.standings import labels


class Board:
    def __init__(self, store: Store, private: bool) -> None:
        self.matches = store.ledger.count()
        self.format = store.format
        self.entered = store.registry.versions()
        self.versions = {entered.id: entered for entered in self.entered}
        results = store.ledger.results(self.entered)
        ids = {entered.version: entered.id for entered in self.entered}
        standings = results.standings(private_params=not private)
        self.standings = {ids[standing.version]: standing for standing in standings}
        """Best first."""
        self._wins = {(ids[one], ids[other]): wins for (one, other), wins in results.wins.items()}
        self.waiting = [e for e in self.entered if e.current and e.id not in self.standings]
        self.waiting = [entered for entered in self.waiting if entered.state == "active"]
        self.families: defaultdict[int, list[Entered]] = defaultdict(list)
        for entered in self.entered:
            self.families[entered.bot].append(entered)
        named = labels(ids, private_params=not private)
        self.labels = {e.id: e.name if e.current else named[e.version] for e in self.entered}
        self.labels |= {number: standing.label for number, standing in self.standings.items()}

    def is_current(self, store: Store) -> bool:
        return self.matches == store.ledger.count() and self.entered == store.registry.versions()

    def between(self, one: int, other: int) -> Score:
        return Score(self._wins.get((one, other), 0), self._wins.get((other, one), 0))

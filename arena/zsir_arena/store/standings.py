"""Ranks a store's versions at one moment. The terminal, JSON, CSV and pages only format this."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from zsir.score import Score
from zsir_arena.common.identity import Entrant
from zsir_arena.common.labels import public_labels, telling_labels
from zsir_arena.stats.duel import Duel
from zsir_arena.stats.final_ranks import Ranks, final_ranks
from zsir_arena.stats.final_result import judge
from zsir_arena.stats.head_to_head import Pair
from zsir_arena.stats.places import Verdict
from zsir_arena.stats.standings import Standing
from zsir_arena.store.final_json import FinalJson, final_as_json
from zsir_arena.store.final_rules import evidence_of, rules_of
from zsir_arena.store.store import Store
from zsir_arena.store.wins import results_of

PROVISIONAL_MATCHES = 100
"""A rating from fewer matches is marked as provisional. At this many it is good to ±70 Elo."""


class Standings:
    def __init__(self, store: Store, telling: bool = False) -> None:
        """The labels are fit for the public, unless `telling` lets them show parameters."""
        with store.database.reading():
            self.format, of_a_file = store.format, store.kind == "records"
            self.stored, self.last = store.matches.count(), store.matches.last()
            self._read, wins = store.bots.versions(), store.matches.wins.rows()
            played, self.void = store.matches.versions_played(), store.matches.void_count()
            self._rules = rules = rules_of(store)
            evidence = evidence_of(store, rules, also=["held"]) if rules else None
        self._own_duels = _by_version(evidence.duels) if evidence and evidence.mixed else None
        # A file does not say which versions are current, so it ranks them all, as `rate` does.
        entrants = [e._replace(current=True) for e in self._read] if of_a_file else self._read
        self.entrants = {entrant.id: entrant for entrant in entrants}
        self.excluded = tuple(entrant.id for entrant in entrants if entrant.excluded)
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
        self.final = judge(evidence) if evidence else None
        """A final's result decides the ranks, and the order of `rated`."""
        if rules:
            self._follow_the_final()
        self.unrated = [
            entrant
            for family in self.families.values()
            for entrant in [entrant for entrant in family if entrant.latest] or family[-1:]
            if entrant not in self.rated
        ]
        """These have no rating yet: current versions, and the last try of a bot with none."""

    def _follow_the_final(self) -> None:
        ranks = self.ranks(lambda entrant: entrant.latest)
        rows = {}
        for entrant in [*ranks, *(e for e in self.rated if e not in ranks)]:
            if entrant in self.rated:
                rank, interval = ranks.get(entrant, (None, None))
                rows[entrant] = self.rated[entrant]._replace(rank=rank, rank_interval=interval)
        self.rated = rows

    def ranks(self, is_ranked: Callable[[Entrant], bool]) -> Ranks:
        """Rank only some versions, each with the range that its rank could be in."""
        if not self.final or not self._rules:
            return self.results.ranks(is_ranked)
        references = self._rules.references
        chosen = {id: e for id, e in self.entrants.items() if is_ranked(e) and id not in references}
        return final_ranks(self.final, chosen, self.results.ranks(lambda e: e.id in chosen))

    def scores(self, entrant: Entrant) -> dict[Entrant, Score]:
        """Give a version's results against each opponent, as far as they are fit for marks.

        In a mixed final only their own duel counts, since the best fill seats at other duels.
        """
        if self._own_duels is None:
            return self.results.scores(entrant)
        own = self._own_duels.get(entrant.id, {})
        return {self.entrants[other]: score for other, score in own.items()}

    def has_finished_the_final(self, entrant: Entrant) -> bool:
        """Say whether a version has played all that the final asks of it."""
        final, rules = self.final, self._rules
        if not final or not rules or entrant.status != "active":
            return False
        open_places = [p.bot for p in final.places if p.verdict == Verdict.UNSETTLED]
        if entrant.id in open_places or entrant.id in final.challengers:
            return False
        met = {e.id: score.matches for e, score in self.scores(entrant).items()}
        references = [id for id in rules.references if self.entrants[id].status == "active"]
        return entrant.id in rules.references or (
            entrant.id in rules.field
            and all(met.get(id, 0) >= rules.reference_matches for id in references)
        )

    def describe_final(self) -> FinalJson | None:
        if not self.final:
            return None
        return final_as_json(self.final, {e.id: label for e, label in self.labels.items()})

    def twins(self, entrant: Entrant) -> list[Entrant]:
        """Return the bot's other versions that differ from this one only in their parameters."""
        return [e for e in self.families[entrant.bot] if e.hash == entrant.hash and e != entrant]

    def describe(self, entrant: Entrant) -> dict[str, Any]:
        """Return a version's row as JSON data, with nothing private in it."""
        described: dict[str, Any] = {"name": self.labels[entrant], "version": entrant.hash}
        described |= {"kind": entrant.kind, "status": entrant.status}
        if entrant in self.results.not_told_apart:
            return described | {"not_told_apart": True}
        return described | (self.rated[entrant]._asdict() if entrant in self.rated else {})

    def of_version(self, number: int) -> Standing | None:
        entrant = self.entrants.get(number)
        return self.rated.get(entrant) if entrant else None

    @property
    def groups(self) -> int:
        """This counts the groups of ranked bots. Different groups never met, even indirectly."""
        return len({standing.group for standing in self.rated.values() if standing.rank})

    def as_dict(self) -> dict[str, Any]:
        final = {"final": self.describe_final()} if self.final else {}
        return {
            "matches": self.matches,
            "uncounted": self.stored - self.matches,
            "ratings": list(map(self.describe, self.rated)),
            "unrated": list(map(self.describe, self.unrated)),
            **final,
        }

    def is_current(self, store: Store) -> bool:
        counts = store.matches.count(), store.matches.void_count()
        is_same = (self.stored, self.void) == counts and self._rules == rules_of(store)
        return is_same and self._read == store.bots.versions()


def _by_version(duels: Mapping[Pair, Duel]) -> dict[int, dict[int, Score]]:
    """Give each version's score against each that it has met in a duel, by their ids."""
    scores = defaultdict[int, dict[int, Score]](dict)
    for (first, second), duel in duels.items():
        if duel.matches:
            lost = duel.matches - duel.wins
            scores[first][second] = Score(duel.wins, lost)
            scores[second][first] = Score(lost, duel.wins)
    return scores

"""Plays a final: round after round, each planned from the store, until the places are settled."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from random import sample
from typing import NamedTuple

import trio

from zsir_arena.common.format import Format
from zsir_arena.common.identity import Entrant
from zsir_arena.referee.match import Result
from zsir_arena.stats.accounts import account_of
from zsir_arena.stats.duel import Duel
from zsir_arena.stats.head_to_head import Evidence, Pair, ordered
from zsir_arena.stats.rounds import Round, next_round
from zsir_arena.store.final_rules import FinalRules, evidence_of, keep_rules
from zsir_arena.store.store import Store
from zsir_arena.tournament.closed_contest import ClosedContest
from zsir_arena.tournament.contest import ONE_ORDER, SAME_PARTNERS, Pairing
from zsir_arena.tournament.mixed_tables import TOO_FEW
from zsir_arena.workers.jobs import Compute, Play
from zsir_arena.workers.pool import Pool, WorkerLost
from zsir_arena.workers.with_luck import WithLuck

_LEAST_AT_A_TABLE = 48  # a pair with fewer left is not worth starting at a second table
_MOST_AT_A_TABLE = 1000
_SECONDS_AT_A_TABLE = 60.0  # so that slow pairs take turns
_EARLY_REFERENCE_MATCHES = 100  # so that a final that is cut short has some; the rest come last


class References(NamedTuple):
    """Each entrant plays each of these bots this often. They take no place and decide nothing."""

    bots: Sequence[Entrant] = ()
    matches: int = 0


_NO_REFERENCES = References()


def rules_for(
    field: Sequence[Entrant], top: int, margin: float, references: References = _NO_REFERENCES
) -> FinalRules:
    apart = [bot.id for bot in references.bots]
    ids = [entrant.id for entrant in field if entrant.id not in apart]
    return FinalRules(top, margin, ids, apart, references.matches)


class FinalRounds(ClosedContest):
    """All that it knows is in the store, so it can be cancelled or killed at any moment."""

    def __init__(
        self,
        store: Store,
        pool: Pool,
        computing: Pool | None,
        field: Sequence[Entrant],
        format: Format,
        top: int,
        margin: float,
        batches: bool,
        say: Callable[[str], None],
        references: References = _NO_REFERENCES,
    ) -> None:
        """Rounds are planned in the `computing` pool, or else on a thread of this process."""
        super().__init__(store, pool, say)
        self._computing = computing
        self._format = format
        self._batches = batches
        self._rules = rules_for(field, top, margin, references)
        self._entrants = {entrant.id: entrant for entrant in (*field, *references.bots)}
        self._built: set[int] = set()
        self._played = Counter[Pair]()
        self._left: dict[Pair, int] = {}
        self._just_ended: list[Pair] = []
        self._accounts: Mapping[int, str] = {}
        self._partners: list[int] = []  # for a mixed duel, the best first
        self.still_in = len(self._rules.field)
        """This many bots are in the present round."""

    async def play_out(self, only_references: bool = False) -> bool:
        """Say whether the final is over. It is not while a fault of the arena's holds up a bot."""
        await trio.to_thread.run_sync(keep_rules, self._store, self._rules)
        async with self.results.writing():
            await self._build_all(await self._worth_another_try())
            while matches := await self._plan(only_references):
                await self._build_all({bot for pair in matches for bot in pair})
                self._left = {p: n for p, n in matches.items() if self._out.isdisjoint(p)}
                await self.run()
                await self.results.flush()
        versions = await trio.to_thread.run_sync(self._store.bots.versions)
        return not any(v.status == "held" and v.id in self._entrants for v in versions)

    async def _worth_another_try(self) -> set[int]:
        """Give the bots that are held or have failed, but for failures that are out anyway."""
        versions = await trio.to_thread.run_sync(self._store.bots.versions)
        own = [version for version in versions if version.id in self._entrants]
        self._entrants |= {version.id: version for version in own}
        failed = {version.id for version in own if version.status == "failed"}
        if failed:
            round = await self._next_round(await self._evidence("failed", "held"))
            failed &= {*round.still_in, *self._rules.references}
        again = failed | {version.id for version in own if version.status == "held"}
        self._out |= {v.id for v in own if v.status != "active" and v.id not in again}
        return again

    async def _build_all(self, bots: set[int]) -> None:
        async with trio.open_nursery() as nursery:
            for bot in sorted(bots - self._built):
                nursery.start_soon(self._build, self._entrants[bot])
        self._built |= bots

    async def _evidence(self, *also: str) -> Evidence:
        return await trio.to_thread.run_sync(evidence_of, self._store, self._rules, also)

    async def _next_round(self, evidence: Evidence) -> Round:
        while self._computing:
            try:
                return await self._computing.run(Compute(partial(next_round, evidence)))
            except WorkerLost as lost:
                await self.worker_lost(lost)
        return await trio.to_thread.run_sync(next_round, evidence, abandon_on_cancel=True)

    async def _plan(self, only_references: bool) -> dict[Pair, int]:
        evidence = await self._evidence()
        self._out -= {*evidence.bots}  # one may have been let back in
        self._played = Counter({pair: duel.matches for pair, duel in evidence.duels.items()})
        round = await self._next_round(evidence)
        self.still_in = len(round.still_in)
        self._accounts = evidence.accounts
        self._partners = list(dict.fromkeys([*round.still_in, *round.by_rating]))
        self._partners += self._rules.references
        matches = {} if only_references else self._possible(round.matches)
        if matches and round.is_opening:
            return matches
        return matches | self._possible(self._against_references(evidence, is_last=not matches))

    def _possible(self, matches: dict[Pair, int]) -> dict[Pair, int]:
        possible = {pair: number for pair, number in matches.items() if self._table_for(pair)}
        if len(possible) < len(matches):
            self._say(TOO_FEW)
        return possible

    def _table_for(self, pair: Pair) -> tuple[Entrant, ...] | None:
        """Give a duel's bots, and for mixed sides two partners from among the best.

        A bot that is out fills a seat only if too few are left, as it could be an accomplice.
        """
        table, prizes = list(pair), self._rules.top + 2
        best = sample(self._partners[:prizes], len(self._partners[:prizes]))
        for bot in chain(best, islice(self._partners, prizes, None)):
            if len(table) == self._format.bots:
                break
            accounts = {account_of(seated, self._accounts) for seated in table}
            if account_of(bot, self._accounts) not in accounts and bot not in self._out:
                table.append(bot)
        is_full = len(table) == self._format.bots
        return tuple(self._entrants[bot] for bot in table) if is_full else None

    def _against_references(self, evidence: Evidence, is_last: bool) -> dict[Pair, int]:
        goal = self._rules.reference_matches
        if not is_last:
            goal = min(goal, _EARLY_REFERENCE_MATCHES)
        references = [bot for bot in self._rules.references if bot not in self._out]
        pairs = [ordered(bot, reference) for reference in references for bot in evidence.bots]
        left = {pair: goal - evidence.duels.get(pair, Duel()).matches for pair in pairs}
        return {pair: matches for pair, matches in left.items() if matches > 0}

    def is_over(self) -> bool:
        """Say whether the round is."""
        return not self._left

    def take_out(self, entrant: Entrant) -> None:
        super().take_out(entrant)
        self._left = {pair: left for pair, left in self._left.items() if entrant.id not in pair}

    def next_to_play(self) -> Pairing | None:
        if len(self.playing) >= self._pool.size:
            return None
        running = self._just_ended.pop() if self._just_ended else ()
        while pair := self._next_pair(running):
            entrants = self._table_for(pair)
            if not entrants:
                del self._left[pair]
            elif self._may_play(entrants):
                matches, played = self._matches_at_a_table(pair), self._played[pair]
                orders = SAME_PARTNERS if self._format.mixed else ONE_ORDER
                matches += -matches % len(orders)
                self._note_given_out(pair, matches)
                return Pairing(entrants, self.results.numbers(matches, played), orders)
        return None

    def _next_pair(self, running: Sequence[int]) -> Pair | None:
        """A pair with a bot that is still `running` goes first, since a start is dear."""
        first = None
        for pair in self._left:
            is_near = pair[0] in running or pair[1] in running
            if (is_near or not first) and all(self.is_rested(self._entrants[b]) for b in pair):
                if is_near:
                    return pair
                first = pair
        return first

    def _matches_at_a_table(self, pair: Pair) -> int:
        """A round of a few long duels is spread over all the tables."""
        fair_share = 4 * math.ceil(sum(self._left.values()) / self._pool.size / 4)
        most = min(_MOST_AT_A_TABLE, max(_LEAST_AT_A_TABLE, fair_share))
        left = self._left[pair]
        return left if left < most + _LEAST_AT_A_TABLE else most

    def _note_given_out(self, pair: Pair, matches: int) -> None:
        self._played[pair] += matches
        left = self._left.pop(pair, 0) - matches
        if left > 0 and self._out.isdisjoint(pair):
            self._left[pair] = left

    async def play_matches(self, pairing: Pairing) -> None:
        def take(reported: tuple[Result, float]) -> None:
            self.take_with_luck(pairing, *reported)

        seconds = _SECONDS_AT_A_TABLE / len(pairing.orders)
        for numbers in pairing.parts():
            job = Play(pairing.lineup, numbers, self._format, self._batches, seconds)
            await self.play_in_pool(pairing, WithLuck(job), take)
        self._workers_lost = 0

    def ended(self, pairing: Pairing) -> None:
        pair = pairing.entrants[0].id, pairing.entrants[1].id
        self._just_ended.append(pair)
        self._note_given_out(pair, pairing.played - len(pairing.numbers))
        super().ended(pairing)

"""Plays a tuning's trials on a pool, and then tests the best setting against the defaults."""

from collections import Counter, deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from textwrap import indent
from typing import Any, NamedTuple

from zsir.dealing import Seed
from zsir_arena.common.errors import BotError, SourceChanged
from zsir_arena.common.identity import Entrant, canonical
from zsir_arena.common.notices import say
from zsir_arena.common.progress import Progress, showing_progress
from zsir_arena.launch.program import Program
from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.scheduling.scheduler import Scheduler
from zsir_arena.stats.forfeits import ForfeitsInARow
from zsir_arena.stats.pool import Pair, WholeRounds
from zsir_arena.tuning.state import Tuning
from zsir_arena.tuning.trial import (
    Outcome,
    Trouble,
    job_for,
    outcome_of,
    partners_trouble,
    seating,
    void_pairs,
)
from zsir_arena.workers.jobs import Play, Played
from zsir_arena.workers.pool import Pool, WorkerLost

Bot = Program | Entrant
_Step = Callable[[], Awaitable[None]]
"""A step plays one trial, or one part of the last test."""
_Values = Mapping[str, float]
_FIRST, _SECOND = "the first", "the second"
_OPPONENT = "the opponent"
_PARTNER = "the partner"
_FAILURES_TOLD = 3
_TRIES = 3
_LEAST_ROUNDS = 10  # however many tables there are, or no trial would learn from another


class _Compared(NamedTuple):
    scores: list[tuple[float, float]]
    """This has both settings' scores in each pair that counts, in whole rounds."""
    void_pairs: Counter[str]
    forfeits: Counter[str]
    """These two go by an opponent's name."""


class Tuner(Scheduler[_Step]):
    def __init__(
        self,
        tuning: Tuning,
        folder: Path,
        pool: Pool,
        bot: Bot,
        against: Sequence[Bot],
        partner: Bot | None = None,
    ) -> None:
        super().__init__()
        self._tuning = tuning
        self._folder = folder
        self._pool = pool
        self._bot = bot
        self._against = [_with(its, f"{_OPPONENT} {at + 1}", {}) for at, its in enumerate(against)]
        self._partner = partner and _with(partner, _PARTNER, {})
        self._search = tuning.search()
        self._settings = MatchSettings.of(tuning.format, seed=Seed(tuning.seed), paired=True)
        self._trials, self._test_parts = tuning.trials, tuning.test_parts
        tried = {trial for trial, _ in tuning.leads}
        self._untried = deque(n for n in range(len(self._trials)) if n not in tried)
        self._untested = deque(n for n in range(len(self._test_parts)) if n not in tuning.tested)
        self._told = 0
        self._told_of = set[int]()  # the opponents that have forfeited
        self._in_a_row = [ForfeitsInARow() for _ in against]
        self._earlier = self._matches_played()

    async def prove(self) -> None:
        """Raise unless the bots can play as they are, since no setting could then be blamed."""
        end, first = self._test_parts[-1].stop, _with(self._bot, _FIRST, {})
        unused = self._tuning.pairs_against(0, range(end, end + 1))
        for other in self._against or [_with(self._bot, _SECOND, {})]:
            if trouble := (await self._play(first, other, unused)).trouble:
                name = self._known_as(_label((first, other)[trouble.side]))
                raise BotError(name, trouble.reason, trouble.output)

    async def run(self) -> None:
        async with showing_progress(self._progress):
            await super().run()

    def is_over(self) -> bool:
        return not self._untried and not self._untested

    def next_to_play(self) -> _Step | None:
        if len(self.playing) >= self._pool.size:
            return None
        most_trials_at_once = max(1, len(self._trials) // _LEAST_ROUNDS)
        if self._untried and len(self.playing) < most_trials_at_once:
            return partial(self._try, self._untried.popleft())
        if self._untested and len(self._tuning.leads) == len(self._trials):
            return partial(self._test, self._untested.popleft())
        return None

    async def play(self, step: _Step) -> None:
        await step()
        self._tuning.save(self._folder)

    async def _try(self, trial: int) -> None:
        tuning = self._tuning
        one, other = map(tuning.values_at, self._search.settings(trial))
        scores = (await self._compare(one, other, self._trials[trial])).scores
        lead = fmean(first - second for first, second in scores) if scores else 0.0
        self._search.learn(trial, lead)
        tuning.leads.append((trial, lead))

    async def _test(self, part: int) -> None:
        tuning = self._tuning
        best = tuning.values_at(self._search.spsa.best)
        compared = await self._compare(best, {}, self._test_parts[part])
        tuning.tested[part] = compared.scores
        tuning.void_pairs = dict(compared.void_pairs + Counter(tuning.void_pairs))
        tuning.opponents_forfeits = dict(compared.forfeits + Counter(tuning.opponents_forfeits))

    async def _compare(self, one: _Values, other: _Values, rounds: range) -> _Compared:
        """Play two settings against each other, or on like deals against each opponent."""
        compared = _Compared([], Counter(), Counter())
        if not self._against:
            first, second = _with(self._bot, _FIRST, one), _with(self._bot, _SECOND, other)
            outcome = await self._play(first, second, rounds)
            if trouble := outcome.trouble:
                self._note_trouble(trouble, (one, other)[trouble.side])
            compared.scores.extend((score, 1 - score) for score in outcome.scores)
            return compared
        whole = WholeRounds(len(self._against))
        for at, opponent in enumerate(self._tuning.against):
            pairs = self._tuning.pairs_against(at, rounds)
            firsts = await self._play_against(at, _FIRST, one, pairs, compared.forfeits)
            seconds = await self._play_against(at, _SECOND, other, pairs, compared.forfeits)
            for score, others in zip(firsts, seconds, strict=True):
                if score is None or others is None:
                    compared.void_pairs[opponent.name] += 1
                else:
                    compared.scores.extend(pair[:2] for pair in whole.add(at, Pair(score, others)))
        return compared

    async def _play_against(
        self, opponent: int, name: str, values: _Values, pairs: range, forfeits: Counter[str]
    ) -> list[float | None]:
        """Give a setting's score in each pair, or None if it is void. Count the `forfeits`."""
        results, has_partner = list[Result](), self._partner is not None
        bot = _with(self._bot, name, values)
        outcome = await self._play(bot, self._against[opponent], pairs, results)
        its_name, records = self._tuning.against[opponent].name, [r.record for r in results]
        for result in results:
            seats, fault = seating(result.record, has_partner), result.record["fault"]
            self._in_a_row[opponent].add(result.record, seats)
            if fault and seats[fault["seat"]] == 1:
                forfeits[its_name] += 1
                self._note_opponents_forfeit(opponent, fault["reason"], result.detail)
        if outcome.trouble and outcome.trouble.side == 0:
            self._note_trouble(outcome.trouble, values)
        void = void_pairs(records, pairs, has_partner)
        return [None if at in void else score for at, score in enumerate(outcome.scores)]

    def _note_opponents_forfeit(self, opponent: int, reason: str, output: str) -> None:
        name = f"{_OPPONENT} {self._tuning.against[opponent].name}"
        in_a_row = self._in_a_row[opponent]
        if in_a_row.are_too_many(1):
            trouble = f"forfeited {in_a_row.of(1)} matches in a row; in the last, {reason}"
            raise BotError(name, trouble, output)
        if opponent not in self._told_of:
            self._told_of.add(opponent)
            say(f"A match was forfeited by {name}: {reason}. Such a pair counts for no setting.")

    async def _play(
        self, first: Bot, second: Bot, pairs: range, results: list[Result] | None = None
    ) -> Outcome:
        """`results` is filled with those of the matches, if it is given."""
        job = job_for(first, second, self._partner, self._settings, pairs, results is not None)
        try:
            played = await self._run_job(job, [] if results is None else results)
        except SourceChanged as changed:
            raise SourceChanged(self._known_as(changed.name), changed.file) from None
        if self._tuning.partner:
            self._check_partner(f"{_PARTNER} {self._tuning.partner.name}", played)
        if failed := played.failed:
            is_an_opponent = bool(self._against) and failed.side == 1
            if is_an_opponent or not played.was_built:  # no setting is to blame for that
                name = self._known_as(_label((first, second)[failed.side]))
                raise BotError(name, failed.error.trouble, failed.error.output)
        return outcome_of(played, pairs)

    def _check_partner(self, name: str, played: Played) -> None:
        """Count the partner's forfeits, and raise if it cannot play. No setting is to blame."""
        if trouble := partners_trouble(played):
            raise BotError(name, trouble.reason, trouble.output)
        if played.partner_forfeits and not self._tuning.partner_forfeits:
            say(f"A match was forfeited by {name}: {played.partner_forfeits[0]}.")
        self._tuning.partner_forfeits += len(played.partner_forfeits)

    async def _run_job(self, job: Play, results: list[Result]) -> Played:
        for _ in range(_TRIES - 1):
            try:
                return await self._pool.run(job, results.append)
            except WorkerLost as lost:
                say(f"A trial is played again, as {lost}")
                results.clear()
        return await self._pool.run(job, results.append)

    def _known_as(self, label: str) -> str:
        """Give the name by which the user knows the bot that has this label of ours."""
        tuning = self._tuning
        others = dict(zip(map(_label, self._against), tuning.against, strict=True))
        if tuning.partner:
            others[_PARTNER] = tuning.partner
        return others.get(label, tuning.bot).name

    def _note_trouble(self, trouble: Trouble, values: _Values) -> None:
        """Note that the tuned bot failed with these parameters."""
        tuning = self._tuning
        tuning.failures.append({"params": dict(values), "reason": trouble.reason})
        self._told += 1
        if self._told <= _FAILURES_TOLD:
            name = ",".join([tuning.bot.name, *(f"{k}={v}" for k, v in values.items())])
            say(f"{name} {trouble.reason}. That counts as a loss, and the tuning goes on.")
            if self._told == 1 and trouble.output:
                say(indent(trouble.output.rstrip(), "    "))

    def _matches_played(self) -> int:
        tuning = self._tuning
        tried = sum(len(self._trials[trial]) for trial, _ in tuning.leads)
        tested = sum(len(self._test_parts[part]) for part in tuning.tested)
        return (tried + tested) * tuning.matches_a_round

    def _progress(self) -> Progress:
        tuning = self._tuning
        values = " ".join(f"{k}={v}" for k, v in tuning.values_at(self._search.spsa.best).items())
        stage = "Testing" if len(tuning.leads) == len(self._trials) else "So far"
        done, total = self._matches_played(), self._test_parts[-1].stop * tuning.matches_a_round
        return Progress(done - self._earlier, total - self._earlier, f"{stage}: {values:.200}")


def _label(bot: Bot) -> str:
    return bot.entrant.name if isinstance(bot, Program) else bot.name


def _with(bot: Bot, name: str, values: Mapping[str, Any]) -> Bot:
    entrant = bot.entrant if isinstance(bot, Program) else bot
    entrant = entrant._replace(name=name, params=canonical(entrant.values | dict(values)))
    if isinstance(bot, Entrant):
        return entrant
    return replace(bot, entrant=entrant, params=bot.params | dict(values))

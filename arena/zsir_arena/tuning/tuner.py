"""Plays a tuning's trials on a pool, and then tests the best setting against the defaults."""

from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from textwrap import indent
from typing import Any

from zsir.dealing import Seed
from zsir_arena.common.errors import BotError, SourceChanged
from zsir_arena.common.identity import Entrant, canonical
from zsir_arena.common.notices import say
from zsir_arena.common.progress import Progress, showing_progress
from zsir_arena.launch.program import Program
from zsir_arena.referee.match import MatchSettings
from zsir_arena.scheduling.scheduler import Scheduler
from zsir_arena.tuning.state import Tuning
from zsir_arena.tuning.trial import Outcome, job_for, outcome_of, partners_trouble
from zsir_arena.workers.jobs import Play, Played
from zsir_arena.workers.pool import Pool, WorkerLost

Bot = Program | Entrant
_Step = Callable[[], Awaitable[None]]
"""A step plays one trial, or one part of the last test."""
_OPPONENT = "the opponent"
_PARTNER = "the partner"
_FAILURES_TOLD = 3
_TRIES = 3
_LEAST_ROUNDS = 10  # however many tables there are, or no trial would learn from another


class Tuner(Scheduler[_Step]):
    def __init__(
        self,
        tuning: Tuning,
        folder: Path,
        pool: Pool,
        bot: Bot,
        against: Bot | None,
        partner: Bot | None = None,
    ) -> None:
        super().__init__()
        self._tuning = tuning
        self._folder = folder
        self._pool = pool
        self._bot = bot
        self._against = against and _with(against, _OPPONENT, {})
        self._partner = partner and _with(partner, _PARTNER, {})
        self._search = tuning.search()
        self._settings = MatchSettings.of(tuning.format, seed=Seed(tuning.seed), paired=True)
        self._trials, self._test_parts = tuning.trials, tuning.test_parts
        tried = {trial for trial, _ in tuning.leads}
        self._untried = deque(n for n in range(len(self._trials)) if n not in tried)
        self._untested = deque(n for n in range(len(self._test_parts)) if n not in tuning.tested)
        self._told = 0
        self._earlier = self._matches_played()

    async def prove(self) -> None:
        """Raise unless the bots can play as they are, since no setting could then be blamed."""
        unused = range(self._test_parts[-1].stop, self._test_parts[-1].stop + 1)
        other = self._against or _with(self._bot, "the second", {})
        outcome = await self._play(_with(self._bot, "the first", {}), other, unused)
        if trouble := outcome.trouble:
            raise BotError(self._name_of(trouble.side), trouble.reason, trouble.output)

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
        scores = await self._compare(one, other, self._trials[trial])
        lead = fmean(first - second for first, second in scores)
        self._search.learn(trial, lead)
        tuning.leads.append((trial, lead))

    async def _test(self, part: int) -> None:
        best = self._tuning.values_at(self._search.spsa.best)
        self._tuning.tested[part] = await self._compare(best, {}, self._test_parts[part])

    async def _compare(
        self, one: Mapping[str, float], other: Mapping[str, float], pairs: range
    ) -> list[tuple[float, float]]:
        """Give both scores in each pair: against each other, or on like deals against a third."""
        first, second = _with(self._bot, "the first", one), _with(self._bot, "the second", other)
        if not self._against:
            outcome = await self._play(first, second, pairs)
            self._note_trouble(outcome, one, other)
            return [(score, 1 - score) for score in outcome.scores]
        scores = []
        for bot, values in (first, one), (second, other):
            outcome = await self._play(bot, self._against, pairs)
            self._note_trouble(outcome, values, None)
            scores.append(outcome.scores)
        return list(zip(*scores, strict=True))

    async def _play(self, first: Bot, second: Bot, pairs: range) -> Outcome:
        try:
            played = await self._run_job(
                job_for(first, second, self._partner, self._settings, pairs)
            )
        except SourceChanged as changed:  # it has a name of ours
            others = {_OPPONENT: self._tuning.against, _PARTNER: self._tuning.partner}
            bot = others.get(changed.name) or self._tuning.bot
            raise SourceChanged(bot.name, changed.file) from None
        if self._tuning.partner:
            self._check_partner(f"{_PARTNER} {self._tuning.partner.name}", played)
        if played.failed and not played.was_built:  # no setting is to blame for that
            error = played.failed.error
            raise BotError(self._name_of(played.failed.side), error.trouble, error.output)
        return outcome_of(played, pairs)

    def _check_partner(self, name: str, played: Played) -> None:
        """Count the partner's forfeits, and raise if it cannot play. No setting is to blame."""
        if trouble := partners_trouble(played):
            raise BotError(name, trouble.reason, trouble.output)
        if played.partner_forfeits and not self._tuning.partner_forfeits:
            say(f"A match was forfeited by {name}: {played.partner_forfeits[0]}.")
        self._tuning.partner_forfeits += len(played.partner_forfeits)

    async def _run_job(self, job: Play) -> Played:
        for _ in range(_TRIES - 1):
            try:
                return await self._pool.run(job)
            except WorkerLost as lost:
                say(f"A trial is played again, as {lost}")
        return await self._pool.run(job)

    def _name_of(self, side: int) -> str:
        """Give the name by which the user knows the bot that plays on this side."""
        against = self._tuning.against
        return against.name if against and side == 1 else self._tuning.bot.name

    def _note_trouble(self, outcome: Outcome, *values: Mapping[str, float] | None) -> None:
        """`values` has each side's parameters, or None for the opponent."""
        tuning, trouble = self._tuning, outcome.trouble
        if not trouble:
            return
        failed = values[trouble.side]
        bot = tuning.against if tuning.against and failed is None else tuning.bot
        if failed is not None:
            tuning.failures.append({"params": dict(failed), "reason": trouble.reason})
        self._told += 1
        if self._told <= _FAILURES_TOLD:
            name = ",".join([bot.name, *(f"{k}={v}" for k, v in (failed or {}).items())])
            say(f"{name} {trouble.reason}. That counts as a loss, and the tuning goes on.")
            if self._told == 1 and trouble.output:
                say(indent(trouble.output.rstrip(), "    "))

    def _matches_played(self) -> int:
        tuning = self._tuning
        pairs = sum(len(self._trials[trial]) for trial, _ in tuning.leads)
        return (pairs + sum(map(len, tuning.tested.values()))) * tuning.matches_a_pair

    def _progress(self) -> Progress:
        tuning = self._tuning
        values = " ".join(f"{k}={v}" for k, v in tuning.values_at(self._search.spsa.best).items())
        stage = "Testing" if len(tuning.leads) == len(self._trials) else "So far"
        done, total = self._matches_played(), self._test_parts[-1].stop * tuning.matches_a_pair
        return Progress(done - self._earlier, total - self._earlier, f"{stage}: {values:.200}")


def _with(bot: Bot, name: str, values: Mapping[str, Any]) -> Bot:
    entrant = bot.entrant if isinstance(bot, Program) else bot
    entrant = entrant._replace(name=name, params=canonical(entrant.values | dict(values)))
    if isinstance(bot, Entrant):
        return entrant
    return replace(bot, entrant=entrant, params=bot.params | dict(values))

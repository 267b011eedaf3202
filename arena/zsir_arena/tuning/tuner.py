"""Plays a tuning's trials on a pool, and then tests the best setting against the defaults."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from textwrap import indent
from typing import Any

import trio

from zsir.dealing import Seed
from zsir_arena.common.errors import BotError, SourceChanged
from zsir_arena.common.identity import Entrant, canonical
from zsir_arena.common.progress import Progress, showing_progress
from zsir_arena.common.text import say
from zsir_arena.launch.program import Program
from zsir_arena.referee.match import MatchSettings
from zsir_arena.tuning.state import Tuning
from zsir_arena.tuning.trial import Outcome, PlayPairs
from zsir_arena.workers.pool import Pool, WorkerLost

Bot = Program | Entrant
_OPPONENT = "the opponent"
_FAILURES_TOLD = 3
_TRIES = 3
_LEAST_ROUNDS = 10  # however many tables there are, or no trial would learn from another


class Tuner:
    def __init__(
        self, tuning: Tuning, folder: Path, pool: Pool, bot: Bot, against: Bot | None
    ) -> None:
        self._tuning = tuning
        self._folder = folder
        self._pool = pool
        self._bot = bot
        self._against = against and _with(against, _OPPONENT, {})
        self._search = tuning.search()
        self._settings = MatchSettings(*tuning.format, Seed(tuning.seed), paired=True)
        self._trials, self._test_parts = tuning.trials, tuning.test_parts
        self._told = 0
        self._earlier = self._matches_played()

    async def prove(self) -> None:
        """Raise unless the bots can play as they are, since no setting could then be blamed."""
        unused = range(self._test_parts[-1].stop, self._test_parts[-1].stop + 1)
        other = self._against or _with(self._bot, "the second", {})
        if trouble := (await self._play(_with(self._bot, "the first", {}), other, unused)).trouble:
            failed = self._tuning.against if trouble.side and self._against else self._tuning.bot
            assert failed
            raise BotError(failed.name, trouble.reason, trouble.output)

    async def run(self) -> None:
        tuning = self._tuning
        async with showing_progress(self._progress):
            tried = {trial for trial, _ in tuning.leads}
            most = max(1, len(self._trials) // _LEAST_ROUNDS)
            await self._share(
                [n for n in range(len(self._trials)) if n not in tried], self._try, most
            )
            untested = [n for n in range(len(self._test_parts)) if n not in tuning.tested]
            await self._share(untested, self._test, len(untested))

    async def _share(
        self, numbers: Iterable[int], play: Callable[[int], Awaitable[None]], most_at_once: int
    ) -> None:
        waiting = iter(numbers)

        async def take_them(place: int) -> None:
            # A cluster may grow, so a task waits until there is a table for it.
            while place >= self._pool.size and not all_taken.is_set():
                with trio.move_on_after(1):
                    await all_taken.wait()
            for number in waiting:
                await play(number)
                self._tuning.save(self._folder)
            all_taken.set()

        all_taken = trio.Event()
        async with trio.open_nursery() as nursery:
            for place in range(most_at_once):
                nursery.start_soon(take_them, place)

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
        """Their scores in each pair: against each other, or on the same deals against a third."""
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
        job = PlayPairs((first, second), self._settings, pairs)
        for _ in range(_TRIES - 1):
            try:
                return await self._pool.run(job)
            except BotError as error:  # it has a name of ours
                bot = self._tuning.against if error.name == _OPPONENT else None
                raise BotError(
                    (bot or self._tuning.bot).name, error.trouble, error.output
                ) from None
            except SourceChanged as error:
                bot = self._tuning.against if error.name == _OPPONENT else None
                raise SourceChanged((bot or self._tuning.bot).name, error.file) from None
            except WorkerLost as lost:
                say(f"A trial is played again, as {lost}")
        return await self._pool.run(job)

    def _note_trouble(self, outcome: Outcome, *values: Mapping[str, float] | None) -> None:
        """By side, its values, or None for the opponent."""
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

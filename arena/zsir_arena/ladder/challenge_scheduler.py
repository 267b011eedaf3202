"""Builds and plays the challenges that are in the store, in the time that rated play leaves."""

from collections.abc import Sequence
from functools import partial

import trio

from zsir_arena.bots.built_in import built_in
from zsir_arena.common.errors import ArenaError, BotError, Unfit
from zsir_arena.common.failure import AtFault
from zsir_arena.ladder.background_jobs import unpack_challenger
from zsir_arena.ladder.challenges import MIXED_PARTNER, reason_to_stop
from zsir_arena.ladder.config import config_of
from zsir_arena.ladder.machine import Machine
from zsir_arena.records.partner import LINEUP, PARTNER
from zsir_arena.records.writer import encode
from zsir_arena.referee.match import Result
from zsir_arena.scheduling.scheduler import Scheduler
from zsir_arena.stats.forfeits import MOST_FORFEITS_IN_A_ROW, ForfeitsInARow
from zsir_arena.store.challenges import Challenge, PlayedMatch, Stop
from zsir_arena.store.store import Store
from zsir_arena.workers.jobs import Apart, Build, Compute, Play, Played, WithMemory
from zsir_arena.workers.pool import prepare

WEIGHT = 0.25
"""A division's weight is 1, so all challenges get at most a fifth of the time that it wants."""
_JOB_SECONDS = 3.0
_TRIES = 3
_RETRY_SECONDS = 5.0
_ARENAS_FAULT = Stop(
    0,
    "could not play on, through no fault of its own. The organiser's log says why, and this "
    "challenge does not count towards the quota",
)


class _Taken:
    """This gathers the results of one job."""

    def __init__(self, in_a_row: ForfeitsInARow, lineup: Sequence[int]) -> None:
        """The `lineup` has, for each seat, its side or `PARTNER`."""
        self.matches: list[PlayedMatch] = []
        self.forfeits = ["", ""]
        """Each side's log is told this of its forfeits."""
        self.last_fault = ""
        self._in_a_row = in_a_row
        self._lineup = lineup

    def add(self, result: Result) -> None:
        if any(map(self._in_a_row.are_too_many, self._lineup)):
            return  # the job plays on, as it does not count the forfeits of earlier jobs
        record = result.record
        self.matches.append(PlayedMatch(encode(record), bytes(result.movers)))
        self._in_a_row.add(record, self._lineup)
        if fault := record["fault"]:
            self.last_fault = ": ".join(filter(None, [fault["reason"], fault.get("error")]))
            told = f"[zsir: forfeited match {record['id']}: {fault['reason']}]\n{result.detail}"
            if self._lineup[fault["seat"]] != PARTNER:
                self.forfeits[fault["seat"] % 2] += f"{told.rstrip()}\n"


class ChallengeScheduler(Scheduler[Challenge]):
    """Each account plays its oldest challenge. Their jobs queue in one share, and so take turns."""

    def __init__(self, store: Store, machine: Machine) -> None:
        super().__init__()
        self._store = store
        self._machine = machine
        self._tables = machine.tables.share(WEIGHT)
        self._unfinished: list[Challenge] = []
        self._building = trio.StrictFIFOLock()  # so that submissions always have a builder

    async def review(self) -> None:
        self._unfinished = await trio.to_thread.run_sync(self._store.challenges.unfinished)
        self.changed()

    def hashes_in_use(self) -> set[str]:
        return {bot.hash for challenge in self._unfinished for bot in challenge.sides}

    def is_over(self) -> bool:
        return False

    def next_to_play(self) -> Challenge | None:
        busy = {challenge.owner for challenge in self.playing}
        return next((waiting for waiting in self._unfinished if waiting.owner not in busy), None)

    async def play(self, challenge: Challenge) -> None:
        """Play a challenge to its end, and try again after a fault of the arena's."""
        division = await trio.to_thread.run_sync(self._store.divisions.get, challenge.division)
        store, in_a_row, faults = self._store.of(division), ForfeitsInARow(), 0
        while True:
            try:
                if faults >= _TRIES:
                    end = partial(store.challenges.end, is_counted=False)
                    await trio.to_thread.run_sync(end, challenge.id, _ARENAS_FAULT)
                going_on = await trio.to_thread.run_sync(_going_on, store, challenge.id)
                if not going_on:
                    break
                if stop := await self._advance(store, going_on, in_a_row):
                    await trio.to_thread.run_sync(store.challenges.end, challenge.id, stop)
                faults = 0
            except (ArenaError, OSError) as trouble:
                faults += 1
                self._machine.monitor.log(
                    "challenge held", account=challenge.owner, why=str(trouble)
                )
                await trio.sleep(_RETRY_SECONDS)
        self._unfinished = [other for other in self._unfinished if other.id != challenge.id]

    async def _advance(
        self, store: Store, challenge: Challenge, in_a_row: ForfeitsInARow
    ) -> Stop | None:
        """Take a challenge one step on: unpack its upload, build a side, or play some matches."""
        machine = self._machine
        if not challenge.sides[0].hash:
            return await self._unpack(store, challenge)
        for side, bot in enumerate(challenge.sides):
            if not machine.cache.has_built(bot):
                async with self._building:
                    built = await prepare(machine.builders, Build((bot,)))
                if isinstance(built, BotError):
                    return _blame(side, built)
        return await self._play_some(store, challenge, in_a_row)

    async def _unpack(self, store: Store, challenge: Challenge) -> Stop | None:
        limit, cache = config_of(store.division).max_bytes, self._machine.cache.store
        unpack = partial(unpack_challenger, store.folder, challenge.id, limit, cache)
        try:
            await self._machine.background.run(Compute(unpack))
        except Unfit as unfit:
            return Stop(0, "cannot play", f"cannot play: {str(unfit).rstrip('.')}")
        await self.review()  # so that its hash is in use before it is built
        return None

    async def _play_some(
        self, store: Store, challenge: Challenge, in_a_row: ForfeitsInARow
    ) -> Stop | None:
        config = config_of(store.division)
        bots = [bot._replace(id=side) for side, bot in enumerate(challenge.sides)]
        if config.format.mixed:
            partner = built_in(MIXED_PARTNER).entrant._replace(id=PARTNER)
            bots += [partner, partner]
        lineup = LINEUP if config.format.mixed else (0, 1, 0, 1)
        taken = _Taken(in_a_row, lineup)
        job = Play(
            bots,
            range(challenge.played, challenge.matches),
            config.format,
            batches=False,
            seconds=_JOB_SECONDS,
            keeps_bots=False,
            measures_memory=True,
            has_partner=config.format.mixed,
        )
        played = await self._tables.run(Apart(WithMemory(job, config.memory_bytes)), taken.add)
        await trio.to_thread.run_sync(_keep, store, challenge.id, taken, played)
        if played.failed:
            if lineup[played.failed.seat] == PARTNER:  # the arena's own bot, so the arena's fault
                raise played.failed.error
            return _blame(played.failed.side, played.failed.error)
        is_complete = challenge.played + len(taken.matches) == challenge.matches
        if in_a_row.are_too_many(PARTNER) and not is_complete:
            raise ArenaError(f"the partner {MIXED_PARTNER} keeps forfeiting: {taken.last_fault}")
        for side in (0, 1):
            if in_a_row.are_too_many(side) and not is_complete:
                how = f"forfeited {MOST_FORFEITS_IN_A_ROW} matches in a row"
                return Stop(side, how, f"{how}; in the last, {taken.last_fault}")
        return None


def _blame(side: int, error: BotError) -> Stop:
    if error.failure.at_fault is AtFault.ARENA:
        raise error
    return Stop(side, error.failure.kind.public_words, error.trouble, error.detail)


def _going_on(store: Store, number: int) -> Challenge | None:
    """Give a challenge as it is now if it has more to play, and else end it."""
    challenge = store.challenges.get(number)
    if not challenge or challenge.is_over:
        return None
    if challenge.played == challenge.matches:
        store.challenges.end(number)
    elif stop := reason_to_stop(store, challenge):
        store.challenges.end(number, stop)
    else:
        return challenge
    return None


def _keep(store: Store, number: int, taken: _Taken, played: Played) -> None:
    """Store what a job played, unless its challenge was stopped in the meantime."""
    with store.database.writing():
        if _going_on(store, number):
            store.challenges.add_matches(number, taken.matches, played.seconds)
            for side, peak in enumerate(played.peak_memory):
                output = played.logs.get(side, b"") + taken.forfeits[side].encode(errors="replace")
                store.challenges.note_side(number, side, output, peak)

"""Makes a seat for each bot of a run, and ends them all with it."""

import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, ExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

import trio

from zsir_arena.common.labels import free_name
from zsir_arena.common.notices import say
from zsir_arena.common.system import raise_file_limit
from zsir_arena.launch.launched_seat import LaunchedSeat, LaunchOptions, SeatContext
from zsir_arena.launch.log import Log, log_stem
from zsir_arena.launch.program import Program
from zsir_arena.launch.remote_seat import RemoteSeat
from zsir_arena.transport.address import LOOPBACK, Address
from zsir_arena.transport.on_demand import ServerOnDemand
from zsir_arena.transport.router import Router

BotSeat = LaunchedSeat | RemoteSeat
_UNSANDBOXED = LaunchOptions()
_RECONNECTING_SECONDS = 2.0


@dataclass
class Seating:
    context: SeatContext
    _public: ServerOnDemand
    _log_folder: Path
    seats: list[BotSeat] = field(default_factory=list)
    _logs: dict[BotSeat, Log] = field(default_factory=dict)
    _remote_names: dict[tuple[int, str, str], str] = field(default_factory=dict)

    def seat(
        self, bots: Sequence[Program], options: LaunchOptions = _UNSANDBOXED, first_seat: int = 0
    ) -> list[BotSeat]:
        """Make a table's seats, each with a process or a token of its own."""
        return [
            self.launch(bot, options) if bot.command else self._remote(bot, number, options)
            for number, bot in enumerate(bots, first_seat)
        ]

    def seat_table(
        self, bots: Sequence[Program], options: LaunchOptions, paired: bool
    ) -> list[BotSeat]:
        """For `paired` deals, each bot is launched again for the second matches of pairs."""
        seats = self.seat(bots, options)
        if paired:
            seats += [self.launch(bot, options, ".mirrored") for bot in bots]
        return seats

    def launch(
        self, program: Program, options: LaunchOptions, log_suffix: str = ""
    ) -> LaunchedSeat:
        """Make a seat for a program, whose process starts when the seat is first prepared."""
        stem = log_stem(program.entrant.name) + log_suffix
        stem = free_name(stem, [seat.log.stem for seat in self.seats if seat.log])
        log = Log(self._log_folder / f"{stem}.log")
        seat = LaunchedSeat(program, self.context, options, log)
        self._logs[seat] = log
        self.seats.append(seat)
        return seat

    async def remove(self, seat: LaunchedSeat) -> bytes:
        """Close a seat and delete its log. Give what was left in the log."""
        await seat.close()
        self.seats.remove(seat)
        log = self._logs.pop(seat)
        with log.file:
            output = log.take()
        log.path.unlink()
        return output

    def close_logs(self) -> None:
        for log in self._logs.values():
            log.file.close()

    def _remote(self, bot: Program, number: int, options: LaunchOptions) -> RemoteSeat:
        given, session = bot.entrant, self.context.router.open_session(bot.params)

        async def await_bot(seat: RemoteSeat) -> None:
            while not session.ready:
                with trio.move_on_after(_RECONNECTING_SECONDS if session.hello else 0):
                    await session.wait_until(lambda: session.link)
                if not session.link:
                    self._invite(number, await self._public.address(), session.token)
                    await session.wait_until(lambda: session.link)
                await seat.await_ready()
            hello = session.hello
            if hello and seat.entrant is given:
                # Two partners that call themselves the same are one entrant.
                key = number % 2, given.name or hello.name.strip() or "remote", hello.version
                taken = [other.entrant.name for other in self.seats if other is not seat]
                name = self._remote_names.setdefault(key, given.name or free_name(key[1], taken))
                seat.entrant = given._replace(name=name, hash=hello.version)
                self.context.say(f"{name} is connected at seat {number}.")

        seat = RemoteSeat(given, await_bot, session, options.ready_seconds)
        self.seats.append(seat)
        return seat

    def _invite(self, number: int, address: Address, token: str) -> None:
        self.context.say(
            f"Waiting for a bot at seat {number}. Start it with this in its environment:\n"
            f"    ZSIR_ADDRESS={address.from_anywhere} ZSIR_TOKEN={token}"
            + ("" if address.local else " ZSIR_INSECURE=1")
        )


@asynccontextmanager
async def open_seating(
    log_folder: Path | None,
    address: Address = LOOPBACK,
    sandboxed: bool = False,
    say: Callable[[str], None] = say,
) -> AsyncIterator[Seating]:
    """Bots are given time to exit when the block ends by itself, and are stopped if it does not.

    `address` is where bots dial in, except `sandboxed` ones, which get a socket file.
    With no `log_folder`, their logs last only as long as the block.
    """
    raise_file_limit()
    router = Router()
    async with AsyncExitStack() as stack:
        public = await stack.enter_async_context(aclosing(ServerOnDemand(address, router)))
        own = public
        if sandboxed:
            own = await stack.enter_async_context(aclosing(ServerOnDemand(None, router)))
        if address is not LOOPBACK:
            await public.address()  # the user chose it, and hears at once if it is taken

        async def own_address() -> str:
            return (await own.address()).from_here

        logs = stack.enter_context(ExitStack())
        folder = log_folder or Path(logs.enter_context(tempfile.TemporaryDirectory()))
        nursery = await stack.enter_async_context(trio.open_nursery())
        seating = Seating(SeatContext(router, own_address, nursery, say), public, folder)
        logs.callback(seating.close_logs)
        stack.callback(router.close)
        yield seating
        async with trio.open_nursery() as closing:
            for seat in seating.seats:
                closing.start_soon(seat.close)

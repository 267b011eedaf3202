"""Starts the referee's server for a run, and makes a seat for each bot."""

import re
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

import trio

from zsir_arena.labels import free_name
from zsir_arena.launch.launched_seat import LaunchedSeat, LaunchOptions, SeatContext
from zsir_arena.launch.log import Log
from zsir_arena.launch.program import Program
from zsir_arena.launch.remote_seat import RemoteSeat
from zsir_arena.system import raise_file_limit
from zsir_arena.text import say
from zsir_arena.transport.address import LOOPBACK, Address, UnixAddress
from zsir_arena.transport.grpc_server import serve
from zsir_arena.transport.router import Router

BotSeat = LaunchedSeat | RemoteSeat
_UNSANDBOXED = LaunchOptions()
_RECONNECTING_SECONDS = 2.0


@dataclass
class Seating:
    context: SeatContext
    _address: Address
    _log_folder: Path
    _open_logs: ExitStack
    seats: list[BotSeat] = field(default_factory=list)
    _remote_names: dict[tuple[int, str, str], str] = field(default_factory=dict)

    def seat(
        self, bots: Sequence[Program], options: LaunchOptions = _UNSANDBOXED, first_seat: int = 0
    ) -> list[BotSeat]:
        """A table's seats, each with a process or a token of its own."""
        for number, bot in enumerate(bots, first_seat):
            seat = (
                self._launched(bot, options) if bot.command else self._remote(bot, number, options)
            )
            self.seats.append(seat)
        return self.seats[-len(bots) :]

    def _launched(self, program: Program, options: LaunchOptions) -> LaunchedSeat:
        stem = re.sub(r"[^\w=,+-]", "_", program.entrant.name)[:60]
        stem = free_name(stem, [seat.log.stem for seat in self.seats if seat.log])
        log = Log(self._log_folder / f"{stem}.log")
        self._open_logs.enter_context(log.file)
        return LaunchedSeat(program, self.context, options, log)

    def _remote(self, bot: Program, number: int, options: LaunchOptions) -> RemoteSeat:
        given, session = bot.entrant, self.context.router.open_session(bot.params)

        async def await_bot(seat: RemoteSeat) -> None:
            while not session.ready:
                with trio.move_on_after(_RECONNECTING_SECONDS if session.hello else 0):
                    await session.wait_until(lambda: session.link)
                if not session.link:
                    self._invite(number, session.token)
                    await session.wait_until(lambda: session.link)
                await seat.await_ready()
            if (hello := session.hello) and seat.entrant is given:
                # Two partners that call themselves the same are one entrant.
                key = number % 2, given.name or hello.name.strip() or "remote", hello.version
                taken = [other.entrant.name for other in self.seats if other is not seat]
                name = self._remote_names.setdefault(key, given.name or free_name(key[1], taken))
                seat.entrant = given._replace(name=name, hash=hello.version)
                self.context.say(f"{name} is connected at seat {number}.")

        return RemoteSeat(given, await_bot, session, options.ready_seconds)

    def _invite(self, number: int, token: str) -> None:
        self.context.say(
            f"Waiting for a bot at seat {number}. Start it with this in its environment:\n"
            f"    ZSIR_ADDRESS={self._address.from_anywhere} ZSIR_TOKEN={token}"
            + ("" if self._address.local else " ZSIR_INSECURE=1")
        )


@asynccontextmanager
async def open_seating(
    log_folder: Path | None,
    address: Address | None = LOOPBACK,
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
        public = own = await stack.enter_async_context(serve(address, router)) if address else None
        if sandboxed or not own:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")), "referee")
            own = await stack.enter_async_context(serve(UnixAddress(path), router))
            path.chmod(0o666)  # for the sandbox's user; its folder keeps everyone else out
        logs = stack.enter_context(ExitStack())
        folder = log_folder or Path(logs.enter_context(tempfile.TemporaryDirectory()))
        nursery = await stack.enter_async_context(trio.open_nursery())
        context = SeatContext(router, own.from_here, nursery, say)
        seating = Seating(context, public or own, folder, logs)
        stack.callback(router.close)
        yield seating
        async with trio.open_nursery() as closing:
            for seat in seating.seats:
                closing.start_soon(seat.close)

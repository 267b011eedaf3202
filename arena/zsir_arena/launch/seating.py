"""Starts the referee's server for a run, and makes a seat for each bot."""

import re
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from pathlib import Path

import trio

from zsir_arena.identity import Entrant, free_name
from zsir_arena.launch.launch import LaunchOptions, SeatContext
from zsir_arena.launch.launched_seat import LaunchedSeat
from zsir_arena.launch.log import Log
from zsir_arena.launch.program import Bot, Program
from zsir_arena.launch.remote_seat import RemoteSeat
from zsir_arena.system import raise_file_limit
from zsir_arena.text import say
from zsir_arena.transport.address import LOOPBACK, Address, UnixAddress
from zsir_arena.transport.grpc_server import serve
from zsir_arena.transport.router import Router

BotSeat = LaunchedSeat | RemoteSeat
_UNSANDBOXED = LaunchOptions()
_RECONNECTING_SECONDS = 2.0


class Seating:
    def __init__(self, context: SeatContext, address: Address, log_folder: Path) -> None:
        self.say = context.say
        self._context = context
        self._address = address
        self._log_folder = log_folder
        self._logs: list[Log] = []
        self._seats: list[BotSeat] = []
        self._remote_names: dict[tuple[int, str, str], str] = {}

    def seat(
        self, bots: Sequence[Bot], options: LaunchOptions = _UNSANDBOXED, first_seat: int = 0
    ) -> list[BotSeat]:
        """A table's seats, each with a process or a token of its own."""
        seats = [
            self._launched(bot, options)
            if isinstance(bot, Program)
            else self._remote(bot, number, options)
            for number, bot in enumerate(bots, first_seat)
        ]
        self._seats += seats
        return seats

    def _launched(self, program: Program, options: LaunchOptions) -> LaunchedSeat:
        stem = re.sub(r"[^\w=,+-]", "_", program.entrant.name)[:60]
        stem = free_name(stem, [log.path.stem for log in self._logs])
        self._logs.append(Log(self._log_folder / f"{stem}.log"))
        return LaunchedSeat(program, self._context, options, self._logs[-1])

    def _remote(self, given: Entrant, number: int, options: LaunchOptions) -> RemoteSeat:
        session = self._context.router.open_session(given.values)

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
                taken = [other.entrant.name for other in self._seats if other is not seat]
                name = self._remote_names.setdefault(key, given.name or free_name(key[1], taken))
                seat.entrant = given._replace(name=name, hash=hello.version)
                self.say(f"{name} is connected at seat {number}.")

        return RemoteSeat(given, await_bot, session, options.ready_seconds)

    def _invite(self, number: int, token: str) -> None:
        self.say(
            f"Waiting for a bot at seat {number}. Start it with this in its environment:\n"
            f"    ZSIR_ADDRESS={self._address.from_anywhere} ZSIR_TOKEN={token}"
            + ("" if self._address.local else " ZSIR_INSECURE=1")
        )

    async def close_seats(self) -> None:
        async with trio.open_nursery() as nursery:
            for seat in self._seats:
                nursery.start_soon(seat.close)

    def close_logs(self) -> None:
        for log in self._logs:
            log.close()


@asynccontextmanager
async def open_seating(
    log_folder: Path,
    address: Address | None = LOOPBACK,
    sandboxed: bool = False,
    say: Callable[[str], None] = say,
) -> AsyncIterator[Seating]:
    """Bots are given time to exit when the block ends by itself, and are stopped if it does not.

    `address` is where bots dial in, except `sandboxed` ones, which get a socket file.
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
        nursery = await stack.enter_async_context(trio.open_nursery())
        seating = Seating(
            SeatContext(router, own.from_here, nursery, say), public or own, log_folder
        )
        logs.callback(seating.close_logs)
        stack.callback(router.close)
        yield seating
        await seating.close_seats()

"""Where a run takes place: a listening referee, and the seats of its bots."""

import re
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from pathlib import Path

import trio

from zsir.v1 import referee_pb2 as pb
from zsir_arena.hosting.launch import Host, Manner
from zsir_arena.hosting.launched import LaunchedSeat
from zsir_arena.hosting.log import Log
from zsir_arena.hosting.names import Names, name_apart
from zsir_arena.hosting.program import Bot, Program, Remote
from zsir_arena.hosting.remote import RemoteSeat
from zsir_arena.hosting.system import raise_file_limit
from zsir_arena.referee.seat import Entrant
from zsir_arena.transport.address import LOOPBACK, Address, UnixAddress
from zsir_arena.transport.lobby import Lobby
from zsir_arena.transport.server import serve

HostedSeat = LaunchedSeat | RemoteSeat
_BARE = Manner()


class Venue:
    def __init__(self, host: Host, address: Address, log_folder: Path) -> None:
        self.say = host.say
        self._host = host
        self._address = address
        self._log_folder = log_folder
        self._names = Names()
        self._log_names = Names()
        self._logs: list[Log] = []
        self._seats: list[HostedSeat] = []

    def seat(
        self, bots: Sequence[Bot], manner: Manner = _BARE, first_seat: int = 0
    ) -> list[HostedSeat]:
        """A table's seats, each with a process or a token of its own."""
        seats = [
            self._launched(bot, manner)
            if isinstance(bot, Program)
            else self._remote(bot, number, manner)
            for number, bot in enumerate(name_apart(bots, self._names), first_seat)
        ]
        self._seats += seats
        return seats

    def _launched(self, program: Program, manner: Manner) -> LaunchedSeat:
        stem = re.sub(r"[^\w=,+-]", "_", program.name)[:60]
        log = Log(self._log_folder / f"{self._log_names.claim(stem, len(self._logs))}.log")
        self._logs.append(log)
        return LaunchedSeat(program, self._host, manner, log)

    def _remote(self, remote: Remote, number: int, manner: Manner) -> RemoteSeat:
        session = self._host.lobby.open_session(remote.params)

        def introduce(hello: pb.Hello) -> Entrant:
            wanted = remote.name or hello.name.strip() or "remote"
            name = self._names.claim(wanted, (number % 2, wanted, hello.version))
            self.say(f"{name} is connected at seat {number}.")
            return Entrant(name, hello.version, remote.params)

        def invite() -> None:
            self.say(
                f"Waiting for a bot at seat {number}. Start it with this in its environment:\n"
                f"    ZSIR_ADDRESS={self._address.from_anywhere} ZSIR_TOKEN={session.token}"
                + ("" if self._address.local else " ZSIR_INSECURE=1")
            )

        return RemoteSeat(session, introduce, invite, manner.ready_seconds)

    async def close_seats(self) -> None:
        async with trio.open_nursery() as nursery:
            for seat in self._seats:
                nursery.start_soon(seat.close)

    def close_logs(self) -> None:
        for log in self._logs:
            log.close()


@asynccontextmanager
async def open_venue(
    log_folder: Path,
    say: Callable[[str], None],
    address: Address | None = LOOPBACK,
    sandboxed: bool = False,
) -> AsyncIterator[Venue]:
    """Bots are given time to exit when the block ends by itself, and are stopped if it does not.

    `address` is where bots dial in, except `sandboxed` ones, which get a socket file.
    """
    raise_file_limit()
    lobby = Lobby()
    async with AsyncExitStack() as stack:
        public = own = await stack.enter_async_context(serve(address, lobby)) if address else None
        if sandboxed or not own:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")), "referee")
            own = await stack.enter_async_context(serve(UnixAddress(path), lobby))
            path.chmod(0o666)  # for the sandbox's user; its folder keeps everyone else out
        logs = stack.enter_context(ExitStack())
        nursery = await stack.enter_async_context(trio.open_nursery())
        venue = Venue(Host(lobby, own.from_here, nursery, say), public or own, log_folder)
        logs.callback(venue.close_logs)
        stack.callback(lobby.close)
        yield venue
        await venue.close_seats()

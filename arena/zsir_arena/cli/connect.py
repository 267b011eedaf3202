"""zsir connect"""

from zsir_arena.cli import access, options
from zsir_arena.cli.terminal import say, show
from zsir_arena.errors import UsageError
from zsir_arena.text import count


def connect(
    bot: options.Bot,
    address: access.Address = None,
    ca: access.Ca = None,
    insecure: access.Insecure = False,
) -> None:
    """Play a bot on a ladder from this machine, until Ctrl-C."""
    import trio

    from zsir.v1 import referee_pb2 as pb
    from zsir.wire import PROTOCOL_VERSION
    from zsir_arena.cli.run_files import new_log_folder
    from zsir_arena.cli.running import run_to_end
    from zsir_arena.home.relay import Relay
    from zsir_arena.hosting.finding import find_bot
    from zsir_arena.hosting.program import Program
    from zsir_arena.hosting.venue import open_venue
    from zsir_arena.stats.standings import canonical

    server, found = access.reach(address, ca, insecure), find_bot(bot, say)
    if not isinstance(found, Program):
        raise UsageError("a bot that you start yourself can dial the ladder directly.")
    version = found.version
    if found.params:  # other parameters make another bot
        version = server.sealed(version + canonical(found.params))
    hello = pb.Hello(
        protocol_version=PROTOCOL_VERSION, token=server.token, name=found.name, version=version
    )
    relays: list[Relay] = []
    leaving = trio.Event()

    async def work() -> None:
        async with open_venue(new_log_folder([found.name]), say) as venue:
            (seat,) = venue.seat([found])
            say(f"Its output goes to {seat.log}")
            relays.append(Relay(server, hello, seat, say))
            if not leaving.is_set():
                await relays[0].run()

    def leave() -> None:
        leaving.set()
        say("Leaving after the match. Ctrl-C again forfeits it.")
        for relay in relays:
            relay.leave()

    outcome = run_to_end(work, first_signal=leave)
    for relay in relays:
        if matches := relay.wins + relay.losses:
            show(f"{found.name} won {relay.wins:,} of {count(matches, 'match')}.")
    outcome.exit()

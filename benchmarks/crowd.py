"""A ladder with 1,000 remote bots that think for 100 ms, and 100 matches under way, on loopback."""

import argparse
import asyncio
import gc
import time
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

import grpc
import psutil

from measure import metric, serving
from zsir.v1 import referee_pb2 as pb
from zsir.wire import SERVICE
from zsir_arena.common.system import raise_file_limit
from zsir_arena.store.accounts import Accounts
from zsir_arena.store.store import Store

BOTS, THINK_SECONDS = 1000, 0.1
# With no reserve, any delay that is wrongly charged to a bot shows as a timeout.
SETTINGS = 'built_ins = []\nsettled_within = 1\nmove_time = "1s"\nreserve = "0"'
DELAY = "zsir_referee_delay_seconds"

answered: dict[tuple[str, int], float] = {}
delays: list[float] = []


async def play(address: str, token: str) -> None:
    options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
    async with grpc.aio.insecure_channel(address, options) as channel:
        stream = channel.stream_stream(
            f"/{SERVICE}/Play", pb.PlayRequest.SerializeToString, pb.PlayResponse.FromString
        )()
        await stream.write(pb.PlayRequest(hello=pb.Hello(protocol_version=1, token=token)))
        async for message in stream:
            if message.HasField("question"):
                (turn,), number = message.question.turns, message.question.number
                match, move = turn.table.match_id, turn.table.move_number
                if sent := answered.pop((match, move - 1), None):
                    delays.append(time.perf_counter() - sent)
                await asyncio.sleep(THINK_SECONDS)
                answered[match, move] = time.perf_counter()
                answer = pb.Answer(number=number, choices=[pb.Choice(move=turn.legal[0])])
                await stream.write(pb.PlayRequest(answer=answer))
            elif not message.HasField("deal_end"):
                await stream.write(pb.PlayRequest(ready=pb.Ready()))


async def crowd(address: str, url: str, pid: int, tokens: list[str], seconds: float) -> None:
    bots = [asyncio.create_task(play(address, token)) for token in tokens]
    await asyncio.sleep(15)  # for all to come in
    gc.disable()  # or the pauses of this process would be put down to the referee
    delays.clear()
    ladder, end = psutil.Process(pid), time.monotonic() + seconds
    memory, referee, tables = [], [], []
    while time.monotonic() < end:
        await asyncio.sleep(5)
        family = [ladder, *await asyncio.to_thread(ladder.children, recursive=True)]
        memory.append(sum(process.memory_info().rss for process in family))
        referee.append(ladder.memory_info().rss)
        tables.append(await asyncio.to_thread(metric, url, "zsir_tables"))
    for name in ("zsir_connections", "zsir_matches_total", "zsir_forfeits_total"):
        print(f"{name}: {metric(url, name):,.0f}")
    percentiles = quantiles(delays, n=100)
    print(f"matches under way: {min(tables):.0f} to {max(tables):.0f}")
    print(
        f"from an answer to the next question, as the bots see it, over {len(delays):,} moves: "
        f"median {percentiles[49] * 1000:.1f} ms, 99th percentile {percentiles[98] * 1000:.1f} ms"
    )
    probes = [metric(url, f'{DELAY}_bucket{{le="{most}"}}') for most in ("0.02", "0.05", "+Inf")]
    print(
        f"by the ladder's own probe: {probes[0] / probes[2]:.1%} within 20 ms, "
        f"{probes[1] / probes[2]:.1%} within 50 ms"
    )
    print(f"peak memory: {max(memory) / 1e6:.0f} MB, of which the referee {max(referee) / 1e6:.0f}")
    for bot in bots:
        bot.cancel()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300)
    raise_file_limit()
    with TemporaryDirectory() as scratch:
        with Store(Path(scratch), create=True) as store, store.database.writing():
            tokens = [Accounts(store.database).add(f"bot{number}") for number in range(BOTS)]
        with serving(Path(scratch), SETTINGS) as ladder:
            asyncio.run(crowd(*ladder, tokens, parser.parse_args().seconds))


if __name__ == "__main__":
    main()

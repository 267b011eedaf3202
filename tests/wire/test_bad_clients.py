import psutil
import pytest
import trio

from kit.network import READY, RawBot, answer, hello
from zsir.v1 import referee_pb2 as pb
from zsir_arena.transport.address import LOOPBACK
from zsir_arena.transport.grpc_server import serve
from zsir_arena.transport.router import Router


def test_streams_that_never_reach_a_seat_get_a_status_and_disturb_nobody(start_zsir):
    arena = start_zsir("match", "remote", "random", "--matches=1", "--reserve=60s", "--json")
    address, token = arena.invitation().values()
    player = RawBot.seated(arena.invitation())
    silent = RawBot(address)
    for message, status, words in [
        (READY, "INVALID_ARGUMENT", "did not begin with a Hello"),
        (b"", "INVALID_ARGUMENT", "did not begin with a Hello"),
        (b"\xff\xff", "INVALID_ARGUMENT", "not a PlayRequest"),
        (hello("guess"), "UNAUTHENTICATED", "wrong token"),
        (hello(token, protocol_version=2), "FAILED_PRECONDITION", "version 2"),
        (hello(token, name="a\x1b"), "INVALID_ARGUMENT", "unprintable"),
        (hello("x" * 5_000_000), "RESOURCE_EXHAUSTED", "larger than max"),
    ]:
        bot = RawBot(address)
        bot.send(message)
        ending = bot.ending()
        assert ending[0] == status
        assert words in ending[1]
    assert silent.ending() == ("DEADLINE_EXCEEDED", "This bot sent no Hello within 10 s.")
    player.play_on()
    assert arena.finish().endings == ["played"]


def test_breaking_the_protocol_forfeits_that_match_alone(start_zsir):
    def raw(number, choices):
        return pb.PlayRequest(answer=pb.Answer(number=number, choices=choices))

    offences = [
        (lambda q: [hello("again")], "INVALID_ARGUMENT", "second Hello"),
        (lambda q: [b""], "INVALID_ARGUMENT", "empty message"),
        (lambda q: [answer(q, call=99)], "INVALID_ARGUMENT", "unknown call 99"),
        (lambda q: [raw(q.number, [])], "INVALID_ARGUMENT", "0 choices"),
        (lambda q: [raw(0, [pb.Choice()])], "INVALID_ARGUMENT", "with the number 0"),
        (lambda q: [READY] * 100_000, "RESOURCE_EXHAUSTED", "unasked"),
    ]
    arena = start_zsir("match", "remote", "random", "--matches=7", "--reserve=60s", "--json")
    invitation = arena.invitation()
    memory = psutil.Process(arena.pid).memory_info
    before = memory().rss
    for offence, status, words in offences:
        bot = RawBot.seated(invitation)
        bot.send(*offence(bot.receive("question")))
        ending = bot.ending()
        assert ending[0] == status
        assert words in ending[1]
    assert memory().rss - before < 30e6
    RawBot.seated(invitation).play_on()
    run = arena.finish()
    assert run.endings == ["illegal"] * 6 + ["played"]
    for record, (_, _, words) in zip(run.records, offences, strict=False):
        assert words in record["fault"]["reason"]


@pytest.mark.parametrize("move", ["Qh", "x" * 100_000], ids=["queen", "long"])
def test_an_answer_that_is_no_move(start_zsir, move):
    arena = start_zsir("match", "remote", "random", "--matches=1", "--json")
    bot = RawBot.seated(arena.invitation())
    bot.send(answer(bot.receive("question"), move))
    assert "not a card or pass" in bot.receive("match_end").reason
    run = arena.finish()
    assert run.endings == ["illegal"]
    assert len(run.err) < 1000


async def test_a_client_that_never_reads_is_not_queued_for_without_end():
    router = Router()
    session = router.open_session({})
    async with serve(LOOPBACK, router) as address:
        bot = RawBot(str(address))
        bot.send(hello(session.token))
        await session.wait_until(lambda: session.link)
        for _ in range(1000):
            session.announce(
                pb.PlayResponse(match_end={"reason": "x" * 100_000}).SerializeToString()
            )
            await trio.sleep(0.001)
            if session.fault:
                break
        assert session.fault.reason == "it does not read the referee's messages"
        assert (await trio.to_thread.run_sync(bot.ending))[0] == "RESOURCE_EXHAUSTED"


def test_a_client_that_never_reads_is_sent_no_more(start_zsir):
    arena = start_zsir(
        "match", "remote", "random", "--move-time=1ms", "--reserve=0", "--matches=3", "--json"
    )
    bot = RawBot(arena.invitation()["ZSIR_ADDRESS"])
    bot.send(hello(arena.invitation()["ZSIR_TOKEN"]), READY)
    arena.expect("forfeited match 0")
    assert "forfeited match 1" not in arena.err, "it gets no other match until it says Ready"
    bot.close()

import json

import pytest

from kit.bots import write_bot, write_stdio_bot
from kit.commands import games


@pytest.mark.parametrize("stateless", [False, True])
def test_stdio_plays_the_same_matches_as_grpc(zsir, stateless):
    write_stdio_bot("piped", heard="print(line, end='', file=sys.stderr)", stateless=stateless)
    write_bot("dialled.py", stateless=True)
    piped, dialled = (
        zsir("match", bot, "greedy", "--matches=8", "--jobs=1", "--seed=3", "--json")
        for bot in ("piped", "dialled.py")
    )
    assert games(piped.records) == games(dialled.records)
    turn = json.loads(piped.log("piped").splitlines()[1])["question"]["turns"][0]
    assert (turn["seat"], turn["moveTimeMs"], turn["table"]["trick"]["plays"]) == (0, 1000, [])


def test_stray_text_at_the_start_says_to_log_to_stderr(zsir):
    write_stdio_bot("chatty", top="print('Loading...', flush=True)")
    err = zsir("match", "chatty", "random", "--jobs=1", status=1).err
    assert "log to stderr" in err
    assert "Loading..." in err


@pytest.mark.parametrize(
    ("trouble", "ending", "words"),
    [
        ("print('thinking', flush=True)", "illegal", "log to stderr"),
        ("send(answer={'mvoe': 1})", "illegal", "not a PlayRequest"),
        ("send(hello={})", "illegal", "second Hello"),
        ("print('x' * 5_000_000, flush=True)", "illegal", "over 4 MiB"),
        ("[send(ready={}) for _ in range(10**6)]", "illegal", "unasked"),
        ("os._exit(4)", "crash", "status 4"),
    ],
)
def test_a_fault_on_the_pipe_costs_one_match(zsir, trouble, ending, words):
    write_stdio_bot("piped", f"if table['matchId'] == '0': {trouble}")
    run = zsir("match", "piped", "random", "--matches=2", "--jobs=1", "--json")
    assert run.endings == [ending, "played"]
    assert words in run.records[0]["fault"]["reason"]

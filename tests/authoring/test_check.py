import re

import pytest

from kit.bots import write, write_stdio_bot
from kit.network import RawBot

EXIT = "os._exit(9)"

BROKEN = {
    "hello": ({"top": "print('Hi', flush=True)"}, "log to stderr"),
    "lead": ({"choose": "if not table['trick']['plays']: move = 'lead'"}, "It sent 'lead'"),
    "follow": ({"choose": "if turn['seat'] == 1: move = 'pass'"}, "played pass, but only"),
    "pass as the only move": ({"choose": "move = turn['hand'][0]"}, "only pass was legal"),
    "continuing": (
        {"choose": "if turn['legal'][1:] and 'pass' in turn['legal']: move = turn['hand'][-1]"},
        "played Kl, but only 9l or pass",
    ),
    "empty stock": ({"choose": "1 / table['stockSize']"}, "ZeroDivisionError"),
    "four players": ({"choose": "table['cardPoints'][turn['seat']]"}, "IndexError"),
    "calls": ({"heard": f"if 'CALL_NO_BEAT' in line: {EXIT}"}, "status 9"),
    "a match of many deals": ({"choose": f"if table['dealNumber']: {EXIT}"}, "status 9"),
    "a second match": ({"heard": "if 'matchEnd' in message: break"}, "exited with status 0"),
    "unknown fields": ({"choose": "assert len(turn) == 7"}, "AssertionError"),
    "the same answers in a batch": (
        {
            "choose": "move = turn['legal'][question['number'] % len(turn['legal'])]",
            "stateless": True,
        },
        "in a batch",
    ),
    "a clean exit": ({"end": "time.sleep(60)"}, "still running"),
}


@pytest.mark.parametrize("situation", BROKEN)
def test_a_broken_bot_fails_for_the_right_reason(zsir, situation):
    flaw, words = BROKEN[situation]
    out = zsir("check", write_stdio_bot("broken", **flaw), status=1).out
    first = re.search(r"FAILED  (.*?): (.*?)Fix: ", out, re.DOTALL)
    assert first[1] == situation
    assert words in first[2]


def test_a_slow_bot_fails_on_time(zsir):
    write_stdio_bot("slow", "if turn['seat'] == 3: time.sleep(9)")
    out = zsir("check", "slow", "--reserve=0", status=1).out
    assert re.findall("FAILED.*", out) == [
        "FAILED  four players: it did not answer within the 1 s it had."
    ]
    assert 'It was sent the turn {"seat":3' in out


def test_a_bot_with_a_memory_is_shown_nothing_impossible(zsir):
    write(
        "counter.py",
        """
        import zsir

        class Counter:
            def __init__(self): self.played = []
            def deal_over(self, result): self.played = []
            def act(self, view):
                assert self.played == [move for seat, move in view.plays if seat == view.seat]
                assert len(view.unseen) == view.stock_size + sum(map(len, view.sample().hands)) - len(view.hand)
                self.played.append(view.legal[0])
                return view.legal[0]

        zsir.run(Counter)
        """,  # noqa: E501
    )
    out = zsir("check", "counter.py").out
    assert out.count("passed  ") == 12
    assert "Think time: median" in out


def test_a_remote_bot_can_be_checked(start_zsir):
    check = start_zsir("check", "remote")
    bot = RawBot.seated(check.invitation())
    bot.play_on()
    assert "passed  unknown fields" in check.finish().out


def test_one_cause_is_reported_once_in_the_parsers_words(zsir):
    write_stdio_bot("mine", "return {'move': move, 'call': 'grease'}", stateless=True)
    out = zsir("check", "mine", status=1).out
    (failure,) = re.findall("FAILED.*", out)
    assert '"call" is none of CALL_UNSPECIFIED, CALL_GREASE, CALL_NO_GREASE' in failure
    assert "Invalid enum value grease" in out
    assert 'The cause of "lead" also fails: follow, ' in out
    assert (out.count("Fix: "), "seed" in out) == (1, False)


def test_no_help_shows_a_python_type(zsir):
    def commands(*path):
        text = zsir(*path, "--help").out
        yield text
        for name in re.findall(r"(?m)^  ([a-z]+)  ", text.partition("Commands:")[2]):
            yield from commands(*path, name)

    pages = list(commands())
    assert len(pages) > 30
    assert re.findall(r"<[a-z]\S*|\[str\]|\bTEXT\b|\bINTEGER\b", "".join(pages)) == []

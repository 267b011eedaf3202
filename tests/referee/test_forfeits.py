import pytest

from kit.bots import write, write_bot
from kit.network import RawBot


@pytest.mark.parametrize(
    ("trouble", "ending", "reason", "shown"),
    [
        ("1 / 0", "crash", "its code raised an error", "ZeroDivisionError"),
        ("return None", "crash", "its code raised an error", "must return one of view.legal"),
        ("return view.unseen[0]", "illegal", "were legal", "but only"),
        ("sys.exit('goodbye')", "crash", "it exited with status 1", "goodbye"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "crash", "it was killed by SIGKILL", "SIGKILL"),
    ],
)
def test_a_fault_costs_that_match_and_no_other(zsir, transport, trouble, ending, reason, shown):
    write_bot("bot.py", f"if match == 1: {trouble}", top="print('started')")
    run = zsir("match", "random", "bot.py", "--matches=3", "--jobs=1", "--json")
    assert run.endings == ["played", ending, "played"]
    fault = run.records[1]["fault"]
    assert (fault["seat"], run.records[1]["winner"]) == (1, 0)
    assert reason in fault["reason"]
    assert "bot (seat 1) forfeited match 1" in run.err
    assert shown in run.err
    assert run.log("bot").count("\nstarted\n") == 1, "it is restarted"


@pytest.mark.usefixtures("also_interleaved")
def test_a_bot_that_always_forfeits_stops_the_run(zsir):
    write_bot("bot.py", "raise KeyError('secret')", stateless=True)
    run = zsir("match", "bot.py", "random", "--json", status=1)
    assert run.endings == ["crash"] * 10
    assert "bot forfeited 10 matches in a row" in run.err
    assert run.err.count("Traceback") == 1
    record = run.records[0]
    assert record["fault"].pop("error") == "KeyError: 'secret' (bot.py, line 8)"
    assert "secret" not in str(record), "only the private key has it"


def test_a_forfeit_shows_the_opponent_no_card(start_zsir):
    write_bot("bot.py", "return view.unseen[0]")
    arena = start_zsir("match", "remote", "bot.py", "--matches=1")
    heard = RawBot.seated(arena.invitation()).play_on()
    assert heard[-1].match_end.reason == "seat 1 forfeited (illegal)"
    assert len(heard[-1].match_end.table.trick.plays) == 1


def test_a_class_has_an_instance_a_match_and_hears_the_ends(zsir, transport):
    write(
        "bot.py",
        """
        import zsir

        class Counter:
            def __init__(self):
                self.points = [0, 0]

            def act(self, view):
                assert view.game_points == self.points
                return view.legal[-1].with_note("mine").with_call(zsir.Call.BEAT)

            def deal_over(self, result):
                assert sum(result.card_points) == 80
                self.points[result.side if result.won else 1 - result.side] += result.award

            def match_over(self, result):
                print(result.match_id, result.won, self.points == result.game_points)

        zsir.run(Counter)
        """,
    )
    run = zsir("match", "bot.py", "random", "--matches=3", "--target=5", "--jobs=1", "--json")
    assert run.log("bot").splitlines() == [
        f"{record['id']} {record['winner'] == 0} True" for record in run.records
    ]
    assert run.records[0]["notes"]["1"] == "mine"
    assert "/" not in run.records[0]["deals"][0]["moves"], "calls are ignored with two players"


def test_a_bot_that_dies_between_matches_forfeits_nothing(zsir, transport):
    write(
        "bot.py",
        """
        import zsir

        class Bot:
            def act(self, view): return view.legal[0]
            def match_over(self, result): raise OSError("cannot save")

        zsir.run(Bot)
        """,
    )
    run = zsir("match", "bot.py", "random", "--matches=2", "--jobs=1", "--json")
    assert run.endings == ["played"] * 2
    assert "bot is restarted" in run.err
    assert "cannot save" in run.log("bot")

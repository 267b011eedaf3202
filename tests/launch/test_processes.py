import math
import os
import signal
import sys
import venv
from pathlib import Path

import pytest
import trio

from kit.bots import write, write_bot, write_stdio_bot
from kit.commands import PATIENCE, alive, eventually, verified
from zsir_arena.bots.built_in import built_in
from zsir_arena.bots.load import Loader
from zsir_arena.bots.python import interpreter_for
from zsir_arena.bots.spec import read_spec
from zsir_arena.common.errors import BotError
from zsir_arena.launch.launched_seat import LaunchOptions
from zsir_arena.launch.log import LOG_LIMIT
from zsir_arena.launch.seating import open_seating
from zsir_arena.referee.match import MatchSettings
from zsir_arena.referee.series import play_series


@pytest.mark.usefixtures("also_interleaved")
def test_a_flood_of_output_stalls_nothing_and_the_log_keeps_the_end(zsir):
    write_bot(
        "loud.py",
        """
        if first:
            sys.stdout.buffer.write(b"\\xff\\xfe" * 2_000_000)
            sys.stderr.buffer.write(b"\\x80" * 3_000_000)
            print("the end of match", match, "árvíztűrő")
        """,
    )
    run = zsir("match", "loud.py", "random", "--matches=2", "--jobs=1", "--json")
    assert run.endings == ["played"] * 2
    assert Path(run.json["logs"], "loud.log").stat().st_size <= LOG_LIMIT
    assert run.log("loud").endswith("the end of match 1 árvíztűrő\n")


def stubborn_family():
    write_bot("bot.py", top="signal.signal(signal.SIGTERM, signal.SIG_IGN)")
    return write(
        "wrapper.sh",
        f"""
        #!/bin/sh
        trap '' TERM INT HUP
        sleep 100 & echo $! >> pids
        env -i sleep 100 & echo $! >> pids
        (setsid sleep 100 & echo $! >> pids)
        "{sys.executable}" bot.py & echo $! >> pids
        echo $$ >> pids
        wait
        """,
        executable=True,
    )


def survivors():
    pids = list(map(int, Path("pids").read_text().split()))
    assert len(pids) == 5
    return list(filter(alive, pids))


def test_no_descendant_outlives_the_run(zsir):
    zsir("match", stubborn_family(), "random", "--matches=1")
    assert eventually(lambda: survivors() == [], seconds=5)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.usefixtures("also_interleaved")
def test_an_interrupt_keeps_finished_matches_and_costs_nobody_one(start_zsir, stop):
    arena = start_zsir(
        "match",
        stubborn_family(),
        "random",
        "--matches=999999",
        "--jobs=1",
        "--out=m.jsonl",
        "--json",
    )
    eventually(lambda: Path("m.jsonl").exists() and Path("m.jsonl").read_text().count("\n") > 3)
    os.killpg(arena.pid, stop)
    os.killpg(arena.pid, stop)
    run = arena.finish(128 + stop)
    assert run.endings == ["played"] * run.json["matches"]
    assert "Traceback" not in run.err
    assert eventually(lambda: survivors() == [], seconds=5)


@pytest.mark.parametrize(
    "command", ["match bot.py random", "tournament greedy random --dir=t --base-env=.venv"]
)
def test_an_interrupt_is_not_blamed_on_the_python_that_was_being_tried(start_zsir, command):
    write_bot("bot.py")
    interrupting = f'#!/bin/sh\nkill -INT -$PPID\nexec "{sys.executable}" "$@"'
    write(".venv/bin/python", interrupting, executable=True)
    assert "zsir:" not in start_zsir(*command.split()).finish(130).err


def test_odd_paths_and_a_bots_own_environment(zsir, here, monkeypatch):
    home = here / "Zsír bots" / "my bot"
    write(home / "helper.py", "WORD = 'helped'")
    write(home / "data.txt", "found")
    write_bot(
        home / "my bot.py",
        top="import helper; print(helper.WORD, open('data.txt').read(), sys.prefix, zsir.params)",
    )
    venv.create(home / ".venv")
    (packages,) = home.glob(".venv/lib/*/site-packages")
    (packages / "sdk.pth").write_text("\n".join(sys.path))
    (here / "elsewhere").mkdir()
    monkeypatch.chdir(here / "elsewhere")
    bot, out = "mély=../Zsír bots/my bot/my bot.py,depth=4,word=hi", home / "out put.jsonl"
    run = zsir("match", bot, "random", "--matches=1", "--out", out, "--json")
    assert verified(out)[0]["seats"] == ["mély", "random"]
    assert run.log("mély") == f"helped found {home}/.venv {{'depth': 4, 'word': 'hi'}}\n"


def test_the_active_environment_is_used_only_if_it_has_the_sdk(here, monkeypatch):
    venv.create(here / "active")
    monkeypatch.setenv("VIRTUAL_ENV", str(here / "active"))
    assert interpreter_for(here) == sys.executable
    (packages,) = here.glob("active/lib/*/site-packages")
    (packages / "sdk.pth").write_text("\n".join(sys.path))
    assert interpreter_for(here) == str(here / "active/bin/python")


@pytest.mark.parametrize(
    ("name", "source", "executable", "words"),
    [
        ("lost.py", None, False, ["lost.py", "no such file"]),
        ("plain.sh", "#!/bin/sh", False, ["plain.sh is not executable", "chmod +x"]),
        ("text.sh", "no interpreter", True, ["text could not be started", "format"]),
        ("typo.py", "def act(:", False, ["typo did not start", "SyntaxError"]),
        ("brief.py", "print('bye \\x1b[2J')", False, ["brief did not", "status 0", "bye \\x1b[2J"]),
    ],
)
def test_a_bot_that_cannot_start_is_an_error_and_no_result(zsir, name, source, executable, words):
    if source:
        write(name, source, executable)
    run = zsir("match", "random", name, "--jobs=1", "--out=m.jsonl", status=1)
    assert run.out == ""
    assert [word for word in words if word not in run.err] == []
    assert not Path("m.jsonl").exists()


@pytest.fixture
def loader(here):
    with Loader() as loader:
        yield loader


async def test_a_bot_that_never_says_hello(here, loader):
    async with open_seating(here) as seating:
        (seat,) = seating.seat(
            await loader.load([read_spec("sleep 60")]), LaunchOptions(ready_seconds=0.2)
        )
        with pytest.raises(BotError, match="sleep did not start: it did not say Hello"):
            await seat.prepare()


async def test_closing_a_seat_twice_waits_for_nothing(here):
    async with open_seating(here) as seating:
        (seat,) = seating.seat(
            [built_in("random")], LaunchOptions(ready_seconds=math.inf, exit_seconds=0)
        )
        await seat.prepare()
        await seat.close()
        with trio.fail_after(PATIENCE):
            await seat.close()


@pytest.mark.usefixtures("also_interleaved")
def test_one_bot_in_every_seat(zsir):
    write_bot("bot.py", "if first: print(view.seat, os.getpid())")
    run = zsir("match", "bot.py", "bot.py", "--players=4", "--matches=1", "--json")
    assert run.records[0]["seats"] == ["bot", "bot-2", "bot", "bot-2"]
    logs = sorted(log.read_text().split() for log in Path(run.json["logs"]).glob("*.log"))
    assert [seat for seat, _ in logs] == ["0", "1", "2", "3"]
    assert len({pid for _, pid in logs}) == 4


def test_two_files_of_one_name(zsir):
    write_bot("old/bot.py", top="print('old')")
    write_bot("new/bot.py", top="print('new')")
    run = zsir("match", "old/bot.py", "new/bot.py", "--matches=1", "--json")
    assert run.json["names"] == run.records[0]["seats"] == ["old/bot", "new/bot"]
    assert len(set(run.records[0]["versions"])) == 2
    assert (run.log("old_bot"), run.log("new_bot")) == ("old\n", "new\n")


@pytest.mark.parametrize("edited", ["bot.py", "helper.py"])
def test_a_changed_bot_is_not_restarted_as_the_same_one(zsir, edited):
    write("helper.py", "")
    edit = f"Path(__file__).with_name('{edited}').open('a').write('# edited'); 1 / 0"
    write_bot("bot.py", f"if match == 1: {edit}", top="import helper")
    run = zsir("match", "bot.py", "random", "--matches=5", "--jobs=1", "--json", status=1)
    assert run.endings == ["played", "crash"]
    assert "bot was changed during the run" in run.err


@pytest.mark.usefixtures("also_interleaved")
def test_no_bot_is_given_the_seed(zsir):
    write_bot("spy.py", "print(view._message)", top="print(sys.argv, dict(os.environ))")
    run = zsir("match", "spy.py", "random", "--matches=1", "--json")
    seed = run.json["seed"]
    assert len(seed) == 32
    assert "ZSIR_TOKEN" in run.log("spy")
    assert seed not in run.log("spy") + Path(run.json["records"]).read_text()


@pytest.mark.parametrize("matches", [1, 2])
async def test_where_others_wait_a_hang_after_a_match_is_an_error(loader, matches):
    write_stdio_bot("hangs", heard="if 'matchEnd' in message: time.sleep(600)")
    bots, results = await loader.load([read_spec("hangs"), read_spec("random")]), []

    async def play():
        async with open_seating(None) as seating:
            seats = seating.seat(bots, LaunchOptions(may_hang=False))
            for seat in seats:
                await seat.prepare()
            seats[0]._options = LaunchOptions(may_hang=False, ready_seconds=0.2)
            await play_series(seats, range(matches), MatchSettings(), results.append, print)

    with pytest.raises(ExceptionGroup) as raised:
        await play()
    assert raised.group_contains(BotError, match="hangs hung after a match: it did not say Ready")
    assert [result.record["ending"] for result in results] == ["played"]


@pytest.mark.parametrize(("seconds", "played"), [(3, 2), (0, 6)])
async def test_where_others_wait_the_time_between_matches_is_budgeted(
    loader, monkeypatch, seconds, played
):
    monkeypatch.setattr("zsir_arena.launch.launched_seat.SECONDS_BETWEEN_MATCHES", 0)
    write_stdio_bot("slow", heard=f"if 'matchEnd' in message: time.sleep({seconds})")
    bots, results, troubles = await loader.load([read_spec("slow"), read_spec("random")]), [], []
    async with open_seating(None) as seating:
        seats = seating.seat(bots, LaunchOptions(may_hang=False, ready_seconds=5.5))
        try:
            await play_series(seats, range(6), MatchSettings(), results.append, print)
        except BotError as error:
            troubles.append(error.trouble)
    assert len(results) == played
    assert ["between matches, on average" in trouble for trouble in troubles] == [True] * (
        played < 6
    )


def test_built_ins_alone_load_no_grpc(spawn):
    script = "import sys, zsir_arena; zsir_arena.play_match(['greedy', 'random'], matches=2)"
    run = spawn(sys.executable, "-c", f"{script}; print('grpc' in sys.modules)").finish()
    assert run.out == "False\n"


def test_a_short_run_of_slow_bots_still_uses_every_table(zsir):
    # The first table's match ends only once another table has played.
    wait = "while match == 0 and not Path('joined').exists(): time.sleep(0.01)"
    write_bot("bot.py", f"{wait}\nif match: Path('joined').touch()")
    run = zsir("match", "bot.py", "random", "--matches=2", "--jobs=2", "--reserve=50s", "--json")
    assert run.endings == ["played"] * 2


def test_a_bot_that_writes_its_own_files_plays_on_at_the_first_table(zsir):
    write("bot/stats.json", "")
    write_bot("bot/bot.py", "open('stats.json', 'a').write('x'); time.sleep(0.002)")
    run = zsir("match", "bot", "random", "--matches=60", "--jobs=2", "--json")
    assert run.endings == ["played"] * 60

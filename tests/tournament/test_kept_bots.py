"""Which processes play a tournament's matches, and what it says of its time."""

import re
from collections import defaultdict
from contextlib import ExitStack

import pytest

from kit.bots import write, write_bot
from kit.commands import eventually, meetings, stored
from zsir_arena.authoring.pace import Pace
from zsir_arena.common.format import Format
from zsir_arena.common.identity import Entrant
from zsir_arena.launch.program import Program
from zsir_arena.store.store import Store
from zsir_arena.tournament.estimate import Estimate
from zsir_arena.tournament.pairs_left import PairsLeft
from zsir_arena.tournament.passes import Passes
from zsir_arena.workers import recent_programs
from zsir_arena.workers.recent_programs import Leased, RecentPrograms

SIGNS = "return view.legal[0].with_note(own)"
NAMED = "own = os.urandom(8).hex()"


def processes(records):
    """By the name that each process gave itself, the entrants that it played as and against."""
    found = defaultdict(lambda: (set(), set()))
    for record in records:
        for move in ("1", "2"):
            side = (record["deals"][0]["leader"] + int(move) - 1) % 2
            own, against = found[record["notes"][move]]
            own.add(record["seats"][side])
            against.add(record["seats"][1 - side])
    return found


@pytest.mark.parametrize("options", [[], ["--trusted"], ["--trusted", "--players=4"]])
def test_a_process_is_kept_for_its_own_entrant_alone(zsir, options):
    write_bot("bot.py", SIGNS, top=NAMED)
    zsir(
        "tournament",
        *(f"{n}=bot.py" for n in "abc"),
        "--dir=t",
        "--matches=8",
        "--jobs=1",
        *options,
    )
    found = processes(stored("t")).values()
    assert all(len(own) == 1 for own, _ in found)
    assert any(len(against) == 2 for _, against in found)


@pytest.mark.parametrize(
    "leak",
    [
        "kept.append(b'x' * 6_000_000)",
        "kept.extend(open('/dev/null') for _ in range(8))",
        "open('/tmp/log', 'ab').write(b'x' * 2_000_000)",
    ],
)
def test_to_be_kept_costs_a_leaking_bot_no_forfeit(zsir, leak):
    write_bot("leaky.py", f"if first: {leak}", top="kept = []")
    bots = "leaky.py", "random", "greedy"
    options = "--dir=t", "--matches=20", "--jobs=1", "--gauntlet=leaky", "--memory=200MiB"
    zsir("tournament", *bots, *options)
    assert [record["ending"] for record in stored("t")] == ["played"] * 40
    assert "outgrown its limits" in zsir("bot", "logs", "leaky", "--dir=t").out


def test_recent_programs_are_released_when_too_many_or_too_old(monkeypatch):
    recent, released = RecentPrograms(), []

    def keep(name):
        leases = ExitStack()
        leases.callback(released.append, name)
        recent.keep(Entrant(name), Leased(Program(Entrant(name)), leases))

    monkeypatch.setattr(recent_programs, "_MOST_PROGRAMS", 2)
    for name in "aabc":
        keep(name)
    assert (released, recent.take(Entrant("a"))) == (["a", "a"], None)
    assert recent.take(Entrant("b")).program.entrant.name == "b"
    monkeypatch.setattr(recent_programs, "_MOST_SECONDS", 0)
    keep("d")
    assert released == ["a", "a", "c"]
    recent.release_all()
    assert released == ["a", "a", "c", "d"]


@pytest.mark.slow
def test_a_long_build_holds_up_one_table_only(start_zsir, here):
    write_bot("late/bot.py")
    build = f"while [ ! -e '{here}/go' ]; do sleep 0.1; done"
    write("late/bot.toml", f'build = "{build}"\nrun = "python bot.py"')
    bots = "late", "random", "greedy"
    arena = start_zsir("tournament", *bots, "--dir=t", "--matches=4", "--jobs=2", "--trusted")
    arena.expect("to play")
    eventually(lambda: stored("t"))
    (here / "go").touch()
    arena.finish()
    assert set(meetings(stored("t")).values()) == {4}


def test_no_batch_is_remembered_and_shares_are_marked(zsir, here):
    def batched(folder):
        with Store(here / folder) as store:
            marked = store.matches.think_times(1).batched
        assert marked == any(record["batched"] for record in stored(folder))
        return marked

    zsir("tournament", "random", "greedy", "--dir=shares", "--matches=20", "--trusted")
    zsir("tournament", "random", "greedy", "--dir=own", "--matches=20", "--trusted", "--no-batch")
    assert "--no-batch" in zsir("tournament", "--dir=own", "--matches=40").err
    assert (batched("shares"), batched("own")) == (True, False)


def test_a_dry_run_gives_the_time_and_names_the_slow_bot(zsir):
    write_bot("slow.py", "time.sleep(0.02)")
    options = "--dir=t", "--matches=100000", "--dry-run", "--jobs=1", "--json"
    run = zsir("tournament", "slow.py", "random", *options)
    assert run.json["estimated_seconds"] > 0
    assert re.search(r"--matches 20000 takes about .*\n.*slow takes \d+ ms a move", run.err)


def test_the_estimate_adds_up_moves_waits_and_starts():
    a, b, c = (Entrant(name, id=id) for id, name in enumerate("abc", 1))
    estimate = Estimate(Format())
    estimate.paces = {a: Pace(1, 0.1, 0, 0.01), b: Pace(3, 0.2, 0, 0.02), c: Pace(1, 0.1, 4)}
    moves = estimate.match_seconds((a, b)) / 0.03
    assert 16 < moves < 19
    assert estimate.match_seconds((a, c)) == pytest.approx(moves * 0.2 + 4)
    # From 20 to 100 are two passes, and so two starts.
    assert estimate.seconds({(a, b): 20}, 100, 2) == pytest.approx((80 * moves * 0.03 + 2 * 2) / 2)
    left = PairsLeft([a, c], 1000, {}, None, {})
    assert "c takes 4 s between matches" in estimate.describe(left, 1000, 1)


def test_quick_pairs_make_several_passes_at_once_but_not_the_first():
    passes = Passes(1000)
    assert [passes.goal(played, 1) for played in (0, 20, 70, 980)] == [20, 60, 180, 1000]
    assert [passes.goal(played, 0.004) for played in (0, 20, 380)] == [20, 380, 780]

"""`zsir tune`, its ranges and its optimiser."""

import os
import signal
import tomllib
from pathlib import Path
from random import Random

import pytest

from kit.bots import write, write_bot
from kit.commands import eventually
from zsir_arena.common.errors import UsageError
from zsir_arena.scheduling.options import TuningOptions
from zsir_arena.scheduling.saved_spec import SavedSpec
from zsir_arena.tuning.ranges import Range, read_ranges
from zsir_arena.tuning.spsa import Spsa
from zsir_arena.tuning.state import Tuning, read_tuning

MANIFEST = (
    '\ufeffrun = "bot.py"\r\n\r\n# Mine.\r\n[Params]\r\nskill = 0.2  # of 1\r\nword = "é"\r\n'
)


def skilled_bot(act="pass"):
    choose = "greedy.act(view) if view.rng.random() < skill else view.rng.choice(view.legal)"
    top = "from zsir.bots import greedy; skill = zsir.params['skill']"
    write_bot("bot/bot.py", f"{act}\nreturn {choose}", top=top, stateless=True)
    Path("bot/bot.toml").write_bytes(MANIFEST.encode())


@pytest.mark.slow
def test_it_finds_a_gain_and_writes_it_with_nothing_else_changed(zsir):
    skilled_bot()
    options = "--matches=400", "--seed=1", "--jobs=1", "--write", "--json"
    result = zsir("tune", "bot", "skill=0..1", *options).json
    best = result["best"]["skill"]
    assert best > 0.5
    assert (
        0
        < result["gain"]["elo_interval"][0]
        < result["gain"]["elo"]
        < result["gain"]["elo_interval"][1]
    )
    assert Path("bot/bot.toml").read_bytes() == MANIFEST.replace("0.2", str(best)).encode()
    Path("bot/bot.toml").write_bytes(by_hand := MANIFEST.replace("0.2", "0.3").encode())
    assert "have been changed" in zsir("tune", "--resume", result["folder"], "--write").err
    assert Path("bot/bot.toml").read_bytes() == by_hand
    assert "be beaten" in zsir("tune", "bot,skill=0", "skill=0..1", "--write", status=2).message


@pytest.mark.slow
def test_a_setting_that_crashes_is_reported_and_avoided(zsir):
    skilled_bot("assert skill < 0.4, 'too clever'")
    run = zsir("tune", "bot", "skill=0..1", "--matches=400", "--against=random", "--json")
    assert "too clever" in run.err
    assert run.json["failures"]
    assert all(failure["params"]["skill"] >= 0.4 for failure in run.json["failures"])
    assert run.json["best"]["skill"] < 0.4


@pytest.mark.slow
def test_it_survives_ctrl_c_and_says_plainly_that_there_is_no_gain(zsir, start_zsir):
    write_bot("bot/bot.py")
    write("bot/bot.toml", 'run = "bot.py"\n[params]\nidle = 3')
    arena = start_zsir("tune", "bot", "idle=1..9", "--matches=200", "--write")
    state = eventually(lambda: next(Path().glob("runs/*/tuning.json"), None))
    os.killpg(arena.pid, signal.SIGINT)
    stopped = arena.finish(130)
    assert f"zsir tune --resume {state.parent}" in stopped.err
    assert "not been tested" in stopped.out
    write_bot("bot/bot.py", "1 / 0")
    assert "There is no gain: no setting changed" in zsir("tune", "--resume", state.parent).out
    tuning = read_tuning(state.parent)
    assert sorted(trial for trial, _ in tuning.leads) == list(range(16))
    assert (tuning.failures, tomllib.loads(Path("bot/bot.toml").read_text())["params"]) == (
        [],
        {"idle": 3},
    )


def test_a_bot_that_cannot_play_as_it_is_is_an_error(zsir):
    write_bot("bot.py", "1 / 0")
    assert "ZeroDivisionError" in zsir("tune", "bot.py", "depth=1..3", status=1).err
    assert "--write needs" in zsir("tune", "bot.py", "depth=1..3", "--write", status=2).message
    assert "no parameters" in zsir("tune", "greedy", "depth=1..3", status=2).message


DEFAULTS = {"depth": 2, "greed": 0.5, "word": "x", "on": True}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("depth=1..8", Range("depth", 1, 8, True)),
        ("greed = 0 .. 1,", Range("greed", 0, 1, False)),
        ("greed=-1e-3...5", "NAME=LOW..HIGH"),
        ("greed=-.5..1E2", Range("greed", -0.5, 100, False)),
        ("depth=1...8", "NAME=LOW..HIGH"),
        ("depth=1-8", "NAME=LOW..HIGH"),
        ("greed=0,0..1,0", "NAME=LOW..HIGH"),
        ("depth=8..1", "from low to high"),
        ("depth=0.5..8", "write depth = 2.0"),
        ("dept=1..8", "It has depth, greed"),
        ("word=1..8", "only numbers"),
        ("on=0..1", "only numbers"),
    ],
)
def test_ranges_as_people_type_them(text, wanted):
    if isinstance(wanted, Range):
        assert read_ranges([text], DEFAULTS, declared=True) == [wanted]
    else:
        with pytest.raises(UsageError, match=wanted):
            read_ranges([text], DEFAULTS, declared=True)


@pytest.mark.parametrize("scale", [1, 0.001])
def test_the_optimiser_needs_no_step_size(scale):
    best, rng, spsa = (0.8, 0.1, 0.5), Random(1), Spsa([0.2, 0.6, 0.9], [0, 0, 0], 160)
    for trial in range(160):
        one, other = (
            sum((at - to) ** 2 for at, to in zip(places, best, strict=True))
            for places in spsa.settings(trial, "seed")
        )
        spsa.learn(trial, "seed", scale * (other - one + rng.gauss(0, 0.1)))
    assert spsa.best == pytest.approx(best, abs=0.06)


@pytest.mark.parametrize(("against", "elo"), [(0, 70.4), (1, 140.9), (2, 140.9)])
def test_the_last_test_is_on_fresh_deals_and_within_the_budget(against, elo):
    bot = SavedSpec("", (), "", "")
    tuning = Tuning(bot, [bot] * against, [], {}, TuningOptions(matches=200), None, False)
    parts, each = (*tuning.trials, *tuning.test_parts), tuning.pairs_a_round
    numbers = [n for part in parts for at in range(each) for n in tuning.pairs_against(at, part)]
    assert numbers == list(range(50 if against else 100))
    tuning.tested = {n: [(0.6, 0.4)] * len(part) * each for n, part in enumerate(tuning.test_parts)}
    assert tuning.gain().elo == pytest.approx(elo, abs=0.1)


def searched(elo_at, start, matches, seed, exact_ties, at_once=1):
    """A tuning after its trials, each of which is drawn from the settings' true strengths."""
    ranges, rng = [Range(str(n), 0, 1, False) for n in range(len(start))], Random(seed)
    defaults, bot = {str(n): at for n, at in enumerate(start)}, SavedSpec("", (), "", "")
    options = TuningOptions(matches=matches, seed=str(seed))
    tuning = Tuning(bot, [], ranges, defaults, options, None, False)
    search, trials = tuning.search(), tuning.trials
    for first in range(0, len(trials), at_once):
        begun = {n: search.settings(n) for n in range(len(trials))[first : first + at_once]}
        for trial, (one, other) in reversed(begun.items()):
            gap, played = elo_at(one) - elo_at(other), 2 * len(trials[trial])
            wins = sum(rng.random() < 1 / (1 + 10 ** (-gap / 400)) for _ in range(played))
            lead = 0.0 if exact_ties and not gap else 2 * wins / played - 1
            search.learn(trial, lead)
            tuning.leads.append((trial, lead))
    assert tuning.search().spsa.path == search.spsa.path
    return tuning


@pytest.mark.parametrize("at_once", [1, 8])
@pytest.mark.parametrize(
    ("elo_at", "start", "exact_ties"),
    [
        (lambda at: 300 * (at[0] > 0.7), [0.1], True),
        (lambda at: 300 * (at[0] > 0.9), [0.1], False),
        (lambda at: 300 * (0.6 < at[0] < 0.75), [0.0], True),
        (lambda at: 300 * (at[2] < 0.1) - 400 * (at[0] - 0.5) ** 2, [0.3, 0.5, 0.9], False),
        (lambda at: 300 * (at[0] > 0.6 and at[1] > 0.6), [0.1, 0.1], True),
    ],
    ids=["a step", "a step in noise", "a band", "one of three", "two together"],
)
def test_the_search_leaves_a_flat_stretch(elo_at, start, exact_ties, at_once):
    for seed in range(10):
        tuning = searched(elo_at, start, 8000, seed, exact_ties, at_once)
        assert elo_at(tuning.search().spsa.best) > 250


def test_a_saved_search_goes_on_from_where_it_was(here):
    tuning = searched(lambda at: 300 * (at[0] > 0.7), [0.1], 400, 1, exact_ties=True)
    tuning.save(here)
    assert read_tuning(here).search().spsa.path == tuning.search().spsa.path
    assert tuning.search().spsa.best[0] > 0.7


@pytest.mark.parametrize("option", ["--players=2", "--target=0", "--seed=", "--matches=20000"])
def test_resume_drops_no_option(zsir, option):
    assert "--resume takes only" in zsir("tune", "--resume=runs", option, status=2).message


def test_a_tuning_from_before_probes_keeps_its_path():
    tuning = searched(lambda at: 100 * at[0], [0.1], 400, 1, exact_ties=False)
    tuning.plans.clear()
    spsa = Spsa([0.1], [0], len(tuning.trials))
    for trial, lead in tuning.leads:
        spsa.learn(trial, tuning.seed, lead)
    assert tuning.search().spsa.path == spsa.path

"""The one model of a run's options: the commands follow it, and it is saved and compared."""

import inspect
import json
from dataclasses import fields
from pathlib import Path

import pytest

from kit.bots import write_bot
from kit.released import released_project
from zsir_arena.cli.match import match
from zsir_arena.cli.tournament import tournament
from zsir_arena.cli.tune import tune
from zsir_arena.common.clock import Clock
from zsir_arena.common.format import Format
from zsir_arena.match.play import play_match
from zsir_arena.scheduling.options import (
    MatchOptions,
    TournamentOptions,
    TuningOptions,
    as_typed,
    changes,
)
from zsir_arena.store.store import Store
from zsir_arena.tuning.state import read_tuning


@pytest.mark.parametrize(
    ("function", "model", "for_one_run"),
    [
        (match, MatchOptions, "context jobs out listen resume as_json"),
        (play_match, MatchOptions, "jobs out listen resume report"),
        (
            tune,
            TuningOptions,
            "context bot ranges against partner write resume jobs cluster as_json",
        ),
        (
            tournament,
            TournamentOptions,
            "context folder bots download roster budget dry_run forget as_json",
        ),
    ],
)
def test_an_option_is_in_the_model_unless_it_is_for_one_run(function, model, for_one_run):
    parameters = inspect.signature(function).parameters
    assert parameters.keys() - set(for_one_run.split()) == set(model.names())
    for option in fields(model):
        assert parameters[option.name].default in (None, option.default)


@pytest.mark.parametrize(
    "options",
    [
        MatchOptions(bots=("a", "b"), sprt=(0, 10), batch=False),
        TuningOptions(target=5),
        TournamentOptions(gauntlet="Első", jobs=3, base_env="/not-utf-8-\udcff"),
    ],
)
def test_saved_options_are_read_back(options):
    assert options.from_saved(json.loads(json.dumps(options.as_dict()))) == options


def test_another_spelling_is_no_change():
    new = {"move_time": "1000ms", "memory": "1024MiB", "reserve": "0", "batch": False}
    changed = changes(TournamentOptions().as_dict(), new | {"all_versions": True})
    assert as_typed(changed) == "--reserve 0 --no-batch --all-versions"


def test_an_earlier_tuning_keeps_its_options(zsir):
    released_project()
    file = Path("tuning/tuning.json")
    earlier = json.loads(file.read_text())
    file.write_text(json.dumps(earlier | {"format": [4, 5, [1234, 0]]}))
    tuning = read_tuning(file.parent)
    assert tuning.format == Format(4, 5, Clock(1234, 0))
    assert (tuning.options.matches, tuning.seed) == (200, "1")
    tuning.save(file.parent)
    assert read_tuning(file.parent) == tuning
    for damaged in [], {}, earlier | {"seed": None}, earlier | {"format": [2, 1, 3]}:
        file.write_text(json.dumps(damaged))
        assert "is damaged" in zsir("tune", "--resume=tuning", status=1).message


def test_exported_options_fill_only_what_the_user_left_open(zsir):
    write_bot("mine.py")
    own = "--target=5", "--move-time=2s", "--no-batch", "--trusted", "--budget=0"
    zsir("tournament", "mine.py", "greedy", "--dir=t", *own)
    zsir("export", "t", "--bots=final")
    file = Path("final/.zsir-options.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"cluster": "no", "matches": 7}))
    final = "tournament", "final/mine.zip", "greedy", "--dir=f", "--trusted", "--budget=0"
    told = zsir(*final, "--target=1").err
    assert "exported from: --move-time 2000ms --no-batch\n" in told
    assert "which had --target 5\n" in told
    with Store(Path("f")) as store:
        expected = TournamentOptions(move_time="2000ms", batch=False, trusted=True)
        assert store.tournament_options == expected
    assert "which had --target 5\n" in zsir(*final).err
    assert "exported from: --target 5\n" in zsir(*final, "--forget=target").err
    file.write_text('{"players": "many"}')
    assert "is damaged" in zsir(*final, status=1).err


def test_damaged_options_in_a_store_are_named(zsir):
    with Store(Path("t"), create=True, kind="tournament") as store:
        store.keep_options({"matches": "many"})
    assert "t remembers are damaged" in zsir("tournament", "--dir=t", status=1).message

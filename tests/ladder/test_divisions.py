"""One site with several divisions."""

import json
from pathlib import Path

import pytest

from kit.bots import write, write_bot, write_stdio_bot
from kit.commands import eventually
from kit.ladder import Served
from kit.visitor import words
from zsir_arena.common.errors import ArenaError
from zsir_arena.ladder.config import load_config


def exported(zsir, *options):
    return list(map(json.loads, zsir("export", "l", *options).out.splitlines()))


def test_each_division_has_its_own_format_field_and_limits(zsir, start_zsir, as_holder, here):
    divisions = {
        "solo": {},
        "párok": {"players": 4, "bots_per_account": 1, "built_ins": ["greedy"]},
    }
    settings = {"built_ins": ["random"], "most_matches": 8, "move_time": "3s"}
    ladder = Served(start_zsir, "--trusted", divisions=divisions, **settings)
    anna, bela = ladder.account("anna"), ladder.account("bela")
    manifest = Path(write_stdio_bot("mine"), "bot.toml")
    write(manifest, f'build = "echo built >> {here}/builds"\n{manifest.read_text()}')
    zsir("pack", "mine", "--out=mine.zip")

    def submit(token, bot, *options, status=0):
        return as_holder(token, "submit", bot, *ladder.access, *options, status=status)

    assert "now plays in solo" in submit(anna, "mine.zip").out
    builds = Path("builds").read_text()
    assert "now plays in párok" in submit(anna, "mine.zip", "--division=PÁROK").out
    assert Path("builds").read_text() == builds
    assert "retire one first" in submit(anna, "b=mine.zip", "--division=párok", status=1).err
    submit(anna, "b=mine.zip")
    assert "is taken" in submit(bela, "b=mine.zip", "--division=párok", status=1).err
    assert "are: solo, párok" in submit(bela, "c=mine.zip", "--division=x", status=1).err

    for division in divisions:
        ladder.await_matches("mine", division=division)
    assert ladder.ratings("párok").keys() == {"mine", "greedy"}
    assert "greedy" not in ladder.ratings()
    for options, players in ([], 2), (["--division=párok"], 4):
        formats = {(r["players"], r["clock"]["move_time_ms"]) for r in exported(zsir, *options)}
        assert formats == {(players, 3000)}
    refusal = zsir("bot", "exclude", "b", "--dir=l", "--division=párok", status=1).message
    assert "add --division solo" in refusal

    assert "hosts all bots" in ladder.dial(bela, division="párok").ending()[1]
    assert "not one of solo, párok" in ladder.dial(bela, division="x").ending()[1]
    ladder.remote_bot(bela, division="solo").receive("question")

    visitor, number = ladder.visitor(), ladder.ratings("párok")["mine"]["id"]
    for path, led_to in [
        ("", "/divisions/solo/"),
        ("matrix/?division=párok", "/divisions/párok/matrix/"),
        ("divisions/párok", "/divisions/párok/"),
        ("divisions/párok/matrix", "/divisions/párok/matrix/"),
        (f"bots/{number}/", f"/divisions/párok/bots/{number}/"),
        ("divisions/párok/api/standings", "/divisions/párok/api/standings"),
    ]:
        page = visitor.get(path)
        assert (page.status_code, page.url.path) == (200, led_to)
    for path in "divisions/x/", "api/standings?division=x", f"divisions/solo/bots/{number}/":
        assert visitor.get(path).status_code == 404


@pytest.mark.slow
def test_a_division_that_is_left_out_stays_as_it_ended(zsir, start_zsir, as_holder):
    ladder = Served(start_zsir, "--trusted", built_ins=["random"], most_matches=8)
    token = ladder.account("anna")
    as_holder(token, "submit", write_stdio_bot("mine"), *ladder.access)
    ladder.await_matches("mine")
    ladder.process.stop()
    before = exported(zsir)

    write("l/ladder.toml", "[divisions.main]\nplayers = 4\n[divisions.spring]")
    assert "division main are of 2 players" in zsir("serve", "l", "--web=0", status=1).message
    write("l/ladder.toml", '[divisions.spring]\nbuilt_ins = ["greedy"]')
    ladder.start()
    assert "add [divisions.main]" in ladder.process.err
    assert "spring" in as_holder(token, "submit", "mine", *ladder.access).out
    ladder.await_matches("mine")
    for command in ["submit", "mine"], ["bot", "retire", "mine"]:
        refusal = as_holder(token, *command, *ladder.access, "--division=main", status=1).err
        assert "main has closed" in refusal
    assert exported(zsir, "--division=main") == before
    assert "mine" in words(ladder.visitor().get("divisions/main/"))
    for path in f"matches/{before[0]['id']}/", "matches/~1/":
        assert ladder.visitor().get(path).url.path == f"/divisions/main/{path}"
    assert json.loads(ladder.get("api/matches/1"))["deals"] == before[0]["deals"]

    zsir("export", "l", "--backup=arena.sqlite")
    assert "mine.zip" in zsir("export", ".", "--bots=final", "--division=main").out


@pytest.mark.slow
def test_each_division_has_its_own_memory_limit(start_zsir, as_holder):
    divisions = {"small": {"memory": "150MiB"}, "large": {}}
    ladder = Served(start_zsir, built_ins=["random"], most_matches=8, divisions=divisions)
    token = ladder.account("anna")
    write_bot("big.py", top="kept = b'x' * 200_000_000; time.sleep(0.3)")
    assert "memory" in as_holder(token, "submit", "big.py", *ladder.access, status=1).err.lower()
    as_holder(token, "submit", "big.py", *ladder.access, "--division=large")
    ladder.await_matches("big", division="large")
    assert ladder.ratings("large")["big"]["forfeits"] == 0


@pytest.mark.slow
def test_a_bot_says_why_it_is_not_playing(zsir, start_zsir, as_holder, here):
    divisions = {"alone": {"built_ins": []}, "short": {"most_matches": 4}, "long": {}}
    ladder = Served(
        start_zsir, "--trusted", built_ins=["random"], settled_within=1, divisions=divisions
    )
    token = ladder.account("anna")
    write_stdio_bot("mine", f"time.sleep(0.01); assert not os.path.exists('{here}/broken')")

    def listed(division, *access):
        options = [*(access or ladder.access), f"--division={division}", "--json"]
        versions = as_holder(token, "bot", "list", *options).json["versions"]
        return next(version for version in versions if version["name"] == "mine")

    for division, activity in ("alone", "no opponent"), ("short", "settled"), ("long", "playing"):
        as_holder(token, "submit", "mine", *ladder.access, f"--division={division}")
        eventually(lambda d=division, a=activity: listed(d, "--dir=l")["activity"] == a)
    assert (listed("short")["activity"], listed("short")["provisional"]) == ("settled", True)
    assert "provisional" in ladder.get("divisions/short/")
    write("broken", "")
    eventually(lambda: listed("long", "--dir=l")["activity"].startswith("paused until 20"))
    assert "it forfeited 10 matches in a row" in listed("long")["activity"]
    ladder.process.process.kill()
    ladder.process.process.wait()
    assert listed("short", "--dir=l")["activity"] == "the ladder is stopped"


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("[divisions.a]\nplayers = 3", 'under [divisions.a]: "players" is 2 or 4, not 3'),
        ("[divisions.a]\nplayres = 4", 'did you mean "players"'),
        ("[divisions.a]\nopen_sign_up = true", '"open_sign_up" is for the whole site'),
        ('[divisions."a b"]', "letters, digits"),
        ("[divisions.a]\n[divisions.A]", "another division has that name"),
        ("[division.a]", 'did you mean "divisions"'),
        ("[divisions]\nplayers = 4", "such as [divisions.NAME]"),
        ('[divisions.a]\nmove_time = "0"', "at least 1ms"),
    ],
)
def test_divisions_that_are_refused(here, settings, said):
    write("ladder.toml", settings)
    with pytest.raises(ArenaError) as raised:
        load_config(here)
    assert said in str(raised.value)


def test_divisions_come_back_with_a_restored_backup(here):
    write("ladder.toml", 'target = 5\n[Divisions.a]\nMove-Time = "2s"\n[Divisions.b]\nplayers = 4')
    config = load_config(here)
    formats = [own.format[:3] for own in config.by_division().values()]
    assert formats == [(2, 5, (2000, 30_000)), (4, 5, (1000, 5000))]
    Path("ladder.toml").unlink()
    assert load_config(here, config.remembered).by_division() == config.by_division()

import json
import signal
import sys
import tomllib
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
import trustme

from kit.bots import write, write_bot, write_stdio_bot
from kit.commands import eventually, meetings, stored
from kit.ladder import Served
from zsir_arena.ladder.config import Config, load_config


@pytest.mark.slow
def test_two_accounts_over_tls_through_a_restart(zsir, start_zsir, as_holder):
    ladder = Served(start_zsir, tls=True, built_ins=["random"], settled_within=1)
    anna, bela = (zsir("user", "add", name, "--dir=l").out.strip() for name in ("anna", "bela"))
    noting = "return view.legal[0].with_note(f'secret of {NAME}')"
    write_bot("hosted/bot.py", noting, top="NAME = 'anna'; print('hosted output')")
    write_bot("home.py", noting, top="NAME = 'bela'; print(os.environ)")
    assert "is accepted" in as_holder(anna, "submit", "hosted,depth=3", *ladder.access).out
    remote = start_zsir("connect", "home.py", *ladder.access, env={"ZSIR_TOKEN": bela})
    ladder.await_matches("hosted")
    eventually(lambda: meetings(stored("l"))["home hosted"])

    ladder.process.process.terminate()
    first_log = ladder.process.finish(0).err
    before = stored("l")
    ladder.start()
    for name in ("hosted", "home"):
        ladder.await_matches(name, more_than=sum(name in record["seats"] for record in before))
    assert ladder.ratings()["home"]["online"]

    for command in ("logs", "records", "retire", "rollback"):
        refusal = as_holder(bela, "bot", command, "hosted", *ladder.access, status=1).err
        assert "you have no bot" in refusal or "taken" in refusal
    assert "taken" in as_holder(bela, "submit", "Hosted=home.py", *ladder.access, status=1).err
    assert ladder.dial(anna, name="HOME").ending()[0] == "PERMISSION_DENIED"
    assert "hosted output" in as_holder(anna, "bot", "logs", "hosted", *ladder.access).out
    own = as_holder(bela, "bot", "records", "home", *ladder.access).out
    assert "secret of bela" in own
    assert "secret of anna" not in own
    assert "depth" not in own
    public = ladder.get("api/records") + ladder.get("matches/~1/")
    assert "secret" not in public
    assert "depth" not in public

    remote.process.send_signal(signal.SIGINT)
    assert "home won" in remote.finish(130).out
    ladder.process.process.kill()
    assert stored("l")[: len(before)] == before
    assert {record["ending"] for record in stored("l")} == {"played"}
    (bots_log,) = Path().glob("runs/*/home.log")
    told = first_log + ladder.process.err + bots_log.read_text()
    kept = b"".join(file.read_bytes() for file in Path("l").glob("arena.sqlite*"))
    assert "ZSIR_TOKEN" in told
    assert [token for token in (anna, bela) if token in told or token.encode() in kept] == []
    assert all("event" in json.loads(line) for line in first_log.splitlines())


def test_a_certificate_is_suggested_only_where_it_may_help(start_zsir, as_holder):
    ladder = Served(start_zsir, tls=True, built_ins=[])
    token, (_, server) = ladder.account("anna"), ladder.access
    trustme.CA().cert_pem.write_to_path("other.pem")
    for options in [], ["--ca=other.pem"]:
        assert "--ca FILE" in as_holder(token, "bot", "list", server, *options, status=1).err

    write_stdio_bot("slow", top="time.sleep(600)")
    upload = start_zsir("submit", "slow", *ladder.access, env={"ZSIR_TOKEN": token})
    upload.expect("After ")
    ladder.process.process.terminate()
    ladder.process.finish()
    for run in upload.finish(1), as_holder(token, "bot", "list", *ladder.access, status=1):
        assert "cannot reach a ladder" in run.err
        assert "--ca" not in run.err


def test_versions_quotas_and_deadlines(zsir, start_zsir, as_holder):
    ladder = Served(start_zsir, built_ins=[], bots_per_account=1, submissions_per_day=5)
    token = ladder.account("anna")

    def author(*arguments, **options):
        return as_holder(token, *arguments, *ladder.access, **options)

    def statuses():
        return [v["status"] for v in author("bot", "list", "--json").json["versions"]]

    write_stdio_bot("mine", top="# first")
    author("submit", "mine")
    deadline = datetime.now().astimezone().isoformat()
    write_stdio_bot("mine", "move = turn['hand'][0]")
    assert 'check "pass as the only move"' in author("submit", "mine", status=1).err
    assert statuses() == ["active", "failed"]
    write_stdio_bot("mine", top="# third")
    author("submit", "mine")
    assert statuses() == ["replaced", "failed", "active"]
    assert "1 bots; retire one first" in author("submit", "other=mine", status=1).err

    zsir("export", "l", "--bots=final", f"--as-of={deadline}")
    assert b"# first" in zipfile.ZipFile("final/mine.zip").read("bot.py")
    author("bot", "rollback", "mine")
    assert statuses() == ["active", "failed", "replaced"]
    author("bot", "retire", "mine")
    ladder.remote_bot(token, name="mine")
    eventually(lambda: statuses() == ["replaced", "failed", "replaced", "active"])
    author("bot", "retire", "mine")
    author("submit", "other=mine")
    assert "5 new versions in 24 hours" in author("submit", "other=mine", status=1).err
    assert "ok" in zsir("tournament", "final/mine.zip", "--dir=t", "--dry-run").out

    zsir("export", "l", "--backup=arena.sqlite")
    assert "other" in zsir("user", "list", "--dir=.").out


@pytest.mark.slow
def test_after_a_kill_every_match_counts_once(zsir, start_zsir):
    ladder = Served(start_zsir, "--trusted", built_ins=["random", "greedy"], settled_within=1)
    ladder.await_matches("greedy")
    reported = ladder.ratings()["greedy"]["matches"]
    ladder.process.process.kill()
    ladder.process.finish(-signal.SIGKILL)
    before = stored("l")
    assert len(before) >= reported

    Path("l/ladder.toml").write_text(
        f'built_ins = ["random", "greedy"]\nmost_matches = {len(before) + 1}'
    )
    ladder.start()
    ladder.await_matches("greedy", more_than=len(before))
    eventually(lambda: "zsir_tables 0.0" in ladder.get("metrics"))
    ladder.process.process.terminate()
    ladder.process.finish()
    ladder.start()
    after = stored("l")
    assert after[: len(before)] == before
    assert len({record["id"] for record in after}) == len(after)
    Path("all.jsonl").write_text(zsir("export", "l").out)
    for rated in zsir("rate", "all.jsonl", "--json").json["ratings"]:
        assert rated.items() <= ladder.ratings()[rated["name"]].items()


def test_with_no_set_up_it_rates_the_built_ins(start_zsir):
    ladder = Served(start_zsir)
    ladder.await_matches("random")
    eventually(lambda: "zsir_matches_total 0.0" not in ladder.get("metrics"))
    metrics = ladder.get("metrics")
    assert 'zsir_forfeits_total{reason="timeout"} 0.0' in metrics
    assert "zsir_referee_delay_seconds_count 0.0" not in metrics
    assert f" --server {ladder.address}<" in ladder.get("join/")


@pytest.mark.slow
def test_it_rests_when_ratings_have_settled_and_keeps_an_accounts_bots_apart(start_zsir, as_holder):
    ladder = Served(start_zsir, "--trusted", built_ins=["random"], most_matches=10)
    token = ladder.account("anna")
    for name in "ab":
        as_holder(token, "submit", write_stdio_bot(name), *ladder.access)
        ladder.await_matches(name)
    eventually(lambda: "zsir_tables 0.0" in ladder.get("metrics"))
    assert set(meetings(stored("l"))) == {"a random", "b random"}


@pytest.mark.slow
def test_a_broken_bot_is_rested_while_the_others_play(start_zsir, as_holder, here):
    ladder = Served(start_zsir, "--trusted", built_ins=["random", "greedy"], settled_within=1)
    broken = here / "broken"
    write_stdio_bot("shaky", top=f"assert not os.path.exists('{broken}')")
    as_holder(ladder.account("anna"), "submit", "shaky", *ladder.access)
    broken.touch()
    ladder.process.expect('"resting", "bot": "shaky"')
    ladder.await_matches("greedy", more_than=len(stored("l")))
    broken.unlink()
    ladder.process.expect('"recovered", "bot": "shaky"')


@pytest.mark.slow
def test_a_full_disk_stops_it_cleanly(spawn, here):
    (here / "small").mkdir()
    zsir = f"'{sys.executable}' -m zsir_arena"
    script = f"""
        printf 'built_ins = ["random", "greedy"]\\nsettled_within = 1' > small/ladder.toml
        {zsir} serve small --listen 0 --web 0 --trusted
        echo status $?; {zsir} export small > kept.jsonl && {zsir} verify kept.jsonl
    """
    disk = "--dev-bind", "/", "/", "--size", 600_000, "--tmpfs", here / "small"
    run = spawn("bwrap", *disk, "sh", "-c", script).finish()
    assert "status 1\n" in run.out
    assert "all by the rules" in run.out
    assert "disk is full" in run.err
    assert "Traceback" not in run.err


def test_the_written_settings_are_the_defaults(here):
    assert load_config(here) == Config()
    shown = tomllib.loads(
        (here / "ladder.toml").read_text().replace("\n# ", "\n").split("\n\n", 1)[1]
    )
    assert set(shown) == Config.model_fields.keys() - {"divisions"}
    assert Config(**shown).model_dump(exclude={"reserve"}) == Config().model_dump(
        exclude={"reserve"}
    )
    assert Config(**shown).format == Config().format
    assert Config(players=4).format.clock.reserve_ms == 5000


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ('listen = "0.0.0.0:0"', "behind_tls_proxy"),
        ('web = "0.0.0.0:0"', "behind_tls_proxy"),
        ("move_time = 1", '"move_time" is a time with a unit'),
        ('reserve = "long"', '"reserve" is wrong'),
        ("players = 3", '"players" is 2 or 4, not 3'),
        ("bots_per_acount = 3", 'did you mean "bots_per_account"'),
        ('tls_key = "k"', "go together"),
        ('tls_key = "ladder.toml"\ntls_certificate = "ladder.toml"', "not a certificate"),
    ],
)
def test_settings_that_are_refused(zsir, setting, words):
    write("l/ladder.toml", setting)
    assert words in zsir("serve", "l", status=1).message

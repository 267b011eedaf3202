"""An upload counts from when it ended, and a final is played as its ladder was."""

import csv
import signal
from datetime import UTC, datetime
from pathlib import Path

import pytest

from kit.bots import write, write_bot, write_stdio_bot
from kit.commands import eventually, meetings, stored
from kit.ladder import Served
from kit.wheels import write_wheel
from zsir_arena.common.identity import Entrant
from zsir_arena.store.store import Store


def statuses(zsir):
    return {
        v["name"]: v["status"] for v in zsir("bot", "list", "--dir=l", "--json").json["versions"]
    }


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_an_upload_outlasts_a_stop_in_its_build(zsir, start_zsir, here, stop):
    ladder, submits = Served(start_zsir, "--trusted", built_ins=[]), []
    for name, end in ("good", "true"), ("bad", "false"):
        manifest = Path(write_stdio_bot(name), "bot.toml")
        wait = f"touch {here}/{name}-begun; until [ -e {here}/go ]; do sleep 0.1; done; {end}"
        write(manifest, f'build = "{wait}"\n{manifest.read_text()}')
        write(f"{name}/weights", f"weights of {name}")
        submits.append(
            start_zsir("submit", name, *ladder.access, env={"ZSIR_TOKEN": ladder.account(name)})
        )
        submits[-1].expect("building")
    deadline = f"--as-of={datetime.now(UTC).isoformat()}"
    ladder.process.process.send_signal(stop)
    ladder.process.process.wait()
    assert "The ladder has the whole upload" in submits[0].finish(1).err
    refusal = zsir("export", "l", "--bots=final", deadline, status=1).message
    assert ("good (good), bad (bad)" in refusal, Path("final").exists()) == (True, False)

    write("go", "")
    ladder.start()
    eventually(lambda: statuses(zsir) == {"good": "active", "bad": "failed"})
    assert "good.zip" in zsir("export", "l", "--bots=final", deadline).out
    eventually(
        lambda: (
            [f.read_text() for f in Path("l/cache").glob("*/*/*/weights")] == ["weights of good"]
        )
    )
    eventually(lambda: len(list(Path("l/cache").glob("*.json"))) == 1)
    with Store(Path("l")) as store:
        assert (
            store.uploads.waiting(),
            store.database.value("SELECT count(*) FROM snapshots"),
        ) == ([], 1)


def test_an_upload_that_was_held_does_not_displace_a_later_one(here):
    with Store(here, create=True) as store:
        bot = store.bots.add_bot(Entrant("a"))
        early, late = (store.bots.add_version(bot, Entrant("a", hash)) for hash in "12")
        store.bots.accept(late, 200.0)
        store.bots.accept(early, 100.0)
        assert store.bots.named("a").id == late
        assert [store.bots.current_at(at)[0].id for at in (150, 250)] == [early, late]


@pytest.mark.slow
def test_an_upload_waits_while_the_ladders_pip_cannot_work(
    zsir, start_zsir, as_holder, here, monkeypatch
):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(here / "wheels"))
    ladder = Served(start_zsir, "--trusted", built_ins=[])
    write_bot("needy/bot.py", top="import tiny")
    write("needy/requirements.txt", "tiny")
    told = as_holder(ladder.account("anna"), "submit", "needy", *ladder.access, status=1).err
    assert ("no fault of its own" in told, statuses(zsir)) == (True, {})
    ladder.process.expect('"held".*pip is set to use no index')
    write_wheel("tiny")
    eventually(lambda: statuses(zsir) == {"needy": "active"})


@pytest.mark.slow
def test_a_final_has_its_ladders_settings_and_no_account_meets_itself(zsir, start_zsir, as_holder):
    ladder = Served(start_zsir, "--trusted", built_ins=[], players=4, reserve="7s", memory="300MiB")
    ring, other = ladder.account("ring"), ladder.account("other")
    write_bot("pairs.py", "assert view.players == 4")
    for token, name in (ring, "boss"), (ring, "pawn"), (other, "rival"):
        as_holder(token, "submit", f"{name}=pairs.py", *ladder.access)
    zsir("export", "l", "--bots=final")
    final = "tournament", *Path("final").glob("*.zip"), "greedy", "--matches=2"
    assert "would play 10 matches" in zsir(*final, "--dir=cup", "--dry-run").err
    assert (
        "--players 4 --reserve 7000ms --no-batch --memory 300MiB" in zsir(*final, "--dir=cup").err
    )
    zsir("tournament", "--dir=cup", "--matches=3")
    records = stored("cup")
    assert {(record["players"], record["clock"]["reserve_ms"]) for record in records} == {(4, 7000)}
    assert (len(meetings(records)), meetings(records)["boss pawn"]) == (5, 0)
    rows = csv.DictReader(zsir("export", "cup", "--standings").out.splitlines())
    assert {row["complete"] for row in rows} == {"yes"}
    assert (
        "which had --reserve 7000ms" in zsir(*final, "--dir=other", "--reserve=1s", "--dry-run").err
    )


def test_a_bot_that_gives_no_name_does_not_get_its_accounts(zsir, start_zsir):
    ladder = Served(start_zsir, "--trusted", built_ins=[])
    token = ladder.account("s1042@school")
    for version in "1", "2":
        ladder.remote_bot(token, name="", version=version).close()
        eventually(lambda v=version: ladder.process.err.count('"left"') == int(v))
    (name,) = statuses(zsir)
    assert (name[:4], "s1042" in ladder.get("api/standings")) == ("bot-", False)

"""Exclusion, retirement and revocation, and which versions and names stand."""

import grpc
import pytest

from kit.bots import write_stdio_bot
from kit.commands import eventually, stored
from kit.ladder import Served
from kit.network import READY, answer


def play_match(bot, question):
    """To its end, without saying Ready for the next."""
    bot.send(answer(question))
    while not (message := next(bot.stream)).HasField("match_end"):
        if message.HasField("question"):
            bot.send(answer(message.question))


@pytest.mark.parametrize(
    ("command", "told"), [("exclude", "was excluded by the organiser"), ("retire", "was retired")]
)
def test_a_connected_bot_finishes_its_match_and_gets_no_other(zsir, start_zsir, command, told):
    ladder = Served(start_zsir, "--trusted", built_ins=["random"], settled_within=1)
    bot = ladder.remote_bot(ladder.account("anna"))
    question = bot.receive("question")
    zsir("bot", command, "anna", "--dir=l")
    play_match(bot, question)
    bot.send(READY)
    with pytest.raises(grpc.RpcError):
        next(bot.stream)
    assert bot.ending() == ("PERMISSION_DENIED", f"This bot {told}.")
    assert [record["ending"] for record in eventually(lambda: stored("l"))] == ["played"]


def test_a_match_cut_short_by_a_revocation_is_void(zsir, start_zsir):
    ladder = Served(start_zsir, "--trusted", built_ins=["random"], settled_within=1)
    bot = ladder.remote_bot(ladder.account("anna"))
    bot.receive("question")
    zsir("user", "revoke", "anna", "--dir=l")
    assert bot.ending() == ("UNAUTHENTICATED", "This bot has a token that was revoked.")
    other = ladder.remote_bot(ladder.account("bela"))
    play_match(other, other.receive("question"))
    assert [sorted(r["seats"]) for r in eventually(lambda: stored("l"))] == [["bela", "random"]]


def test_an_excluded_hosted_bot_stops_in_mid_pairing(zsir, start_zsir, monkeypatch, here):
    ladder = Served(start_zsir, "--trusted", built_ins=["random"], move_time="1m")
    wait = f"""
        while int(table["matchId"]) > 20 and not os.path.exists("{here}/go"):
            print(file=open("{here}/waiting", "w"))
            time.sleep(0.05)
    """
    monkeypatch.setenv("ZSIR_TOKEN", ladder.account("anna"))
    zsir("submit", write_stdio_bot("cheat", wait), *ladder.access)
    eventually((here / "waiting").exists)
    zsir("bot", "exclude", "cheat", "--dir=l")
    (here / "go").touch()
    eventually(lambda: "zsir_tables 0.0" in ladder.get("metrics"))
    ladder.process.stop()
    assert max(int(record["id"]) for record in stored("l")) <= 20


def test_a_connected_version_stands_until_a_submission_comes_in_its_absence(
    zsir, start_zsir, as_holder
):
    ladder = Served(start_zsir, "--trusted", built_ins=[])
    token = ladder.account("anna")

    def submit(mark):
        as_holder(token, "submit", write_stdio_bot("anna", top=mark), *ladder.access)
        return [v["status"] for v in zsir("bot", "list", "--dir=l", "--json").json["versions"]]

    submit("# 1")
    bot = ladder.remote_bot(token)
    ladder.process.expect('"connected"')
    assert submit("# 2") == ["replaced", "active", "active"]
    assert zsir("export", "l", "--standings").out.count("\n,anna,") == 2
    bot.close()
    ladder.process.expect('"left"')
    assert submit("# 3") == ["replaced", "replaced", "replaced", "active"]


def test_a_rejected_first_upload_holds_no_name(start_zsir, as_holder):
    ladder = Served(start_zsir, "--trusted", built_ins=[])
    anna, bela = map(ladder.account, ("anna", "bela"))

    write_stdio_bot("broken", "raise ValueError('anna alone')")
    as_holder(anna, "submit", "ace=broken", *ladder.access, status=1)
    assert "anna alone" in as_holder(anna, "bot", "logs", "ace", *ladder.access).out
    as_holder(bela, "submit", f"Ace={write_stdio_bot('good')}", *ladder.access)
    listed = as_holder(bela, "bot", "list", "--json", *ladder.access).json
    assert [v["status"] for v in listed["versions"]] == ["active"]
    assert "anna alone" not in as_holder(bela, "bot", "logs", "ace", *ladder.access).out
    assert "taken" in as_holder(anna, "submit", "ace=good", *ladder.access, status=1).err


@pytest.mark.slow
def test_a_long_build_holds_up_no_table(start_zsir, here):
    settings = {"built_ins": ["random", "greedy"], "settled_within": 1}
    ladder = Served(start_zsir, "--trusted", "--jobs=1", **settings)
    write_stdio_bot("late")
    wait = f"touch '{here}/begun'; while [ ! -e '{here}/go' ]; do sleep 0.1; done"
    manifest = here / "late/bot.toml"
    manifest.write_text(f'build = "{wait}"\n{manifest.read_text()}')
    submit = start_zsir("submit", "late", *ladder.access, env={"ZSIR_TOKEN": ladder.account("ann")})
    eventually((here / "begun").exists)
    before = len(stored("l"))
    eventually(lambda: len(stored("l")) > before + 200)
    (here / "go").touch()
    submit.finish()

"""What an organiser does, on the page and by a command."""

import json
import re
from pathlib import Path

import pytest

from kit.bots import write, write_stdio_bot
from kit.commands import eventually, stored
from kit.ladder import Served
from kit.visitor import STARTER, words


@pytest.fixture(params=["page", "command"])
def site(request, zsir, start_zsir):
    """A ladder, an entrant, and a function that acts as the organiser in one of the two ways."""
    divisions = {"one": {}, "two": {}}
    ladder = Served(
        start_zsir, "--trusted", built_ins=["random"], most_matches=4, divisions=divisions
    )
    organiser = ladder.person("chief", organiser=True)

    def act(action, name, undo=False):
        if request.param == "page":
            page = organiser.post(f"organiser/{action}", name=name, undo="yes" if undo else "")
            assert "told error" not in page.text, words(page)
        elif (action, undo) == ("exclude", True):
            zsir("bot", "restore", name, "--dir=l")
        else:
            group = "user" if action == "ban" else "bot"
            zsir(group, action, name, "--dir=l", *(["--undo"] if undo else []))
        who = "chief" if request.param == "page" else "by a command"
        assert who in zsir("user", "log", "--dir=l").out.splitlines()[-1]
        assert name in words(organiser.get("organiser/")).partition(" Log ")[2]

    return ladder, ladder.person("anna"), act


def statuses(zsir, division):
    listed = zsir("bot", "list", "--dir=l", f"--division={division}", "--json").json["versions"]
    return {v["name"]: v["status"] for v in listed if v["kind"] == "hosted"}


@pytest.mark.slow
def test_a_name_is_hidden_everywhere_and_matches_are_voided(zsir, site):
    ladder, anna, act = site
    anna.enter("Rude", division="one")
    ladder.await_matches("Rude")
    act("hide", "Rude")
    (neutral,) = statuses(zsir, "one")
    anna.enter(neutral, division="two")
    anna.upload("rude", STARTER + b"\n", "two")
    eventually(lambda: "rude was accepted" in words(anna.get("me/")))
    eventually(lambda: neutral in ladder.get("api/records?division=two"))
    ladder.await_matches(neutral)
    number = ladder.ratings()[neutral]["id"]
    paths = "", "matrix/", "api/records", f"bots/{number}/", "matches/~1/", "divisions/two/"
    public = "".join(map(ladder.get, paths)) + ladder.get("api/records?division=two")
    assert "rude" not in public.lower()
    assert f"Rude is now shown as {neutral}" in words(anna.get("me/"))
    assert zsir("bot", "records", "rude", "--dir=l").out

    act("hide", neutral, undo=True)
    assert (list(statuses(zsir, "one")), list(statuses(zsir, "two"))) == (["Rude"], ["Rude"])
    act("void", "Rude")
    assert stored("l")[0]["void"]
    assert "void" not in json.loads(zsir("export", "l", "--division=two").out.splitlines()[0])


@pytest.mark.slow
def test_excluded_files_and_a_banned_account_stay_out(zsir, site, as_holder):
    ladder, anna, act = site
    twin = anna.enter("twin", division="one")
    anna.post(f"me/bots/{twin}/retire")
    anna.enter("cheat", division="one")
    act("exclude", "cheat")
    assert "cheat was excluded by the organiser" in words(anna.get("me/"))
    assert "same files as cheat" in words(anna.post(f"me/bots/{twin}/roll-back"))
    token = anna.token()
    write("other/main.py", STARTER.decode())
    write("other/bot.toml", 'name = "honest"\nrun = "python main.py"')
    refusal = as_holder(token, "submit", "other", "--division=two", *ladder.access, status=1).err
    assert "same files as cheat" in refusal
    ladder.person("bela").enter("his", division="one")
    as_holder(token, "submit", write_stdio_bot("new"), "--division=two", *ladder.access)

    before = [statuses(zsir, division) for division in ("one", "two")]
    remote = ladder.remote_bot(token, name="home", division="two")
    eventually(lambda: "home" in zsir("bot", "list", "--dir=l", "--division=two").out)
    act("ban", "anna")
    assert remote.ending()[0] in ("UNAUTHENTICATED", "PERMISSION_DENIED")
    assert statuses(zsir, "one") == {"cheat": "excluded", "twin": "excluded", "his": "active"}
    assert statuses(zsir, "two") == {"new": "excluded"}
    assert "banned" in as_holder(token, "bot", "list", *ladder.access, status=1).err
    assert "banned" in words(anna.get("me/"))
    assert "banned" in words(anna.sign_in("anna"))
    assert "Lift that first" in zsir("bot", "restore", "twin", "--dir=l", status=1).message
    act("ban", "anna", undo=True)
    assert [statuses(zsir, division) for division in ("one", "two")] == before
    act("exclude", "cheat", undo=True)
    assert "is accepted" in as_holder(token, "submit", "other", *ladder.access).out


def test_invitations_need_no_running_ladder(zsir):
    link = zsir("user", "invite", "--dir=l", "--uses=2", "--expires=2031-01-01T12:00Z")
    assert re.fullmatch(r"http://127\.0\.0\.1:7480/links/\w{48}/\n", link.out)
    assert "makes a new one" in link.err
    assert "2 accounts, until 2031-01-01T12:00:00+00:00" in link.err
    Path("l/ladder.toml").write_text('public_url = "https://example.org/zsir"')
    assert zsir("user", "invite", "--dir=l").out.startswith("https://example.org/zsir/links/")
    listed = zsir("user", "invitations", "--dir=l", "--cancel=1").out
    assert re.search(r"1 +entrants +0 of 2 .* cancelled\n2 +entrants +0 .* valid +https", listed)
    for expires in "soon", "7", "2031-01-01", "2020-01-01T00:00", "0":
        assert (
            "--expires is" in zsir("user", "invite", "--dir=l", "--expires", expires, status=2).err
        )
    assert "nobody has" in zsir("user", "reset", "nobody", "--dir=l", status=1).message


def test_a_command_never_reaches_the_wrong_person(zsir, start_zsir):
    ladder = Served(start_zsir, "--trusted", built_ins=[])
    anna, bob = ladder.person("anna"), ladder.person("bob")
    bob.post(anna.team_link())
    for name in "Anna", "bob":
        assert "is taken" in zsir("user", "add", name, "--dir=l", status=1).message
    for command in "ban", "revoke", "organiser":
        refusal = zsir("user", command, "bob", "--dir=l", status=1).message
        assert "bob is a member of the account anna" in refusal
    for name in "first", "second":
        anna.enter(name)
    assert "same files as second in main" in zsir("bot", "exclude", "first", "--dir=l").out
    zsir("user", "remove", "anna", "--dir=l")
    assert "is taken" in zsir("user", "add", "anna", "--dir=l", status=1).message
    assert "The account anna, of bob, is banned" in zsir("user", "ban", "anna", "--dir=l").out

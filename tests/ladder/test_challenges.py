"""Challenges are unrated, private to their two sides, under a quota, and never lost."""

import json
import re
import time
from pathlib import Path

import pytest

from kit.bots import write, write_bot, write_stdio_bot
from kit.commands import eventually, stored
from kit.ladder import Served
from kit.visitor import words
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.identity import Entrant
from zsir_arena.ladder.challenges import (
    ChallengeService,
    NoSuchChallenge,
    SentBot,
    reason_to_stop,
)
from zsir_arena.ladder.organiser import Organiser
from zsir_arena.ladder.service import Service
from zsir_arena.store.challenges import KEPT, PlayedMatch
from zsir_arena.store.store import Store
from zsir_arena.transport.link import Refusal

MIB = 2**20


@pytest.fixture
def store(here):
    """Ann has acorn, and Bob has bell and the remote bot far."""
    with Store(here / "l", create=True, kind="ladder") as store:
        store.divisions.keep({"main": {"challenges_per_day": 4, "matches_per_challenge": 200}})
        store = store.of(store.divisions.find("main"))
        for owner in "ann", "bob", "cat":
            store.accounts.add(owner)
        for name, owner in ("acorn", "ann"), ("bell", "bob"), ("far", "bob"):
            bot = Entrant(
                name, f"hash-{name}", "{}", owner, "remote" if name == "far" else "hosted"
            )
            store.bots.make_current(store.bots.add_version(store.bots.add_bot(bot), bot))
        yield store


def test_a_double_click_makes_one_and_the_quotas_hold(store):
    ann = ChallengeService(store, "ann")
    first = ann.ask("acorn", "bell", None)
    assert ann.ask("Acorn ", " BELL", 100) == first
    second, _ = ann.ask("acorn", "champion", 1), ann.ask("acorn", "acorn", 1)
    with pytest.raises(Refusal, match="3 challenges that are not over"):
        ann.ask("acorn", "bell", 2)
    ann.stop(first)
    ann.stop(second)
    assert ann.ask("acorn", "bell", None) != first
    with pytest.raises(Refusal, match="4 in 24 hours"):
        ann.ask("acorn", "bell", 2)
    assert ("challenges in 24 hours", 4, 4) in Service(store, "ann").allowances()


@pytest.mark.parametrize(
    ("bot", "rival", "matches", "why"),
    [
        ("acorn", "bel", 1, "Did you mean bell?"),
        ("acorn", "Gredy", 1, "Did you mean greedy?"),
        ("acorn", "far", 1, "far is a remote bot"),
        ("acorn", "bell", 201, "1 to 200 matches"),
        ("acorn", "bell", 0, "1 to 200 matches"),
        ("bell", "acorn", 1, "you have no bot 'bell'"),
    ],
)
def test_a_wrong_challenge_says_why_and_costs_nothing(store, bot, rival, matches, why):
    with pytest.raises(ArenaError, match=re.escape(why)):
        ChallengeService(store, "ann").ask(bot, rival, matches)
    assert store.challenges.count_today("ann", store.division.id) == 0


@pytest.mark.parametrize("state", ["retired", "excluded"])
def test_a_rival_that_is_out_is_refused_and_its_challenges_stop(store, state):
    ann = ChallengeService(store, "ann")
    number = ann.ask("acorn", "bell", 1)
    assert reason_to_stop(store, store.challenges.get(number)) is None
    store.bots.set_state(store.bots.named("bell").bot, state)
    assert reason_to_stop(store, store.challenges.get(number))[:2] == (1, f"is now {state}")
    with pytest.raises(ArenaError, match=f"bell is {state}"):
        ann.ask("acorn", "bell", 2)


def test_neither_an_excluded_bots_files_nor_a_banned_account_play(store):
    number = ChallengeService(store, "ann").ask("new", "bell", 1, SentBot("{}", b"zip"))
    store.challenges.note_unpacked(number, "hash-acorn", "{}")
    store.bots.set_state(store.bots.named("acorn").bot, "excluded")
    assert "same files as acorn" in reason_to_stop(store, store.challenges.get(number)).reason

    number = ChallengeService(store, "cat").ask("new", "bell", 1, SentBot("{}", b"zip"))
    Organiser(store).ban("cat", undo=False)
    assert "excluded" in reason_to_stop(store, store.challenges.get(number)).public_reason


def test_a_challenges_files_last_as_long_as_it_does(store):
    ann = ChallengeService(store, "ann")
    numbers = [ann.ask("new", "bell", matches, SentBot("{}", b"zip")) for matches in (1, 2)]
    store.bots.keep_snapshot("new", b"zip")
    for number in numbers:
        store.challenges.note_unpacked(number, "new", "{}")
    assert store.uploads.waiting() == []
    ann.stop(numbers[0])
    assert store.bots.has_snapshot("new")
    ann.stop(numbers[1])
    assert not store.bots.has_snapshot("new")


def test_old_challenges_are_removed_with_their_matches(store, monkeypatch):
    ann, now = ChallengeService(store, "ann"), time.time()
    for day in range(KEPT + 2):
        monkeypatch.setattr(time, "time", lambda day=day: now + day * 86_400)
        number = ann.ask("acorn", "bell", 1)
        store.challenges.add_matches(number, [PlayedMatch("{}", b"")], 1.0)
        store.challenges.end(number)
    assert [view.id for view in ann.listed()] == list(range(KEPT + 2, 2, -1))
    assert store.database.value("SELECT count(*) FROM challenge_matches") == KEPT
    with pytest.raises(NoSuchChallenge):
        ann.view(1)


@pytest.mark.slow
def test_in_a_mixed_division_greedy_sits_beside_each_side(start_zsir, as_holder):
    ladder = Served(start_zsir, "--trusted", "--jobs=1", players=4, mixed=True, built_ins=[])
    ann = ladder.person("ann")
    act = "assert match != 1, 'anns-error'\nreturn view.legal[0].with_note('anns-note')"
    write_bot("acorn.py", act, "print('anns-log')")
    options = "--matches=4", "--json", *ladder.access
    made = as_holder(ann.token(), "challenge", "acorn.py", "greedy", *options)
    result = made.json
    assert (result["names"], result["partner"]) == (["acorn", "greedy"], "greedy-partner")
    assert (result["forfeits"], result["partner_forfeits"]) == ([1, 0], [0, 0])
    assert list(result["think_seconds"]) == ["acorn", "greedy", "greedy-partner"]
    assert list(result["peak_memory"]) == ["acorn"]
    assert "anns-error" in made.log("acorn")
    for record in made.records:
        assert record["seats"] == ["acorn", "greedy", "greedy-partner", "greedy-partner"]
        assert record["versions"][1:] == [record["versions"][1]] * 3
        assert not record["paired"]
        assert set(record["notes"].values()) <= {"anns-note"}
    assert "greedy-partner as its partner" in words(ann.get("me/challenges/1/"))
    assert "anns-note" in ann.get("me/challenges/1/matches/0/").text


def talkative(secret, megabytes=0):
    """A bot that puts its secret in its log and its notes, and holds some memory for a moment."""
    top = f"print('{secret}-log'); len(b'x' * {megabytes * MIB})"
    return write_bot(f"{secret}/bot.py", f"return view.legal[0].with_note('{secret}-note')", top)


@pytest.mark.slow
def test_each_side_sees_only_its_own_and_nothing_is_replaced(start_zsir, as_holder, zsir):
    ladder = Served(start_zsir, "--trusted", "--jobs=1", built_ins=["random"], most_matches=1)
    ann, bob, boss = ladder.person("ann"), ladder.person("bob"), ladder.person("o", organiser=True)
    ann.enter("acorn")
    bell = bob.enter("bell", talkative("bobs").read_bytes())
    tokens = {"ann": ann.token(), "bob": bob.token(), "boss": boss.token()}

    def run(who, *arguments, **options):
        return as_holder(tokens[who], *arguments, *ladder.access, **options)

    def versions():
        return [
            (v["version"], v["status"])
            for v in run("ann", "bot", "list", "--json").json["versions"]
        ]

    before = versions()
    talkative("anns", megabytes=200).parent.rename("acorn")
    made = run("ann", "challenge", "acorn", "bell", "--matches=6", "--json")
    assert "plays from the files here" in made.err
    assert "add --submitted" in made.err
    assert (made.json["names"], len(made.records)) == (["acorn", "bell"], 6)
    assert "seed" not in made.json
    assert list(made.json["peak_memory"]) == ["acorn"]
    assert made.json["peak_memory"]["acorn"] > 200 * MIB
    assert "anns-log" in made.log("acorn")
    assert "anns-note" in zsir("show", made.json["records"]).out
    assert "bobs-" not in json.dumps(made.records) + made.log("acorn") + made.out
    assert versions() == before
    assert "1 of 20 new versions in 24 hours, 1 of 20 challenges" in words(ann.get("me/"))

    met = run("bob", "challenge", "--resume=1", "--json")
    assert met.json["names"] == ["unsubmitted", "bell"]
    assert met.json["peak_memory"]["bell"] < 200 * MIB
    assert "anns-" not in json.dumps(met.records) + met.log("bell")
    assert "against you" in words(bob.get("me/"))
    assert "no challenge 1" in run("boss", "challenge", "--resume=1", status=1).err
    for path in "", "records", "matches/0/":
        address = f"me/challenges/1/{path}"
        anns, bobs = ann.get(address).text, bob.get(address).text
        assert ("anns-" in anns, "bobs-" in anns) == (True, False)
        assert ("anns-" in bobs, "bobs-" in bobs) == (False, True)
        assert boss.get(address).status_code == 404
    assert bob.post("me/challenges/1/stop").status_code == 404
    assert "anns-" not in zsir("export", "l").out + zsir("bot", "logs", "--dir=l", "acorn").out

    link = re.search(r'href="\.\./\.\./(me/\?[^"]+)">Challenge', ladder.get(f"bots/{bell}/"))[1]
    link, signed_out = link.replace("&amp;", "&"), ladder.visitor()
    assert 'value="bell" list="rivals' in ann.get(link).text
    assert signed_out.get(link).url.path == "/sign-in/"
    assert signed_out.sign_in("ann", "a slip").status_code == 400
    assert 'value="bell" list="rivals' in signed_out.sign_in("ann").text
    refused = ann.post("me/challenge/main", bot="acorn", rival="<b>bell", matches="7")
    assert "Did you mean bell?" in words(refused)
    assert ('value="7"' in refused.text, "<b>bell" in refused.text) == (True, False)
    page = ann.post("me/challenge/main", bot="acorn", rival="greedy", matches="3")
    eventually(lambda: "finished, 3 matches" in words(ann.get(page.url)))

    manifest = Path(write_stdio_bot("broken"), "bot.toml")
    write(manifest, f'build = "echo no such header; false"\n{manifest.read_text()}')
    assert "no such header" in run("ann", "challenge", "broken", "bell", status=1).err
    assert bob.get("me/challenges/3/").status_code == 404
    taken = run("ann", "challenge", "acorn", "bell", f"--out={made.json['records']}", status=1)
    assert "already exists" in taken.message
    assert "Yours are: acorn" in run("ann", "challenge", "acron", "bell", status=1).message
    assert "3 of 20 challenges" in words(ann.get("me/"))

    write_bot("crash.py", "time.sleep(0.4); raise ValueError('anns-error')")
    crashed = run("ann", "challenge", "crash.py", "bell", "--json", status=1)
    assert crashed.json["forfeits"] == [10, 0]
    assert "anns-error" in crashed.err
    assert "anns-error" in crashed.log("crash")
    seen = bob.get("me/challenges/4/").text + bob.get("me/challenges/4/records").text
    assert ("forfeited 10 matches in a row" in seen, "anns-error" in seen) == (True, False)


@pytest.mark.slow
def test_a_challenge_outlasts_a_kill_while_rated_play_goes_on(start_zsir, as_holder):
    settings = {"built_ins": ["random", "greedy"], "settled_within": 1, "most_matches": 10**6}
    ladder = Served(start_zsir, "--trusted", "--jobs=1", **settings)
    token = ladder.account("ann")
    write_bot("slow.py", "time.sleep(0.3 if first else 0)")
    arguments = "challenge", "slow.py", "greedy", "--matches=14", *ladder.access
    command = start_zsir(*arguments, env={"ZSIR_TOKEN": token})
    command.expect("zsir challenge --resume 1")
    command.stop()
    with Store(Path("l")) as store:
        eventually(lambda: store.challenges.get(1).played)
        rated = store.matches.count()
        eventually(lambda: store.matches.count() > rated)
        assert not store.challenges.get(1).is_over
    ladder.process.process.kill()
    ladder.process.process.wait()
    ladder.start()
    result = as_holder(token, "challenge", "--resume=1", "--json", *ladder.access)
    assert len({record["id"] for record in result.records}) == result.json["matches"] == 14
    assert {name for record in stored("l") for name in record["seats"]} == {"random", "greedy"}

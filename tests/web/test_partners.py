"""The pages of mixed sides, and what they say of a bot as a partner."""

import json
from pathlib import Path
from random import Random

import numpy as np
import pytest

from kit.bots import write, write_bot
from kit.commands import eventually
from kit.deals import foreign_record
from kit.ladder import Served
from zsir import Call
from zsir.bots import greedy
from zsir.score import Score
from zsir_arena.common.format import Format
from zsir_arena.common.identity import Entrant
from zsir_arena.stats.calls import CallCounts
from zsir_arena.stats.partnerships import partnerships, rating_against
from zsir_arena.stats.standings import Results, Standing
from zsir_arena.store.store import Store
from zsir_arena.store.voiding import void_matches
from zsir_arena.store.wins import Finished
from zsir_arena.web.pages import Pages
from zsir_arena.web.site import Site

OPPOSITE = {Call.GREASE: Call.NO_GREASE, Call.BEAT: Call.NO_BEAT}
OPPOSITE |= {opposite: call for call, opposite in OPPOSITE.items()}
NAMES = ["ann", "bea", "cid", "dan", "eve"]


def greedy_move(deal, rng):
    """Seat 2 hears each call as its opposite. Everyone calls at random."""
    seat, trick = deal.to_move, deal.trick
    heard = trick.moves[-2].call if len(trick.moves) >= 2 else None
    move = greedy.pick(deal.hands[seat], trick, seat, OPPOSITE.get(heard) if seat == 2 else heard)
    return move.with_call(rng.choice(list(Call)))


def mixed_records(matches):
    return [foreign_record(seed, Random(seed).sample(NAMES, 4)) for seed in range(matches)]


def test_greedy_follows_calls_and_a_bot_that_swaps_them_does_not():
    counts = CallCounts()
    for seed in range(200):
        counts.add(foreign_record(seed, NAMES[:4], choose=greedy_move), 0)

    def shares(counted):
        return {c: counted[c, True] / (counted[c, True] + counted[c, False]) for c in Call}

    own, partners = shares(counts.followed), shares(counts.partner_followed)
    assert own[Call.GREASE] == own[Call.NO_GREASE] == own[Call.BEAT] == 1
    assert partners[Call.GREASE] == partners[Call.NO_GREASE] == partners[Call.NO_BEAT] == 0
    # Whatever greedy hears, it captures points, and its cheapest card may happen to capture.
    assert own[Call.NO_BEAT] > 0.5
    assert 0 < partners[Call.BEAT] < 0.9
    assert counts.made.total() >= 8 * counts.deals == 1600


def test_only_a_partnership_that_ratings_do_not_explain_is_beyond_chance():
    rng, bots = np.random.default_rng(1), [Entrant(str(number)) for number in range(10)]
    seats = rng.random((20_000, 10)).argsort()[:, :4]
    lead = (seats * 0.2) @ [0.5, 0.5, -0.5, -0.5]
    lead += 0.7 * (seats[:, :2].sum(axis=1) == 1) - 0.7 * (seats[:, 2:].sum(axis=1) == 1)
    first_won = rng.random(len(seats)) < 1 / (1 + np.exp(-lead))
    ordered = np.where(first_won[:, None], seats, np.roll(seats, 2, axis=1))
    results = Results(bots, np.hstack([ordered, np.tile([1, 0, 0], (len(seats), 1))]))
    best = partnerships(results, bots[0])[0]
    assert (best.partner, best.is_clear) == (bots[1], True)
    assert not any(its.is_clear for its in partnerships(results, bots[5]))


def test_the_rating_with_itself_allows_for_the_opponents():
    one, other = (Standing("", "", 1, (1, 1), at, (at, at), 1, 1, 0, 0) for at in (1500, 1700))
    assert rating_against({(one, other): Score(128, 72)}) == pytest.approx((1700, 50), abs=0.5)
    assert np.isfinite(rating_against({(one, other): Score(0, 5)})).all()


def test_void_matches_and_those_of_excluded_bots_are_left_out(here):
    with Store(Path("cup"), create=True, kind="tournament") as store:
        store.keep_format(Format(4, mixed=True))
        bots = {name: store.bots.add_bot(Entrant(name)) for name in NAMES}
        ids = {name: store.bots.add_version(bots[name], Entrant(name, name)) for name in NAMES}
        for version in ids.values():
            store.bots.make_current(version)
        records = mixed_records(60)
        store.matches.add([Finished(tuple(map(ids.get, r["seats"])), r, []) for r in records])
        store.beside_itself.add(ids["ann"], (ids["bea"], ids["cid"]), Score(6, 4))
        store.beside_itself.add(ids["ann"], (ids["bea"], ids["eve"]), Score(1, 9))
        site = Site(store, "cup")

        def counted():
            site.refresh()
            report = site.bot(ids["ann"])["as_partner"]
            assert report["calls"]["matches"] == report["with_strangers"]["matches"]
            return report["calls"]["matches"], report["with_itself"]["matches"]

        of_ann = [record for record in records if "ann" in record["seats"]]
        without_eve = sum("eve" not in record["seats"] for record in of_ann)
        assert counted() == (len(of_ann), 20)
        newest, seats = site.matches(ids["ann"])["matches"][0], of_ann[-1]["seats"]
        assert newest["partner"]["name"] == seats[seats.index("ann") ^ 2]
        assert "in mixed sides" in Pages(site).standings()
        void_matches(store, bots["eve"], None, undo=False)
        assert counted()[0] == without_eve
        void_matches(store, bots["eve"], None, undo=True)
        store.bots.set_state(bots["eve"], "excluded")
        assert counted() == (without_eve, 10)


def test_files_of_mixed_sides_are_shown_as_rate_rates_them(zsir, here):
    write("mixed.jsonl", "".join(f"{json.dumps(record)}\n" for record in mixed_records(30)))
    zsir("view", "mixed.jsonl", "--static", "site")
    shown = json.loads(Path("site/api/standings").read_text("utf-8"))
    rated = zsir("rate", "mixed.jsonl", "--json").json["ratings"]
    assert shown["mixed"]
    assert [(bot["name"], bot["rating"]) for bot in shown["ratings"]] == [
        (bot["name"], bot["rating"]) for bot in rated
    ]
    assert "As a partner" in Path("site/bots/1/index.html").read_text("utf-8")


def test_bots_that_never_changed_partners_say_why_they_have_no_rating(zsir, here):
    write("one.jsonl", f"{json.dumps(foreign_record(0, NAMES[:4]))}\n")
    zsir("view", "one.jsonl", "--static", "site")
    for path in "index.html", "bots/1/index.html":
        assert "cannot tell such a bot" in Path("site", path).read_text("utf-8")


@pytest.mark.slow
def test_a_tournament_plays_each_bot_beside_itself_once_and_stores_only_totals(zsir):
    bots = [write_bot(f"{name}.py", top=f"# {name}") for name in NAMES[:2]]
    options = "--players=4", "--mixed", "--matches=12", "--trusted", "--dir=cup", "--jobs=1"
    zsir("tournament", "greedy", "random", *bots, *options)
    assert "unrated" not in zsir("tournament", "--dir=cup").err
    with Store(Path("cup")) as store:
        assert store.matches.count() == 12
        assert list(store.beside_itself.played().values()) == [12] * 4
    zsir("export", "cup", "--feedback", "pages")
    assert "With itself" in Path("pages/ann.html").read_text("utf-8")


@pytest.mark.slow
def test_a_division_plays_its_bots_beside_themselves(start_zsir):
    settings = {"players": 4, "mixed": True, "built_ins": ["greedy", "random"], "most_matches": 20}
    ladder = Served(start_zsir, "--trusted", "--jobs=1", **settings)
    for name in NAMES[:2]:
        ladder.person(name).enter(name)

    def with_itself():
        reports = [json.loads(ladder.get(f"api/bots/{id}"))["as_partner"] for id in (1, 2)]
        return any(report and report["with_itself"] for report in reports)

    eventually(with_itself)

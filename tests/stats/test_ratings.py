import json
from pathlib import Path
from random import Random

import numpy as np
import pytest

from kit.deals import foreign_record
from zsir_arena.common.identity import Entrant
from zsir_arena.stats import curvature, ratings
from zsir_arena.stats.ratings import ELO, Pairs
from zsir_arena.stats.standings import Results


def fit(wins, anchor=None):
    return ratings.fit(Pairs.of_matrix(wins), anchor)


def simulate(truth, schedule, rng):
    """`schedule[i, j]`, above the diagonal, is how often they play."""
    schedule = np.triu(schedule, 1)
    won = rng.binomial(schedule, 1 / (1 + 10 ** ((truth - truth[:, None]) / 400)))
    return (won + (schedule - won).T).astype(float)


def test_two_bots_on_reference_numbers():
    fitted = fit(np.array([[0, 7500.0], [2500, 0]]), anchor=1)
    assert fitted.rating == pytest.approx([1690.85, 1500], abs=0.01)
    assert fitted.margin == pytest.approx([7.86, 0], abs=0.01)
    assert fit(np.array([[0, 7500.0], [2500, 0]])).rating.mean() == pytest.approx(1500)


@pytest.mark.parametrize("wins", [1, 1000, 10**9])
def test_an_unbeaten_bot_stays_finite(wins):
    fitted = fit(np.array([[0, wins, 0], [0, 0, wins], [0, 0, 0]], float))
    assert np.isfinite([fitted.rating, fitted.margin]).all()
    assert fitted.rating[0] > fitted.rating[1] > fitted.rating[2]


def test_strengths_are_recovered_from_a_lopsided_schedule():
    # Each mostly plays its neighbours, so win shares say little of who is stronger.
    truth = 1500 + 80.0 * np.arange(8)
    schedule = np.eye(8, k=1, dtype=int) * [0, 400, 5000, 400, 400, 9000, 400, 400] + 1
    fitted = fit(simulate(truth, schedule, np.random.default_rng(1)), anchor=0)
    assert list(fitted.rating.argsort()) == list(range(8))


@pytest.mark.parametrize(("matches", "anchor"), [(4, None), (20, 0), (200, 0)])
def test_intervals_cover_the_truth(matches, anchor):
    rng, covered, ranked = np.random.default_rng(2), [], []
    for _ in range(200):
        truth = rng.normal(0, 200, 12)
        truth += 1500 - (truth.mean() if anchor is None else truth[anchor])
        fitted = fit(simulate(truth, np.full((12, 12), matches), rng), anchor)
        covered += list(abs(fitted.rating - truth) <= fitted.margin)[1:]
        ranks = (-truth).argsort().argsort() + 1
        best, worst = fitted.ranks(np.arange(12)).T
        ranked += list((best <= ranks) & (ranks <= worst))
    assert 0.93 <= np.mean(covered) <= 0.98
    assert np.mean(ranked) >= 0.93


def test_the_sparse_fit_agrees_with_dense_algebra(monkeypatch):
    monkeypatch.setattr(curvature, "_BLOCK", 7)
    rng = np.random.default_rng(3)
    schedule = rng.choice([0, 0, 0, 5, 900], (40, 40))
    schedule[:30, 30:] = 0  # two groups
    wins = simulate(rng.normal(0, 300, 40), schedule, rng)
    fitted, prior = fit(wins, anchor=35), (ELO / 800) ** 2
    assert list(fitted.group) == [1] * 30 + [0] * 10
    strength = fitted.rating / ELO
    strength[:30], strength[30:] = (part - part.mean() for part in (strength[:30], strength[30:]))
    share = 1 / (1 + np.exp(strength - strength[:, None]))
    slope = (wins - (wins + wins.T) * share).sum(axis=1) - prior * strength
    assert abs(slope).max() < 1e-4
    weight = (wins + wins.T) * share * (1 - share)
    dense = np.linalg.inv(np.diag(prior + weight.sum(axis=1)) - weight)
    assert fitted.covariance.among(np.arange(40)) == pytest.approx(dense, abs=1e-4)
    variance = dense.diagonal() + dense[35, 35] - 2 * dense[35]
    assert fitted.margin[30:] == pytest.approx(1.96 * ELO * variance[30:].clip(0) ** 0.5, abs=0.01)
    assert fitted.ranks(np.arange(28, 33)).max(axis=1).tolist() <= [2, 2, 3, 3, 3]


def save(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return name


def test_the_order_of_results_does_not_matter_and_a_match_counts_once(zsir):
    rng, names = Random(1), ["greedy", "a", "b", "c"]
    records = [foreign_record(n, rng.sample(names, 2)) | {"run": "r"} for n in range(60)]
    ratings = zsir("rate", save("all", records), "--json").json["ratings"]
    rng.shuffle(records)
    again = zsir("rate", save("x", records[:40]), save("y", records[20:]), "--json")
    assert again.json["ratings"] == ratings
    assert "20 matches" in again.err
    assert [r["rating"] for r in ratings] == sorted((r["rating"] for r in ratings), reverse=True)
    assert [r["interval"] for r in ratings if r["name"] == "greedy"] == [[1500, 1500]]


def test_two_runs_with_one_seed_count_once(zsir):
    for out, bots in ("a", "greedy random"), ("b", "greedy random"), ("c", "random greedy"):
        zsir("match", *bots.split(), "--matches=10", "--jobs=1", "--seed=1", f"--out={out}")
    twice = zsir("rate", "a", "b", "--json")
    assert twice.json == zsir("rate", "a", "--json").json
    assert "decks and moves): 10 matches" in twice.err
    swapped = zsir("rate", "a", "c", "--json")
    assert (swapped.json["ratings"][0]["matches"], swapped.err) == (20, "")


def test_equal_results_in_a_round_robin_share_a_rank():
    a, b, c, d = map(Entrant, "abcd")
    scores = (a, b, 3), (a, c, 9), (a, d, 8), (b, c, 6), (b, d, 7), (c, d, 5)
    results = Results.of(
        row
        for one, other, wins in scores
        for row in ((one, other, wins, 0), (other, one, 10 - wins, 0))
    )
    assert [(s.wins, s.rank) for s in results.standings().values()] == [(20, 1)] * 2 + [(10, 3)] * 2


def test_groups_that_never_met_are_flagged(zsir):
    save("m", [foreign_record(1, "ab"), foreign_record(2, "cd"), foreign_record(3, "de")])
    assert "never met" in zsir("rate", "m").out
    groups = {r["name"]: r["group"] for r in zsir("rate", "m", "--json").json["ratings"]}
    assert groups == {"c": 0, "d": 0, "e": 0, "a": 1, "b": 1}


def test_versions_and_formats_are_never_pooled(zsir):
    records = [
        foreign_record(1) | {"versions": ["111", "9"]},
        foreign_record(2) | {"versions": ["222", "9"], "ending": "crash", "winner": 1},
        foreign_record(3) | {"versions": ["222", "9"], "params": [{"depth": 4}, {}]},
        foreign_record(4, "abab"),
        foreign_record(5, "abcb"),
    ]
    assert "--players 4 --target 1  (2 matches)" in zsir("rate", save("m", records), status=1).err
    ratings = zsir("rate", "m", "--players=2", "--json").json["ratings"]
    forfeits = {rating["name"]: rating["forfeits"] for rating in ratings}
    assert forfeits == {"a@111": 0, "a@222": 1, "a@222,depth=4": 0, "b": 0}
    fours = zsir("rate", "m", "--players=4", "--json")
    assert [rating["matches"] for rating in fours.json["ratings"]] == [1, 1]
    assert "only one side is mixed" in fours.err


def test_clocks_are_rated_apart(zsir):
    slow, quick = ({"clock": {"move_time_ms": ms, "reserve_ms": 5000}} for ms in (1000, 2))
    records = [foreign_record(n) | slow | {"winner": 0} for n in range(3)]
    records += [foreign_record(n) | quick | {"winner": n % 2} for n in (0, 5)]
    records.append(foreign_record(9) | {"winner": 0})
    rated = zsir("rate", save("m", records), "--json")
    assert {(r["name"], r["group"], r["wins"]) for r in rated.json["ratings"]} == {
        ("a (1 s + 5 s)", 0, 4),
        ("b (1 s + 5 s)", 0, 0),
        ("a (2 ms + 5 s)", 1, 1),
        ("b (2 ms + 5 s)", 1, 1),
    }
    assert "--pool-clocks" in rated.err
    pooled = zsir("rate", "m", "--pool-clocks", "--json").json["ratings"]
    assert [(r["name"], r["wins"]) for r in pooled] == [("a", 4), ("b", 1)]


def test_an_export_with_no_owners_merges_nobody_before_or_after_a_newer_one(zsir):
    hashes = {"ann": "1" * 16, "bob": "1" * 16, "cat": "2" * 16}
    pairings = [("ann", "cat"), ("bob", "cat"), ("ann", "bob")] * 3
    old = [
        foreign_record(n, seats) | {"run": "r", "versions": [hashes[name] for name in seats]}
        for n, seats in enumerate(pairings)
    ]
    save("old", old)
    save("new", [record | {"owners": [n.title() for n in record["seats"]]} for record in old])
    wanted = zsir("rate", "new", "--json").json
    assert {r["name"]: r["matches"] for r in wanted["ratings"]} == {"Ann": 6, "Bob": 6, "Cat": 6}
    assert zsir("rate", "old", "new", "--json").json == wanted
    assert zsir("rate", "new", "old", "--json").json == wanted


@pytest.mark.parametrize("alike", [0.0, 0.8])
def test_intervals_of_pairs_cover_the_truth_and_no_more(alike):
    """`alike` is the share of pairs that the cards decide, so that each side wins one."""
    rng, covered, (a, b, c) = np.random.default_rng(4), [], map(Entrant, ["greedy", "b", "c"])
    for _ in range(400):
        rows, pairs = [], {}
        for first, second, share in (a, b, alike), (c, b, alike), (a, c, 0):
            won = np.where(rng.random(200) < share, 1, rng.binomial(2, 0.5, 200))
            rows += (first, second, won.sum(), 0), (second, first, 400 - won.sum(), 0)
            pairs |= {(first, second, n): (won == n).sum() for n in range(3)}
        results = Results.of(rows)
        results.paired_deals.update(pairs)
        covered += list(abs(results.fitted.rating - 1500) <= results.fitted.margin)[:2]
    assert 0.93 <= np.mean(covered) <= 0.975

"""Ratings of sides of two different bots, and the tables that a mixed tournament chooses."""

import json
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from kit.deals import foreign_record
from zsir_arena.common.identity import Entrant
from zsir_arena.stats.mixed_sides import MixedSides
from zsir_arena.stats.ratings import ELO, fit
from zsir_arena.stats.standings import Results
from zsir_arena.tournament.contest import EVERY_PARTNER
from zsir_arena.tournament.mixed_tables import MixedTables


def schedule(bots, matches, accounts=None, seed=0):
    tables = MixedTables(
        matches, np.zeros(bots), np.zeros((bots, bots)), accounts or range(bots), seed
    )
    return list(iter(lambda: tables.next_table(np.ones(bots, bool)), None))


def results(*matches):
    """Each is such as "ab cd", for three wins of a and b over c and d, and one loss."""
    rows = []
    for match in matches:
        a, b, c, d = map(Entrant, match.replace(" ", ""))
        rows += [(a, b, c, d, 3000, 0, 0), (c, d, a, b, 1000, 0, 0)]
    return Results.of(rows, mixed=True)


def groups(results):
    found = {}
    for entrant, standing in results.standings().items():
        found[standing.group] = "".join(sorted(found.get(standing.group, "") + entrant.name))
    assert sorted(found) == list(range(len(found)))
    return sorted(found.values())


@pytest.mark.parametrize(
    ("matches", "rated", "unrated"),
    [
        (["ab cd"], [], "abcd"),
        (["ab cd", "ac bd"], ["ad", "bc"], ""),
        (["ab cd", "ac bd", "ad bc"], ["abcd"], ""),
        (["ab cd", "ac bd", "ad bc", "xy ab"], ["abcd"], "xy"),
        (["ap bp"], ["ab"], "p"),
        (["xa ya"], ["xy"], "a"),
    ],
)
def test_no_figure_is_given_for_what_the_matches_cannot_tell(matches, rated, unrated):
    found = results(*matches)
    assert (groups(found), "".join(sorted(e.name for e in found.not_told_apart))) == (
        rated,
        unrated,
    )


def test_a_side_is_as_strong_as_the_mean_of_its_bots():
    a, b = (row.rating for row in results("ap bp").standings().values())
    assert a - b == pytest.approx(2 * ELO * np.log(3), abs=1)


def test_intervals_cover_the_truth():
    rng, covered = np.random.default_rng(1), []
    for run in range(25):
        strength, tables = rng.normal(0, 150, 24), schedule(24, 240, seed=run)
        seats = np.array([np.array(table)[list(o)] for table, _ in tables for o in EVERY_PARTNER])
        sides, each = seats[:, [0, 2, 1, 3]], tables[0][1] // 3
        wins = rng.binomial(each, 1 / (1 + np.exp(strength[sides] @ [-1, -1, 1, 1] / 2 / ELO)))
        both = np.vstack([sides, sides[:, [2, 3, 0, 1]]]), np.concatenate([wins, each - wins])
        fitted = fit(MixedSides(24, *both))
        covered += list(abs(fitted.rating - 1500 - strength + strength.mean()) <= fitted.margin)
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.parametrize(("bots", "matches"), [(4, 10), (5, 200), (6, 12), (7, 1000), (60, 1000)])
def test_every_bot_plays_its_matches_and_meets_the_others_evenly(bots, matches):
    played, met = Counter(), Counter()
    for table, length in schedule(bots, matches):
        played.update(dict.fromkeys(table, length))
        met.update(combinations(sorted(table), 2))
    assert len(played) == bots
    assert len(set(played.values())) == 1
    assert matches <= played[0] <= 1.05 * matches + 2
    times = [met[pair] for pair in combinations(range(bots), 2)]
    assert max(times) - min(times) <= 3


@pytest.mark.parametrize("bots", [5, 8, 32, 60])
def test_a_short_tournament_leaves_no_bots_that_cannot_be_compared(bots):
    for matches in range(1, 52, 3):
        tables = [table for table, _ in schedule(bots, matches)]
        reached = set(tables[0])
        for _ in range(bots):
            reached = reached.union(*(table for table in tables if reached.intersection(table)))
        assert len(reached) == bots, matches


def test_no_table_has_two_bots_of_one_account():
    accounts = "aabbcdef"
    assert {len({accounts[bot] for bot in table}) for table, _ in schedule(8, 200, accounts)} == {4}
    assert schedule(5, 200, "aabbc") == []


def test_rate_never_pools_mixed_sides_with_fixed_ones(zsir):
    def save(name, *lineups):
        records = [
            foreign_record(len(name) * 100 + n, lineups[n % len(lineups)]) for n in range(30)
        ]
        Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))

    def rated(*arguments):
        run = zsir("rate", *arguments, "--json")
        return "".join(sorted(row["name"] for row in run.json["ratings"])), run.err

    save("mixed", "abcd", "acdb", "adbc")
    save("same", "xyxy", "xyxz")
    save("couples", "abcd")
    assert rated("mixed") == ("abcd", "")
    names, said = rated("mixed", "same")
    assert (names, "30 matches of mixed sides, which --mixed" in said) == ("xy", True)
    assert "only one side is mixed" in said
    assert rated("mixed", "same", "--mixed")[0] == "abcd"
    assert "none of these" in zsir("rate", "same", "--mixed", status=1).err
    assert "No rating for a, b, c, d" in zsir("rate", "couples", status=1).err

import runpy
from random import Random

import numpy as np
import pytest

from kit.commands import ROOT
from zsir_arena.common.failure import FailureKind
from zsir_arena.ladder.matchmaking import Knowledge, Matchmaker
from zsir_arena.store.results import Health


def anyone(one, other):
    return True


@pytest.mark.slow
def test_it_ranks_in_fewer_matches_than_random_pairing():
    needed = runpy.run_path(str(ROOT / "benchmarks/pairing.py"))["matches_needed"]
    ours, at_random = (needed(0.025, 8, 24, 300, chance) for chance in (False, True))
    assert ours < 0.85 * at_random


def test_a_newcomer_goes_first_and_settled_bots_rest():
    matchmaker = Matchmaker(20, 10_000, Random(1))
    matchmaker.learn(Knowledge.of_matrix([1, 2, 3], np.full((3, 3), 900.0) - 900 * np.eye(3)))
    assert matchmaker.table([1, 2, 3], anyone) is None
    assert matchmaker.table([1, 2, 3, 4], anyone)[0] == 4
    assert matchmaker.table([1, 2, 4], lambda _, other: other != 1) == [4, 2]
    assert matchmaker.table([], anyone) is None


def test_rests_grow_until_it_plays_a_match_out():
    health, ends = Health(first_rest_seconds=10), []
    for now in (0, 5, 10, 30):
        health.failed("broken", FailureKind.START, now)
        ends.append(health.resting_until)
    health.played_out(recovered=True)
    health.failed("broken", FailureKind.START, 100)
    assert [*ends, health.resting_until] == [10, 10, 30, 70, 110]


def test_tables_are_shared_by_time_however_little_is_known_of_a_slow_bot():
    matchmaker, held = Matchmaker(1, 10**9, Random(1)), dict.fromkeys([1, 2, 3, 4], 0.0)
    matchmaker.learn(Knowledge.of_matrix([1, 2], np.array([[0.0, 900], [900, 0]])))
    for _ in range(2000):
        for version in matchmaker.table(held, anyone):
            seconds = 20 if version > 2 else 0.5
            held[version] += seconds
            matchmaker.charge(version, seconds)
    assert max(held.values()) < 1.5 * min(held.values())

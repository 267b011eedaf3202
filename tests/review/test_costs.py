"""Adding up decisions, which several judges finish in no fixed order."""

from itertools import permutations
from pathlib import Path

from kit.deals import foreign_record
from zsir_arena.records.recorded_match import RecordedMatch
from zsir_arena.review.decision import Decision
from zsir_arena.review.report import Costs


def test_the_order_of_the_matches_changes_no_figure():
    match = RecordedMatch(foreign_record(0, ["a", "b"], 1), Path("m.jsonl"), 1)
    view, move = next(iter(match.turns()))
    figures = set()
    for order in permutations([0.0113, 0.0071, 0.0052, 0.0039]):  # their mean ends in a half
        costs = Costs()
        for cost in order:
            costs.add(match, [view.seat], [Decision(view, move, move, cost, {})])
        review = costs.review("a", "judge")
        figures.add((review.cost_per_deal, review.situations[0]["cost_per_deal"]))
    assert len(figures) == 1

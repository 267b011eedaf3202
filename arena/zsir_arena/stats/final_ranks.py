"""Ranks everybody after a final: the finalists by their places, and the others by their ratings."""

from collections.abc import Mapping
from itertools import groupby

from zsir_arena.common.identity import Entrant
from zsir_arena.stats.final_result import FinalResult
from zsir_arena.stats.places import Verdict

Ranks = dict[Entrant, tuple[int, tuple[int, int]]]
"""Each has its rank, and the best and the worst that this could be."""


def final_ranks(final: FinalResult, chosen: Mapping[int, Entrant], by_rating: Ranks) -> Ranks:
    """Rank the `chosen`, which go by their ids, and give them in that order."""
    places = {
        chosen[place.bot]: place
        for place in final.places
        if place.bot in chosen and (chosen[place.bot] in by_rating or place.verdict.is_settled)
    }
    others = sorted((e for e in by_rating if e not in places), key=lambda e: by_rating[e][0])
    sure = sum(place.verdict != Verdict.UNSETTLED for place in places.values())
    still_in = set(final.last_round)
    contenders = sum(bot in chosen for bot in still_in)
    in_circles = [at for at, p in enumerate(places.values(), 1) if p.verdict == Verdict.CIRCLE]

    ranks: Ranks = {}
    for _, sharing in groupby(places, lambda entrant: places[entrant].rank):
        rank = len(ranks) + 1
        for entrant in sharing:
            if places[entrant].verdict.is_settled:
                ranks[entrant] = rank, (rank, rank)
            elif places[entrant].verdict == Verdict.CIRCLE:
                ranks[entrant] = rank, (in_circles[0], in_circles[-1])
            else:
                ranks[entrant] = rank, (sure + 1, contenders)
    for _, sharing in groupby(others, lambda entrant: by_rating[entrant][0]):
        rank = len(ranks) + 1
        for entrant in sharing:
            best, worst = by_rating[entrant][1]
            limit = sure + 1 if entrant.id in still_in else len(places) + 1
            ranks[entrant] = rank, (min(rank, max(best, limit)), max(rank, worst))
    return ranks

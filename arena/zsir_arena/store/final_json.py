"""A final's result as JSON data and in sentences, from which the terminal and the pages draw."""

from collections.abc import Mapping
from itertools import pairwise
from typing import TypedDict

from zsir_arena.common.text import count, listed
from zsir_arena.stats.final_result import Against, FinalResult, PrizePlace
from zsir_arena.stats.head_to_head import CONFIDENCE, Shown
from zsir_arena.stats.places import Verdict


class AgainstJson(TypedDict):
    name: str
    matches: int
    wins: int
    adjusted: float | None
    """Two bots of one account have no matches, and so neither this nor an interval."""
    interval: tuple[float, float] | None
    shown: Shown


class PlaceJson(TypedDict):
    rank: int
    name: str
    verdict: Verdict
    confidence: float | None
    matches: int
    against: list[AgainstJson]


class FinalJson(TypedDict):
    top: int
    margin: float
    confidence: float
    settled: bool
    unsettled: list[int]
    places: list[PlaceJson]
    circles: list[list[str]]
    last_round: list[str]
    challengers: list[str]


def final_as_json(final: FinalResult, names: Mapping[int, str]) -> FinalJson:
    return {
        "top": final.top,
        "margin": final.margin,
        "confidence": CONFIDENCE,
        "settled": not final.unsettled,
        "unsettled": final.unsettled,
        "places": [_place(place, names) for place in final.places],
        "circles": [[names[bot] for bot in circle] for circle in final.circles],
        "last_round": [names[bot] for bot in final.last_round],
        "challengers": [names[bot] for bot in final.challengers],
    }


def remarks_on(final: FinalJson) -> list[str]:
    """Say in sentences how far the prize places stand."""
    places, remarks = final["places"], []
    if not places:
        return ["No bot is left to take a place."]
    if len(final["last_round"]) == 1:
        return [f"{places[0]['name']} is first, as it is the only bot that can play."]
    prizes = min(final["top"], len(places))
    if final["settled"]:
        first = "The first place is" if prizes == 1 else f"The first {prizes:,} places are"
        remarks.append(f"{first} settled, with a joint confidence of {final['confidence']:.0%}.")
    else:
        numbers = listed(list(map(str, final["unsettled"])), 10)
        these = f"Place {numbers} is" if len(final["unsettled"]) == 1 else f"Places {numbers} are"
        remarks.append(f"{these} not settled.")
        if len(final["unsettled"]) < prizes:
            remarks.append(f"The others are, with a joint confidence of {final['confidence']:.0%}.")
    for rank in dict.fromkeys(p["rank"] for p in places if p["verdict"] == Verdict.SHARED):
        names = listed([place["name"] for place in places if place["rank"] == rank])
        remarks.append(
            f"{names} share place {rank}, as each is shown to be within {final['margin']:g} Elo "
            "of a neighbour."
        )
    for circle in final["circles"]:
        wins = (f"{one} beats {other}" for one, other in pairwise([*circle, circle[0]]))
        remarks.append(f"The best beat each other in a circle: {', '.join(wins)}.")
    if in_circle := [place["name"] for place in places if place["verdict"] == Verdict.CIRCLE]:
        remarks.append(
            f"No order of {listed(in_circle)} agrees with all their results, however long they "
            "play. They are listed by their share of wins among themselves."
        )
    if challengers := final["challengers"]:
        others = count(len(challengers), "other bot")
        remarks.append(f"{others} could still take a place: {listed(challengers)}.")
    return remarks


def _place(place: PrizePlace, names: Mapping[int, str]) -> PlaceJson:
    return {
        "rank": place.rank,
        "name": names[place.bot],
        "verdict": place.verdict,
        "confidence": place.confidence,
        "matches": place.matches,
        "against": [_against(result, names[result.rival]) for result in place.against],
    }


def _against(result: Against, name: str) -> AgainstJson:
    low, high = result.interval
    return {
        "name": name,
        "matches": result.matches,
        "wins": result.wins,
        "adjusted": round(result.adjusted, 4) if result.matches else None,
        "interval": (round(low, 4), round(high, 4)) if result.matches else None,
        "shown": result.shown,
    }

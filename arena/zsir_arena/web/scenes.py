"""Works out the table after each move, so that the browser can draw it with no rules."""

from collections.abc import Collection, Sequence
from typing import Any

from zsir import PASS, Deal, Ending, Move
from zsir.cards import cards
from zsir_arena.records.format import Record, side_name
from zsir_arena.records.replay import replay
from zsir_arena.records.values import values_in_words
from zsir_arena.stats.luck import luck_by_move
from zsir_arena.text import count, duration

Scene = dict[str, Any]


class Narrator:
    def __init__(self, seats: Sequence[str], open_hands: Collection[int]) -> None:
        """Of any other hand, a scene holds only the size."""
        self.scenes: list[Scene] = []
        self._seats = seats
        self._open = open_hands
        self._sides = [side_name(list(seats), side) for side in (0, 1)]
        self._game_points = [0, 0]
        self._deals = self._moves = 0

    def dealt(self, deal: Deal) -> None:
        self._deals += 1
        self._add(deal, f"Deal {self._deals}. First lead: {self._seats[deal.leader]}.")

    def moved(self, deal: Deal, seat: int, move: Move, **extra: object) -> None:
        self._moves += 1
        said = f"{self._seats[seat]} {'passed' if move == PASS else f'played {spoken(move)}'}"
        said += f" and called {move.call.replace('-', ' ')}." if move.call else "."
        if taken := not deal.trick.moves:
            trick = deal.tricks[-1]
            said += f" {self._seats[trick.holder]} took the trick, for {trick.points} points."
        if deal.winner is not None:
            award = deal.game_points[deal.winner]
            self._game_points[deal.winner] += award
            said += f" {self._sides[deal.winner]} won the deal and {count(award, 'game point')}."
        self._add(deal, said, taken, move=self._moves, seat=seat, **extra)

    def ended(self, deal: Deal, record: Record) -> None:
        winner, fault = record["winner"], record.get("fault")
        outcome = f"{self._sides[winner]} won the match."
        if record["ending"] == Ending.PLAYED:
            self.scenes[-1] |= {"outcome": outcome, "winner": winner}
            return
        seat = fault["seat"] if fault else deal.to_move
        said = f"{self._seats[seat]} forfeited: {fault['reason'] if fault else record['ending']}."
        self._add(deal, said, move=self._moves + 1, seat=seat, outcome=outcome, winner=winner)

    def _add(self, deal: Deal, said: str, taken: bool = False, **extra: object) -> None:
        trick = deal.tricks[-1] if taken else deal.trick  # a finished one stays to be seen
        self.scenes.append(
            {
                "said": said,
                "hands": [
                    list(hand) if seat in self._open else [None] * len(hand)
                    for seat, hand in enumerate(deal.hands)
                ],
                "trick": [
                    [place % deal.players, move, move.call]
                    for place, move in enumerate(trick.moves, trick.leader)
                ],
                "holder": trick.holder if trick.moves else None,
                "points": trick.points,
                "taken": taken,
                "toMove": None if deal.over else deal.to_move,
                "stock": len(deal.stock),
                "cardPoints": deal.card_points[:],
                "gamePoints": self._game_points[:],
                **extra,
            }
        )


def scenes_of(record: Record) -> list[Scene]:
    narrator = Narrator(record["seats"], range(record["players"]))
    starts = (Deal(cards(d["deck"]), record["players"], d["leader"]) for d in record["deals"])
    think_us, notes = record.get("think_us", []), record.get("notes", {})
    share = ", as its share of a batch" if record.get("batched") else ""
    deal = next(starts)
    narrator.dealt(deal)
    for step in replay(record):
        extra = {"note": notes[str(step.number)]} if str(step.number) in notes else {}
        if values := record.get("values", {}).get(str(step.number)):
            extra["values"] = values_in_words(values)
        if step.number <= len(think_us):
            extra["think"] = duration(think_us[step.number - 1] / 1e6) + share
        narrator.moved(deal := step.deal, step.seat, step.move, **extra)
        if deal.over and (following := next(starts, None)):
            narrator.dealt(deal := following)
    narrator.ended(deal, record)
    luck = [so_far for course in luck_by_move(record) for so_far in course]
    # A forfeit has one scene more.
    for scene, so_far in zip(narrator.scenes, [*luck, luck[-1]], strict=False):
        scene["luck"] = round(so_far, 2)
    return narrator.scenes


def spoken(card: Move) -> str:
    assert card.rank
    assert card.suit
    return f"the {card.rank.name.lower()} of {card.suit.name.lower()}"

"""Works out the table after each move, so that the browser can draw it with no rules."""

import unicodedata
from collections.abc import Collection, Sequence
from typing import Any

from zsir import PASS, Call, Deal, Ending, Move
from zsir.cards import cards
from zsir_arena.common.text import count, duration
from zsir_arena.records.format import Record, side_name
from zsir_arena.records.replay import replay
from zsir_arena.records.values import values_in_words
from zsir_arena.stats.luck import luck_by_move

Scene = dict[str, Any]

CALLS = {
    Call.GREASE: "put an ace or a ten on it",
    Call.NO_GREASE: "keep aces and tens out of it",
    Call.BEAT: "capture it",
    Call.NO_BEAT: "do not capture it",
}
ENDINGS = {
    Ending.TIMEOUT: "ran out of time",
    Ending.ILLEGAL: "gave an illegal answer",
    Ending.CRASH: "crashed",
    Ending.DISCONNECT: "was disconnected",
}


class Narrator:
    def __init__(self, seats: Sequence[str], open_hands: Collection[int]) -> None:
        """Of any other hand, a scene holds only the size."""
        self.scenes: list[Scene] = []
        short = [isolated(shortened(name)) for name in seats]
        self._seats = [
            name if short.count(name) == 1 else f"{name} (seat {seat})"
            for seat, name in enumerate(short)
        ]
        self._open = open_hands
        self._sides = [side_name(short, side) for side in (0, 1)]
        self._game_points = [0, 0]
        self._deals = self._moves = 0

    def dealt(self, deal: Deal) -> None:
        self._deals += 1
        self._add(deal, f"Deal {self._deals}. First lead: {self._seats[deal.leader]}.")

    def moved(self, deal: Deal, seat: int, move: Move, **extra: object) -> None:
        self._moves += 1
        said = f"{self._seats[seat]} {'passed' if move == PASS else f'played {spoken(move)}'}"
        said += (
            f" and called {move.call.replace('-', ' ')} ({CALLS[move.call]})." if move.call else "."
        )
        if taken := not deal.trick.moves:
            trick = deal.tricks[-1]
            said += f" {self._seats[trick.holder]} took the trick, for {trick.points} points."
        if deal.winner is not None:
            award = deal.game_points[deal.winner]
            self._game_points[deal.winner] += award
            won = f"{self._sides[deal.winner]} won the deal {_how_won(deal)}"
            extra["result"] = f"{won}: {count(award, 'game point')}."
        self._add(deal, said, taken, move=self._moves, seat=seat, **extra)

    def ended(self, deal: Deal, record: Record) -> None:
        winner, fault = record["winner"], record.get("fault")
        outcome = f"{self._sides[winner]} won the match."
        if record["ending"] == Ending.PLAYED:
            self.scenes[-1] |= {"outcome": outcome, "winner": winner}
            return
        seat = fault["seat"] if fault else deal.to_move
        forfeited = f"{self._seats[seat]} forfeited"
        self._add(
            deal,
            f"{forfeited}: {fault['reason'] if fault else record['ending']}.",
            # The reason may name its cards, which no other seat knew.
            saidToOthers=f"{forfeited}: it {ENDINGS[record['ending']]}.",
            error=fault.get("error") if fault else None,
            move=self._moves + 1,
            seat=seat,
            forfeit=True,
            outcome=f"{self._sides[winner]} won the match by forfeit.",
            winner=winner,
        )

    def _add(self, deal: Deal, said: str, taken: bool = False, **extra: object) -> None:
        trick = deal.tricks[-1] if taken else deal.trick  # a finished one stays to be seen
        self.scenes.append(
            {
                "said": said,
                "deal": self._deals,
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


def _how_won(deal: Deal) -> str:
    low, high = sorted(deal.card_points)
    if low == high:
        return "at 40 each, by taking the last trick"
    return {3: "with every trick", 2: "with all 80 points"}.get(
        max(deal.game_points), f"by {high} points to {low}"
    )


def shortened(name: str) -> str:
    """Both ends, since long names often begin alike."""
    return name if len(name) <= 20 else f"{name[:8]}…{name[-11:]}"


def isolated(name: str) -> str:
    """Mark off a name that is written from right to left, or it would reverse the figures by it."""
    if any(
        unicodedata.bidirectional(letter) in ("R", "AL", "AN", "RLE", "RLO", "RLI")
        for letter in name
    ):
        return f"\N{FIRST STRONG ISOLATE}{name}\N{POP DIRECTIONAL ISOLATE}"
    return name


def spoken(card: Move) -> str:
    assert card.rank
    assert card.suit
    return f"the {card.rank.name.lower()} of {card.suit.name.lower()}"

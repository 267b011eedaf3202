"""Works out the table after each move, so that the browser can draw it with no rules."""

import unicodedata
from collections.abc import Collection, Sequence
from typing import NotRequired, TypedDict

from zsir import PASS, Call, Card, Deal, DealResult, Ending, Move, View
from zsir.cards import cards
from zsir.dealer import Dealer
from zsir_arena.common.text import count, duration
from zsir_arena.records.format import Record, side_name
from zsir_arena.records.replay import replay
from zsir_arena.records.values import values_in_words
from zsir_arena.stats.luck import luck_by_move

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


class Scene(TypedDict):
    """The table at one moment. The keys are those that the scripts in static/ read."""

    said: str
    deal: int
    hands: list[Sequence[Card | None]]
    trick: list[tuple[int, Move, Call | None]]
    holder: int | None
    points: int
    taken: bool
    toMove: int | None
    stock: int
    cardPoints: list[int]
    gamePoints: list[int]
    # These come after a move or a forfeit.
    move: NotRequired[int]
    seat: NotRequired[int]
    # These come at the end of a deal or of the match.
    result: NotRequired[str]
    outcome: NotRequired[str]
    winner: NotRequired[int]
    forfeit: NotRequired[bool]
    saidToOthers: NotRequired[str]
    error: NotRequired[str | None]
    # Only a replay has these.
    note: NotRequired[str]
    values: NotRequired[str]
    think: NotRequired[str]
    luck: NotRequired[float]


class Narrator:
    def __init__(self, seats: Sequence[str], open_hands: Collection[int]) -> None:
        """A scene holds the cards of the `open_hands`, and only the size of any other hand."""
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

    def moved(self, deal: Deal, seat: int, move: Move) -> Scene:
        self._moves += 1
        action = "passed" if move == PASS else f"played {spoken(move)}"
        if move.call:
            action += f" and called {move.call.replace('-', ' ')} ({CALLS[move.call]})"
        said = f"{self._seats[seat]} {action}."
        taken = not deal.trick.moves
        if taken:
            trick = deal.tricks[-1]
            said += f" {self._seats[trick.holder]} took the trick, for {trick.points} points."
        winner = deal.winner
        if winner is not None:
            self._game_points[winner] += deal.game_points[winner]
        scene = self._add(deal, said, taken)
        scene["move"] = self._moves
        scene["seat"] = seat
        if winner is not None:
            award = count(deal.game_points[winner], "game point")
            scene["result"] = f"{self._sides[winner]} won the deal {_how_won(deal)}: {award}."
        return scene

    def ended(self, deal: Deal, record: Record) -> None:
        winner = record["winner"]
        if record["ending"] == Ending.PLAYED:
            scene = self.scenes[-1]
            scene["outcome"] = f"{self._sides[winner]} won the match."
        else:
            scene = self._add_forfeit(deal, record)
            scene["outcome"] = f"{self._sides[winner]} won the match by forfeit."
        scene["winner"] = winner

    def _add_forfeit(self, deal: Deal, record: Record) -> Scene:
        fault = record.get("fault")
        seat = fault["seat"] if fault else deal.to_move
        reason = fault["reason"] if fault else record["ending"]
        scene = self._add(deal, f"{self._seats[seat]} forfeited: {reason}.")
        # The reason may name its cards, which no other seat knew.
        scene["saidToOthers"] = f"{self._seats[seat]} forfeited: it {ENDINGS[record['ending']]}."
        scene["error"] = fault.get("error") if fault else None
        scene["move"] = self._moves + 1
        scene["seat"] = seat
        scene["forfeit"] = True
        return scene

    def _add(self, deal: Deal, said: str, taken: bool = False) -> Scene:
        trick = deal.tricks[-1] if taken else deal.trick  # a finished one stays to be seen
        scene: Scene = {
            "said": said,
            "deal": self._deals,
            "hands": [
                list(hand) if seat in self._open else [None] * len(hand)
                for seat, hand in enumerate(deal.hands)
            ],
            "trick": [
                (place % deal.players, move, move.call)
                for place, move in enumerate(trick.moves, trick.leader)
            ],
            "holder": trick.holder if trick.moves else None,
            "points": trick.points,
            "taken": taken,
            "toMove": None if deal.over else deal.to_move,
            "stock": len(deal.stock),
            "cardPoints": deal.card_points[:],
            "gamePoints": self._game_points[:],
        }
        self.scenes.append(scene)
        return scene


class LiveScenes:
    """The scenes of a match under way, made from the positions that the referee sends out."""

    def __init__(self, dealer: Dealer, seats: Sequence[str], viewer: int) -> None:
        """`dealer` deals the same cards as the referee's, and has not dealt yet."""
        self._dealer = dealer
        self._narrator = Narrator(seats, open_hands=[viewer])
        self.scenes = self._narrator.scenes
        self._start_deal()

    def catch_up(self, position: View | DealResult) -> None:
        """Add a scene for each move that led to this position and has none yet."""
        if position.deal_number == len(self._dealer.decks):
            self._start_deal()
        for seat, move in position.plays[self._moves_of_deal :]:
            self._dealer.play(move)
            self._narrator.moved(self._dealer.deal, seat, move)
            self._moves_of_deal += 1

    def end(self, record: Record) -> None:
        self._narrator.ended(self._dealer.deal, record)

    def _start_deal(self) -> None:
        self._moves_of_deal = 0
        self._narrator.dealt(self._dealer.start_deal())


def scenes_of(record: Record) -> list[Scene]:
    narrator = Narrator(record["seats"], range(record["players"]))
    starts = (Deal(cards(d["deck"]), record["players"], d["leader"]) for d in record["deals"])
    deal = next(starts)
    narrator.dealt(deal)
    for step in replay(record):
        deal = step.deal
        scene = narrator.moved(deal, step.seat, step.move)
        _add_thinking(scene, record, step.number)
        if deal.over and (following := next(starts, None)):
            deal = following
            narrator.dealt(deal)
    narrator.ended(deal, record)
    luck = [so_far for course in luck_by_move(record) for so_far in course]
    # A forfeit has one scene more.
    for scene, so_far in zip(narrator.scenes, [*luck, luck[-1]], strict=False):
        scene["luck"] = round(so_far, 2)
    return narrator.scenes


def _add_thinking(scene: Scene, record: Record, move_number: int) -> None:
    """Add the mover's note, values and think time, as far as the record has them."""
    note = record.get("notes", {}).get(str(move_number))
    if note is not None:
        scene["note"] = note
    if values := record.get("values", {}).get(str(move_number)):
        scene["values"] = values_in_words(values)
    think_us = record.get("think_us", [])
    if move_number <= len(think_us):
        scene["think"] = duration(think_us[move_number - 1] / 1e6)
        if record.get("batched"):
            scene["think"] += ", as its share of a batch"


def _how_won(deal: Deal) -> str:
    low, high = sorted(deal.card_points)
    award = max(deal.game_points)
    if low == high:
        return "at 40 each, by taking the last trick"
    if award == 3:
        return "with every trick"
    if award == 2:
        return "with all 80 points"
    return f"by {high} points to {low}"


def shortened(name: str) -> str:
    """Keep both ends of a long name, since long names often begin alike."""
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

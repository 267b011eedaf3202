"""Realistic changes to `greedy`, and pairs of matches between versions, played in this process."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

from zsir import PASS, Move, Rank, View
from zsir.bots import greedy
from zsir.dealer import Dealer
from zsir.dealing import Seed
from zsir_arena.records.format import Record
from zsir_arena.referee.match import deal_record
from zsir_arena.stats.luck import luck_of_matches

Act = Callable[[View], Move]


def cheapest_lead(view: View) -> Move:
    return greedy.act(view) if view.trick.moves else greedy.cheapest(view.hand)


def slipping(chance: float) -> Act:
    return lambda view: (
        view.rng.choice(view.legal) if view.rng.random() < chance else greedy.act(view)
    )


def sparing_sevens(view: View) -> Move:
    move, trick = greedy.act(view), view.trick
    if move.rank is Rank.SEVEN and trick.moves and trick.points == 10 and PASS in view.legal:
        return PASS
    return move


def no_seven_to_save_fat(view: View) -> Move:
    move, trick = greedy.act(view), view.trick
    if move.rank is Rank.SEVEN and trick.moves and not trick.points and PASS not in view.legal:
        return greedy.cheapest(view.hand).with_call(move.call)
    return move


def passing_empty_tricks(view: View) -> Move:
    return PASS if PASS in view.legal and not view.trick.points else greedy.act(view)


def late_sevens(view: View) -> Move:
    sevens = [card for card in view.hand if card.rank is Rank.SEVEN]
    if not view.stock_size and not view.trick.moves and len(sevens) > 1:
        return sevens[0]
    return greedy.act(view)


CHANGES: dict[str, Act] = {
    "another lead": cheapest_lead,
    "one move in 25, at random": slipping(0.04),
    "a threshold for sevens": sparing_sevens,
    "one rule dropped": no_seven_to_save_fat,
    "one rule added": passing_empty_tricks,
    "a rare endgame rule": late_sevens,
    "everything (`random`)": slipping(1),
}


class Pair(NamedTuple):
    won: float
    luck: float


def play(first: Act, second: Act, dealer: Dealer) -> Dealer:
    while dealer.match.winner is None:
        deal = dealer.start_deal()
        while not deal.over:
            dealer.play((second if deal.to_move % 2 else first)(dealer.view(deal.to_move)))
    return dealer


def play_pairs(first: Act, second: Act, pairs: int, players: int, target: int = 1) -> list[Pair]:
    seed, played = Seed(f"changes {players} {target}"), []
    for pair in range(pairs):
        dealers = (Dealer.of_run(seed, 2 * pair + n, players, target, True) for n in (0, 1))
        one, other = (_record(play(first, second, dealer)) for dealer in dealers)
        alike = [d["moves"] for d in one["deals"]] == [d["moves"] for d in other["deals"]]
        luck = 0 if alike else sum(luck_of_matches([one, other])) / 2
        played.append(Pair(1 - (one["winner"] + other["winner"]) / 2, luck))
    return played


def play_singles(first: Act, second: Act, matches: int) -> list[Pair]:
    """Each with the result and the luck of one match."""
    dealers = (Dealer.of_run(Seed("singles"), number, 2, 1) for number in range(matches))
    records = (_record(play(first, second, dealer)) for dealer in dealers)
    return [Pair(1 - record["winner"], *luck_of_matches([record])) for record in records]


def _record(dealer: Dealer) -> Record:
    """As much of one as luck needs."""
    match = dealer.match
    record: dict[str, Any] = {"players": match.players, "target": match.target}
    record |= {"deals": list(map(deal_record, match.deals, dealer.decks)), "winner": match.winner}
    return cast(Record, record)

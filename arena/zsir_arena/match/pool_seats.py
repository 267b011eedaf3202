"""Says who sits where, and with which cards, in each match of two bots against a pool.

Matches go in pairs. The first bot meets an opponent, and then the second meets it at the same seat,
with the same cards and random seeds. The opponents take turns, and each pair has decks of its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from zsir.dealer import Dealer
from zsir.rules import Match
from zsir_arena.referee.match import MatchSettings

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class PoolSettings(MatchSettings):
    """A run's bots are in this order: the two that are compared, the opponents, and any partner."""

    opponents: int = 1
    has_partner: bool = False

    @property
    def matches_a_round(self) -> int:
        return 2 * self.opponents

    def opponent_in(self, number: int) -> int:
        return number // 2 % self.opponents

    def opponents_among(self, bots: Sequence[_Item]) -> Sequence[_Item]:
        return bots[2 : 2 + self.opponents]

    def lineup(self, number: int) -> list[int]:
        """Give, for each seat of this match, its bot's place among the run's bots."""
        sides = [number % 2, 2 + self.opponent_in(number)]
        if self.has_partner:
            partner = 2 + self.opponents
            return [*sides, partner, partner]
        return [sides[seat % 2] for seat in range(self.players)]

    def by_seat(self, bots: Sequence[_Item]) -> list[_Item]:
        """Give the bot at each seat of each match of a round."""
        lineups = map(self.lineup, range(self.matches_a_round))
        return [bots[place] for lineup in lineups for place in lineup]

    def dealer(self, number: int) -> Dealer:
        pair, leader = number // 2, number // self.matches_a_round % self.players
        return Dealer(
            Match(self.players, self.target, first_leader=leader),
            str(number),
            map(partial(self.seed.deck, pair), range(2 * self.target)),
            [self.seed.for_seat(pair, seat) for seat in range(self.players)],
        )

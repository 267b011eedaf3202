"""How long a tournament will take, by its entrants' measured pace, and what would shorten it."""

import math
from collections.abc import Mapping
from random import Random
from statistics import fmean

from zsir.dealing import Seed
from zsir_arena.authoring.pace import Pace
from zsir_arena.common.format import Format
from zsir_arena.common.identity import Entrant
from zsir_arena.common.text import count, duration
from zsir_arena.referee.match import MatchSettings
from zsir_arena.tournament.mixed_tables import TOO_FEW, matches_at_a_table
from zsir_arena.tournament.pairs_left import Pair, PairsLeft
from zsir_arena.tournament.passes import Passes

_SAMPLED_MATCHES = 20
_WORTH_SHORTENING_SECONDS = 120
_FEWEST_MATCHES = 20
# These are rough figures for a final, from benchmarks/final.py.
_FINAL_MATCHES_A_BOT, _FINAL_STARTS_A_BOT = 150, 5
_MATCHES_FOR_A_CLOSE_PLACE = 20_000  # at a margin of 10 Elo
_THINKING_SECONDS = 0.01  # a move that takes longer is the bot's time, and not the referee's


def moves_a_match(format: Format) -> float:
    """Give the mean number of moves in a match between random bots."""
    rng, moves = Random(0), 0
    settings = MatchSettings.of(format, seed=Seed("estimate"))
    for dealer in map(settings.dealer, range(_SAMPLED_MATCHES)):
        while dealer.match.winner is None:
            deal = dealer.start_deal()
            while not deal.over:
                deal.play(rng.choice(deal.legal))
                moves += 1
    return moves / _SAMPLED_MATCHES


class Estimate:
    def __init__(self, format: Format) -> None:
        self.paces: dict[Entrant, Pace] = {}
        self._partners = format.players // 2
        self._moves_a_side = moves_a_match(format) / 2

    def match_seconds(self, pair: Pair) -> float:
        one, other = map(self.paces.__getitem__, pair)
        if one.batched_move and other.batched_move:
            return self._moves_a_side * (one.batched_move + other.batched_move)
        return self._own_seconds(one) + self._own_seconds(other)

    def _own_seconds(self, pace: Pace) -> float:
        return self._moves_a_side * pace.move + self._partners * pace.between_matches

    def seconds(self, played: Mapping[Pair, int], matches: int, tables: int) -> float:
        """Give the time to bring these pairs from what they have `played` to `matches`."""
        passes, total = Passes(matches), 0.0
        for pair, reached in played.items():
            each = self.match_seconds(pair)
            # As a rule, one of the two is still running from the table's last pairing.
            start = self._partners * fmean(self.paces[entrant].start for entrant in pair)
            total += each * max(0, matches - reached)
            while reached < matches:
                reached, total = passes.goal(reached, each), total + start
        return total / tables

    def of_a_final(self, top: int, margin: float, tables: int) -> tuple[float, str]:
        """Give the seconds of a final in which every place is close, and words for its range."""
        paces = list(self.paces.values())
        if len(paces) < 2:
            return 0.0, ""
        each = fmean(self.match_seconds((entrant, entrant)) for entrant in self.paces)
        starts = _FINAL_STARTS_A_BOT * self._partners * sum(pace.start for pace in paces)
        few = _FINAL_MATCHES_A_BOT * len(paces)
        close = min(top, len(paces) - 1) * _MATCHES_FOR_A_CLOSE_PLACE * (10 / margin) ** 2
        many = int(float(f"{few + close:.2g}"))
        short, long = ((matches * each + starts) / tables for matches in (few, many))
        return long, (
            f"A final of {count(len(paces), 'bot')} takes about {count(few, 'match')} and "
            f"{_roughly(short)} at {count(tables, 'table')} if the best are far apart, and about "
            f"{many:,} and {_roughly(long)} if each place is close. Many equal bots take longer. "
            "--budget TIME sets a limit, and a wider --margin shortens it."
        )

    def of_mixed_sides(self, matches: int, tables: int) -> tuple[float, str]:
        """Give the seconds of a mixed tournament with this many matches for each bot, and words."""
        bots = len(self.paces)
        if bots < 4:
            return 0.0, TOO_FEW
        in_all = math.ceil(bots * matches / 4)
        each = fmean(self.match_seconds((entrant, entrant)) for entrant in self.paces)
        start = 4 * fmean(pace.start for pace in self.paces.values())
        seconds = in_all * (each + start / matches_at_a_table(bots, matches)) / tables
        return seconds, (
            f"{count(bots, 'bot')} would play {count(in_all, 'match')}. "
            f"That takes about {_roughly(seconds)} at {count(tables, 'table')}."
        )

    def describe(self, left: PairsLeft, matches: int, tables: int) -> str:
        played, weight = left.sample()
        seconds = weight * self.seconds(played, matches, tables)
        lines = [f"That takes about {_roughly(seconds)} at {count(tables, 'table')}."]
        if seconds < _WORTH_SHORTENING_SECONDS:
            return lines[0]
        lines[0] += " To shorten it:"
        fewer = max(_FEWEST_MATCHES, matches // 20 * 4)
        if fewer < matches:
            shorter = _roughly(weight * self.seconds(played, fewer, tables))
            lines.append(f"  --matches {fewer} takes about {shorter}; more can be added later")
        slowest = max(self.paces, key=lambda entrant: self._own_seconds(self.paces[entrant]))
        pace = self.paces[slowest]
        if self._partners * pace.between_matches > self._moves_a_side * max(pace.move, 0.001):
            waits = f"{slowest.name} takes {_roughly(pace.between_matches)} between matches"
            lines.append(f"  {waits}: it should load once, and not for each match")
        elif pace.move > _THINKING_SECONDS:
            thinks = f"{slowest.name} takes {_roughly(pace.move)} a move"
            lines.append(f"  a lower --move-time, for bots that use all they get; {thinks}")
        lines.append("  --budget TIME stops then, with all pairings about as far as each other")
        lines.append("  --cluster ADDRESS adds the cores of other machines")
        return "\n".join(lines)


def _roughly(seconds: float) -> str:
    return duration(float(f"{seconds:.2g}"))

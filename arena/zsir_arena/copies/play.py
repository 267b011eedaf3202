"""Finds bots that make the same moves as each other, or as a built-in.

Honest bots agree on most turns. So a move counts for as much as it is rare in the field, and the
starter's own move counts for nothing.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from zsir_arena.common.identity import Entrant
from zsir_arena.copies.report import Evidence, Finding
from zsir_arena.copies.turns import NO_MOVE, SeatOfMatch
from zsir_arena.stats.arrays import Floats, Ints

_SAME_AS_STARTER = 0.97
_NEAR_STARTER = 0.8  # which is enough if it has hardly any source of its own
_LEAST_WEIGHT = 8.0
_AMPLE_WEIGHT = 25.0
_CROWD = 5  # accounts
_CLEARLY_CLOSER = 0.1
_PLAINLY_A_COPY = 0.8
_AS_CLOSE = 0.03


class _Bar(NamedTuple):
    """A share of rare moves is listed from `least_share`, and its strength rises from there."""

    least_share: float
    least_strength: float
    most_strength: float

    def strength(self, share: float, weight: float) -> float:
        """It is less if few rare moves bear the share out."""
        strengths = self.least_strength, self.most_strength
        full = float(np.interp(share, (self.least_share, 1), strengths))
        return full * (1 - math.exp(-weight / _AMPLE_WEIGHT))


_ENTRANTS = _Bar(0.85, 0.15, 0.9)
# Honest bots come nearer to the simpler built-ins, and a copy of those gains less.
BUILT_INS = {
    "champion": _Bar(0.6, 0.6, 0.98),
    "sampler": _Bar(0.9, 0.15, 0.6),
    "greedy": _Bar(0.9, 0.15, 0.5),
}


class BuiltInsMoves(NamedTuple):
    """A built-in is asked twice, with different random seeds, to learn which moves are settled."""

    bot: Entrant
    moves: bytes
    other_moves: bytes


class Likeness(NamedTuple):
    findings: list[Finding]
    starters: list[Entrant]
    crowds: list[list[Entrant]]


def compare_play(
    matches: Sequence[SeatOfMatch],
    moves: Mapping[Entrant, bytes],
    built_ins: Sequence[BuiltInsMoves],
    accounts: Mapping[int, int],
    with_little_source: Collection[Entrant],
) -> Likeness:
    starters_moves = [
        _codes(b"".join(match.starters_moves for match in matches)),
        _codes(b"".join(match.earlier_starters_moves for match in matches)),
    ]
    random_moves = _codes(b"".join(match.random_moves for match in matches))

    def is_a_starter(bot: Entrant) -> bool:
        enough = _NEAR_STARTER if bot in with_little_source else _SAME_AS_STARTER
        own = _codes(moves[bot])
        shares = (
            np.mean((own == plain)[own != NO_MOVE]) for plain in (*starters_moves, random_moves)
        )
        return bool(max(shares) >= enough)

    starters = list(filter(is_a_starter, moves))
    rest = {bot: _codes(own) for bot, own in moves.items() if bot not in starters}
    if not rest:
        return Likeness([], starters, [])
    field = _Field(rest, starters_moves, accounts)
    findings = [finding for built_in in built_ins for finding in field.like_built_in(built_in)]
    between, crowds = field.like_each_other(findings)
    return Likeness([*findings, *between], starters, crowds)


def _codes(moves: bytes) -> Ints:
    return np.frombuffer(moves, np.uint8).astype(np.int64)


class _Field:
    def __init__(
        self, moves: Mapping[Entrant, Ints], starters_moves: list[Ints], accounts: Mapping[int, int]
    ) -> None:
        self._bots = list(moves)
        self._moves = np.array(list(moves.values()))
        self._answered = self._moves != NO_MOVE
        self._made = self._moves[:, :, None] == np.arange(NO_MOVE)
        """This says, for each bot, turn and move, whether the bot made it."""
        self._starters_moves = starters_moves
        self._accounts = np.array([accounts[bot.id] for bot in self._bots])
        self._votes = 1 / np.bincount(self._accounts)[self._accounts]

    def _rarity(self, votes: Floats, left_out: int) -> Floats:
        """Weigh each move of each turn: 1 if no other account makes it, and near 0 if all do.

        `left_out` of those who make a move are the ones being compared.
        """
        makers = (np.einsum("b,btm->tm", votes, self._made) - left_out).clip(0)
        voters = (votes @ self._answered - left_out).clip(0)[:, None] + 2
        rarity = np.log(voters / (makers + 1)) / np.log(voters)
        for moves in self._starters_moves:
            rarity[np.arange(len(rarity)), moves] = 0
        return np.asarray(rarity, np.float64)

    def like_built_in(self, built_in: BuiltInsMoves) -> Iterator[Finding]:
        moves, bar = _codes(built_in.moves), BUILT_INS[built_in.bot.origin]
        settled = (moves != NO_MOVE) & (moves == _codes(built_in.other_moves))
        same, asked = (self._moves == moves) & settled, self._answered & settled
        # Its moves stay rare however many bots copy it.
        is_voter = same.sum(axis=1) < _PLAINLY_A_COPY * asked.sum(axis=1)
        rarity = self._rarity(self._votes * is_voter, 0)
        weights = rarity[np.arange(len(moves)), moves.clip(max=NO_MOVE - 1)]
        for bot, own_same, own_asked in zip(self._bots, same, asked, strict=True):
            weight = float(weights @ own_same)
            if weight < _LEAST_WEIGHT:
                continue
            share = weight / float(weights @ own_asked)
            agreed, turns = int(own_same.sum()), int(own_asked.sum())
            if min(share, agreed / turns) >= bar.least_share:
                sentence = (
                    f"{bot.name} made the move of the built-in {built_in.bot.origin} on {agreed} "
                    f"of the {turns} turns where that does not depend on chance, and {share:.0%} "
                    "of its rare moves."
                )
                strength = bar.strength(share, weight)
                evidence = _evidence(strength, turns, agreed, share, weight, sentence)
                yield Finding(bot, built_in.bot, evidence)

    def like_each_other(
        self, with_built_ins: Sequence[Finding]
    ) -> tuple[list[Finding], list[list[Entrant]]]:
        """Give the pairs, and the crowds. Two copies of one built-in are not also a pair."""
        bots = self._bots
        weighted = self._made * self._rarity(self._votes, 2)
        weights = weighted.reshape(len(bots), -1) @ self._made.reshape(len(bots), -1).T
        possible = weighted.sum(axis=2) @ self._answered.T
        shares = 2 * weights / (possible + possible.T).clip(_LEAST_WEIGHT)
        alike = (shares >= _ENTRANTS.least_share) & (weights >= _LEAST_WEIGHT)
        alike &= self._accounts[:, None] != self._accounts
        for built_in in {finding.second for finding in with_built_ins}:
            likeness = np.zeros(len(bots))
            for bot, other, evidence in with_built_ins:
                if other == built_in:
                    likeness[bots.index(bot)] = evidence.figures["rare_share"]
            alike &= shares > np.minimum.outer(likeness, likeness) + _CLEARLY_CLOSER

        findings, crowded = [], np.zeros_like(alike)
        for first, second in np.argwhere(np.triu(alike)):
            share, weight = float(shares[first, second]), float(weights[first, second])
            as_close = shares[[first, second]].min(axis=0) >= share - _AS_CLOSE
            if len(set(self._accounts[as_close])) >= _CROWD:
                crowded[first, second] = crowded[second, first] = True
                continue
            asked = self._answered[first] & self._answered[second]
            agreed = int((asked & (self._moves[first] == self._moves[second])).sum())
            sentence = (
                f"They made the same move on {agreed} of {asked.sum()} turns with a choice, and "
                f"share {share:.0%} of their rare moves."
            )
            strength = _ENTRANTS.strength(share, weight)
            evidence = _evidence(strength, int(asked.sum()), agreed, share, weight, sentence)
            findings.append(Finding(bots[first], bots[second], evidence))
        groups = _linked_groups(np.argwhere(crowded).tolist())
        return findings, [[bots[place] for place in sorted(group)] for group in groups]


def _linked_groups(links: list[list[int]]) -> list[set[int]]:
    groups: list[set[int]] = []
    for link in links:
        joined = set(link).union(*(group for group in groups if not group.isdisjoint(link)))
        groups = [*(group for group in groups if group.isdisjoint(link)), joined]
    return groups


def _evidence(
    strength: float, turns: int, agreed: int, share: float, weight: float, sentence: str
) -> Evidence:
    figures = {
        "turns": turns,
        "same": agreed,
        "rare_share": round(share, 3),
        "rare_weight": round(weight, 1),
    }
    return Evidence("same-play", round(strength, 3), figures, sentence)

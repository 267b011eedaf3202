"""Many matches at once, in NumPy. Tests hold it to `zsir.rules` and `encoding.py`."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zsir.cards import DECK, Call, Move, Rank, Suit
from zsir.rl.encoding import FULLEST_STOCK, MOVES, PARTS, SIZE, action_count
from zsir.rules import ALL_CARD_POINTS, HAND_SIZE, TARGETS, Match

_Ints = NDArray[np.int64]
_RANKS, _SEVEN = len(Rank), list(Rank).index(Rank.SEVEN)
_PASS = _NONE = _RANKS  # as an action, and as the rank that was led
_POINTS = np.array([*(Move(rank + Suit.ACORNS).points for rank in Rank), 0])
# Rows to look up: a count as "at least one, two, three, four", and a place as a single 1.
_AT_LEAST = np.tri(5, 4, -1, np.float32)
_LED = np.eye(_RANKS + 1, _RANKS, dtype=np.float32)
_SEAT = np.eye(4, dtype=np.float32)
_CALL = np.eye(len(Call) + 1, len(Call), -1, np.float32)
_CAPTURING = np.eye(MOVES, dtype=bool) | np.isin(np.arange(MOVES), [_SEVEN, _PASS])


class Step(NamedTuple):
    """A row for each match. Where one is `done`, the first three are of the next, just dealt."""

    observation: NDArray[np.float32]
    action_mask: NDArray[np.int8]
    seat: _Ints
    """Who is to move, and so whose observation it is."""
    rewards: NDArray[np.float32]
    """By seat."""
    done: NDArray[np.bool_]
    points_taken: _Ints
    """By side, the card points that the move has just won."""


class BatchEnvironment:
    """The fields of the last `Step` are its attributes too."""

    def __init__(self, n: int, players: int = 2, target: int = 1) -> None:
        Match(players, target)  # which refuses a format that does not exist
        if not isinstance(n, int | np.integer) or n < 1:
            raise ValueError(f"n is a whole number of at least 1, not {n!r}")
        self.n, self.players, self.target = n, players, target
        self._rng = np.random.default_rng()
        self._last: Step | None = None

    def __getattr__(self, name: str) -> Any:
        if name not in Step._fields:
            raise AttributeError(f"a batch environment has no {name!r}")
        return getattr(self._step_before(), name)

    def _step_before(self) -> Step:
        if self._last is None:
            raise RuntimeError("call reset() first")
        return self._last

    def reset(self, seed: int | None = None) -> Step:
        if seed is not None:
            self._rng = np.random.default_rng(seed)

        def zeros(*shape: int) -> _Ints:
            return np.zeros((self.n, *shape), np.int64)

        self._rows = np.arange(self.n)
        self.decks = zeros(len(DECK))
        """Of the deals under way, top first, as places in `zsir.DECK`."""
        # By seat and rank.
        self._hands, self._in_trick, self._played_before = (
            np.zeros((self.n, self.players, _RANKS), np.int8) for _ in range(3)
        )
        self._calls = zeros(self.players)
        self._card_points, self._has_a_trick, self._game_points = zeros(2), zeros(2), zeros(2)
        self._leader, self._holder, self._to_move, self._led = (zeros() for _ in range(4))
        self._trick_points, self._drawn, self._hand_size = (zeros() for _ in range(3))
        self._first_leader = self._rows % self.players
        self._deal_leader = self._first_leader.copy()
        self._start_deals(self._rows)
        return self._finish(np.zeros((self.n, self.players), np.float32), zeros(2))

    def step(self, actions: ArrayLike) -> Step:
        """One for each match. An illegal one raises `ValueError`, and changes nothing."""
        call, rank = np.divmod(self._checked(np.asarray(actions)), MOVES)
        rows, seat, led = self._rows, self._to_move.copy(), self._led
        laid = np.flatnonzero(rank != _PASS)
        self._hands[laid, seat[laid], rank[laid]] -= 1
        self._in_trick[laid, seat[laid], rank[laid]] += 1
        self._calls[rows, seat] = call
        self._trick_points += _POINTS[rank]
        captures = (led == _NONE) | (rank == led) | (rank == _SEVEN)
        self._holder = np.where(captures, seat, self._holder)
        self._led = np.where(led == _NONE, rank, led)
        self._to_move = (seat + 1) % self.players

        went_round = (self._to_move == self._leader) & (rank != _PASS)
        self._hand_size -= went_round
        decided = (self._holder % 2 == self._leader % 2) | (self._hand_size == 0)
        points = self._take(np.flatnonzero((rank == _PASS) | (went_round & decided)))
        return self._finish(self._score(np.flatnonzero(self._hand_size == 0)), points)

    def state(self) -> NDArray[np.float32]:
        """Every seat's observation, side by side."""
        self._step_before()
        return np.hstack([self._observe(np.full(self.n, seat)) for seat in range(self.players)])

    def _checked(self, actions: NDArray[Any]) -> _Ints:
        self._step_before()
        if actions.shape != (self.n,) or actions.dtype.kind not in "iu":
            given = f"{actions.dtype} of the shape {actions.shape}"
            raise ValueError(f"actions are {self.n} whole numbers, not {given}")
        actions = actions.astype(np.int64)
        known = (actions >= 0) & (actions < action_count(self.players))
        if not (legal := known & self._legal[self._rows, actions % MOVES]).all():
            at = int(legal.argmin())
            raise ValueError(
                f"action {actions[at]} is not legal in match {at}: see the action mask"
            )
        return actions

    def _take(self, rows: _Ints) -> _Ints:
        """Ends these tricks. Gives the points won, by match and side."""
        holder, points = self._holder[rows], np.zeros((self.n, 2), np.int64)
        points[rows, holder % 2] = self._trick_points[rows]
        self._card_points += points
        self._has_a_trick[rows, holder % 2] = 1
        self._played_before[rows] += self._in_trick[rows]
        self._start_tricks(rows, holder)
        return points

    def _score(self, rows: _Ints) -> NDArray[np.float32]:
        """Ends these deals, and any match that they decide. Gives the rewards."""
        rewards = np.zeros((self.n, self.players), np.float32)
        if not len(rows):
            return rewards
        first, second = self._card_points[rows].T
        winner = np.where(first == second, self._holder[rows] % 2, second > first)
        all_points = self._card_points[rows, winner] == ALL_CARD_POINTS
        self._game_points[rows, winner] += 1 + all_points * (
            2 - self._has_a_trick[rows, 1 - winner]
        )
        self._deal_leader[rows] += 1

        won = self._game_points[rows, winner] >= self.target
        over = rows[won]
        rewards[over] = np.where(np.arange(self.players) % 2 == winner[won, None], 1, -1)
        self._game_points[over] = 0
        self._first_leader[over] += 1
        self._deal_leader[over] = self._first_leader[over]
        self._start_deals(rows)
        return rewards

    def _start_deals(self, rows: _Ints) -> None:
        in_order = np.tile(np.arange(len(DECK)), (len(rows), 1))
        self.decks[rows] = self._rng.permuted(in_order, axis=1)
        for counts in self._played_before, self._card_points, self._has_a_trick, self._drawn:
            counts[rows] = 0
        self._start_tricks(rows, self._deal_leader[rows] % self.players)

    def _start_tricks(self, rows: _Ints, leader: _Ints) -> None:
        """All draw, one card at a time from the leader."""
        self._leader[rows] = self._holder[rows] = self._to_move[rows] = leader
        self._in_trick[rows] = self._calls[rows] = self._trick_points[rows] = 0
        self._led[rows] = _NONE
        players, drawn = self.players, self._drawn[rows]
        each = np.minimum(HAND_SIZE - self._hand_size[rows], (len(DECK) - drawn) // players)
        at, place = np.nonzero(np.arange(HAND_SIZE * players) < (each * players)[:, None])
        rank = self.decks[rows[at], drawn[at] + place] // len(Suit)
        np.add.at(self._hands, (rows[at], (leader[at] + place) % players, rank), 1)
        self._hand_size[rows] += each
        self._drawn[rows] += each * players

    def _finish(self, rewards: NDArray[np.float32], points: _Ints) -> Step:
        seat, self._legal = self._to_move, np.ones((self.n, MOVES), bool)
        self._legal[:, :_RANKS] = self._hands[self._rows, seat] > 0
        may_pass = (self._led != _NONE) & (seat == self._leader)
        self._legal &= np.where(may_pass[:, None], _CAPTURING[self._led], np.arange(MOVES) != _PASS)
        mask = np.tile(self._legal.astype(np.int8), action_count(self.players) // MOVES)
        done = rewards[:, 0] != 0
        self._last = Step(self._observe(seat), mask, seat.copy(), rewards, done, points)
        return self._last

    def _observe(self, seat: _Ints) -> NDArray[np.float32]:
        n, players, column = self.n, self.players, self._rows[:, None]
        seats, sides = ((seat[:, None] + np.arange(size)) % size for size in (players, 2))
        hand, in_trick = self._hands[self._rows, seat], self._in_trick[column, seats]
        before = self._played_before[column, seats]
        seen = sum((in_trick[:, at] + before[:, at] for at in range(players)), hand)
        parts = {
            "hand": _AT_LEAST.take(hand, axis=0),
            "unseen": _AT_LEAST.take(len(Suit) - seen, axis=0),
            "led": _LED.take(self._led, axis=0),
            "in_trick": in_trick * np.float32(0.25),
            "played_before": before * np.float32(0.25),
            "leader": _SEAT.take((self._leader - seat) % players, axis=0),
            "holder": _SEAT.take((self._holder - seat) % players, axis=0),
            "calls": _CALL.take(self._calls[column, seats], axis=0),
            "trick_points": self._trick_points / ALL_CARD_POINTS,
            "card_points": self._card_points[column, sides] / ALL_CARD_POINTS,
            "has_a_trick": self._has_a_trick[column, sides],
            "stock_size": (len(DECK) - self._drawn) / FULLEST_STOCK,
            "game_points_needed": (self.target - self._game_points[column, sides]) / max(TARGETS),
        }
        cells = np.zeros((n, SIZE), np.float32)
        for name, part in parts.items():
            start, flat = PARTS[name].start, part.reshape(n, -1)
            cells[:, start : start + flat.shape[1]] = flat
        return cells

"""Zsírozás as a Gymnasium environment: one learner at seat 0, and fixed bots at the others."""

from importlib import import_module
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from zsir.dealer import Dealer
from zsir.dealing import Seed
from zsir.player import Bot, Player
from zsir.rl.encoding import (
    SIZE,
    action_count,
    action_mask,
    final_mask,
    move_of,
    observation,
    state,
)
from zsir.rules import Match
from zsir.wire import Ending

try:
    import gymnasium
    from gymnasium import spaces
except ImportError:
    raise ImportError(
        "zsir.rl.gym_env needs Gymnasium, from zsir-arena's rl extra: pip install gymnasium"
    ) from None

_Observation = NDArray[np.float32]
_BUILT_IN = ("random", "greedy", "sampler", "champion")


class Actions(spaces.Discrete):
    """A `Discrete` whose `sample` also takes a mask of booleans, as `action_masks` gives."""

    def sample(self, mask: Any = None, *others: Any, **named: Any) -> Any:
        if isinstance(mask, np.ndarray) and mask.dtype == bool:
            mask = mask.astype(np.int8)
        return super().sample(mask, *others, **named)


class SingleAgentEnvironment(gymnasium.Env[_Observation, SupportsIndex]):
    def __init__(self, opponent: Bot | str, partner: Bot | str, players: int, target: int) -> None:
        Match(players, target)  # which refuses a format that does not exist
        self.players, self.target = players, target
        self._bots = {
            seat: Player(_bot(opponent if seat % 2 else partner)) for seat in range(1, players)
        }
        self.action_space: Any = Actions(action_count(players))
        self.observation_space = spaces.Box(0, 1, (SIZE,), np.float32)
        self.state_space = spaces.Box(0, 1, (players * SIZE,), np.float32)
        self._seed, self._next_match = Seed.random(), 0
        self._dealing: Dealer | None = None
        self._playing = False

    @property
    def _dealer(self) -> Dealer:
        if not self._dealing:
            raise RuntimeError("call reset() first")
        return self._dealing

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[_Observation, dict[str, Any]]:
        """From a seed on, the matches are those of `zsir match` with that seed."""
        super().reset(seed=seed)
        if self._playing:
            self._end(1, Ending.DISCONNECT)
        if seed is not None:
            self._seed, self._next_match = Seed(seed), 0
        self._dealing = Dealer.of_run(self._seed, self._next_match, self.players, self.target)
        self._next_match, self._playing = self._next_match + 1, True
        self._dealing.start_deal()
        self._let_the_bots_move()
        return self._observe(), {"action_mask": self._mask()}

    def step(self, action: SupportsIndex) -> tuple[_Observation, float, bool, bool, dict[str, Any]]:
        """An illegal action forfeits the match, as it would in the arena."""
        dealer = self._dealer
        if not self._playing:
            raise RuntimeError("the match is over: call reset()")
        try:
            move = move_of(dealer.view(0), action)
        except ValueError:
            return self._end(1, Ending.ILLEGAL)
        dealer.play(move)
        if (winner := self._let_the_bots_move()) is not None:
            return self._end(winner, Ending.PLAYED)
        return self._observe(), 0.0, False, False, {"action_mask": self._mask()}

    def action_masks(self) -> NDArray[np.bool_]:
        """True for each legal action, and only for a pass once the match is over."""
        return self._mask().astype(bool)

    def _mask(self) -> NDArray[np.int8]:
        view = self._dealer.view(0)
        return action_mask(view) if self._playing else final_mask(self.players)

    def state(self) -> _Observation:
        return state(self._dealer)

    def _observe(self) -> _Observation:
        return observation(self._dealer.view(0))

    def _let_the_bots_move(self) -> int | None:
        """Until the learner is to move. Gives the winning side, if the match ends first."""
        dealer = self._dealer
        while (seat := dealer.deal.to_move) or dealer.deal.over:
            if not dealer.deal.over:
                dealer.play(self._bots[seat].choose(dealer.view(seat)))
                continue
            for at, bot in self._bots.items():
                if bot.remembers:
                    bot.reply(dealer.deal_end(at))
            if (winner := dealer.match.winner) is not None:
                return winner
            dealer.start_deal()
        return None

    def _end(
        self, winner: int, ending: Ending
    ) -> tuple[_Observation, float, bool, bool, dict[str, Any]]:
        self._playing = False
        for seat, bot in self._bots.items():
            if bot.remembers:
                bot.reply(self._dealer.match_end(seat, winner, ending))
        info = {"action_mask": self._mask(), "ending": str(ending)}
        return self._observe(), -1.0 if winner else 1.0, True, False, info


def _bot(bot: Bot | str) -> Any:
    if isinstance(bot, str) and bot not in _BUILT_IN:
        raise ValueError(
            f"a bot is a function, a class, or one of {', '.join(_BUILT_IN)}, not {bot!r}"
        )
    return import_module(f"zsir.bots.{bot}").act if isinstance(bot, str) else bot

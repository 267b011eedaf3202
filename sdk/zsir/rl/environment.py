"""Zsírozás as a PettingZoo AEC environment, on the referee's own dealer and rules."""

from typing import Any, ClassVar, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from zsir.dealer import Dealer
from zsir.dealing import Seed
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
from zsir.view import View

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
except ImportError:
    raise ImportError(
        "zsir.rl.env needs PettingZoo, from zsir-arena's rl extra: pip install pettingzoo"
    ) from None

_RENDER_MODES = ["ansi", "human"]


class Environment(AECEnv):  # type: ignore[misc]  # PettingZoo declares no types
    metadata: ClassVar = {
        "name": "zsirozas_v0",
        "render_modes": _RENDER_MODES,
        "is_parallelizable": False,
    }

    def __init__(self, players: int = 2, target: int = 1, render_mode: str | None = None) -> None:
        Match(players, target)  # which refuses a format that does not exist
        if render_mode not in (None, *_RENDER_MODES):
            raise ValueError(f"render_mode is 'ansi', 'human' or None, not {render_mode!r}")
        self.players, self.target, self.render_mode = players, target, render_mode
        self.possible_agents = [f"seat_{seat}" for seat in range(players)]
        actions = action_count(players)
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (SIZE,), np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        self.state_space = spaces.Box(0, 1, (players * SIZE,), np.float32)
        self._seed, self._next_match = Seed.random(), 0
        self._dealing: Dealer | None = None
        self.agent_selection = self.possible_agents[0]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    @property
    def _dealer(self) -> Dealer:
        if not self._dealing:
            raise RuntimeError("call reset() first")
        return self._dealing

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """From a seed on, the matches are those of `zsir match` with that seed."""
        if seed is not None:
            self._seed, self._next_match = Seed(seed), 0
        self._dealing = Dealer.of_run(self._seed, self._next_match, self.players, self.target)
        self._next_match += 1
        agents = self.agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(agents, 0)
        self._cumulative_rewards = dict.fromkeys(agents, 0)
        self.terminations = dict.fromkeys(agents, False)
        self.truncations = dict.fromkeys(agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in agents}
        self.agent_selection = agents[self._dealing.start_deal().to_move]

    def view(self, agent: str) -> View:
        """What a bot in this seat would be shown. It has no legal moves unless it is to move."""
        if agent not in self.possible_agents:
            raise ValueError(f"the agents are {', '.join(self.possible_agents)}, not {agent!r}")
        return self._dealer.view(self.possible_agents.index(agent))

    def observe(self, agent: str) -> dict[str, Any]:
        view = self.view(agent)
        is_over = self._dealer.match.winner is not None
        mask = final_mask(self.players) if is_over else action_mask(view)
        return {"observation": observation(view), "action_mask": mask}

    def state(self) -> NDArray[np.float32]:
        return state(self._dealer)

    def step(self, action: SupportsIndex | None) -> None:
        """An illegal action raises `ValueError`, and changes nothing."""
        dealer = self._dealer
        if not self.agents:
            raise RuntimeError("the match is over: call reset()")
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{self.agent_selection} is to move, so its action cannot be None")
        dealer.play(move_of(self.view(self.agent_selection), action))
        if dealer.deal.over and (winner := dealer.match.winner) is not None:
            for seat, agent in enumerate(self.agents):
                self.rewards[agent] = 1 if seat % 2 == winner else -1
                self.terminations[agent] = True
            self._accumulate_rewards()
        elif dealer.deal.over:
            dealer.start_deal()
        self.agent_selection = self.agents[dealer.deal.to_move]
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """With every hand open."""
        deal, match = self._dealer.deal, self._dealer.match
        hands = zip(self.possible_agents, deal.hands, strict=True)
        lines = [f"{agent}: {' '.join(hand)}" for agent, hand in hands]
        lines.append(f"trick: {' '.join(move.notation for move in deal.trick.moves)}")
        lines.append(f"card points {deal.card_points}, game points {list(match.game_points)}")
        if self.render_mode != "human":
            return "\n".join(lines)
        print(*lines, "", sep="\n")
        return None

    def close(self) -> None:
        """It holds nothing that needs closing."""

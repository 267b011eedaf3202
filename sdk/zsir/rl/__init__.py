"""Reinforcement learning: three environments, and their encoding for a bot. See docs/rl.md."""

from typing import TYPE_CHECKING

from zsir.player import Bot
from zsir.rl.batch import BatchEnvironment
from zsir.rl.encoding import (
    MOVES,
    PARTS,
    SIZE,
    action_mask,
    action_of,
    move_of,
    observation,
)

if TYPE_CHECKING:
    from zsir.rl.environment import Environment
    from zsir.rl.single_agent import SingleAgentEnvironment

__all__ = [
    "MOVES",
    "PARTS",
    "SIZE",
    "action_mask",
    "action_of",
    "batch_env",
    "env",
    "gym_env",
    "move_of",
    "observation",
]


def env(players: int = 2, target: int = 1, render_mode: str | None = None) -> "Environment":
    """A PettingZoo AEC environment in which an episode is a match."""
    from zsir.rl.environment import Environment  # a trained bot plays without PettingZoo

    return Environment(players, target, render_mode)


def batch_env(n: int, players: int = 2, target: int = 1) -> BatchEnvironment:
    """`n` matches that are stepped together, and start again by themselves."""
    return BatchEnvironment(n, players, target)


def gym_env(
    opponent: Bot | str = "greedy",
    players: int = 2,
    target: int = 1,
    partner: Bot | str | None = None,
) -> "SingleAgentEnvironment":
    """A Gymnasium environment for one learner. Its `partner` is by default like its opponents."""
    from zsir.rl.single_agent import SingleAgentEnvironment

    return SingleAgentEnvironment(opponent, partner or opponent, players, target)

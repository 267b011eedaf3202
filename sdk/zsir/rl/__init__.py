"""Reinforcement learning: a PettingZoo environment, and its encoding for a bot. See docs/rl.md."""

from typing import TYPE_CHECKING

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

__all__ = ["MOVES", "PARTS", "SIZE", "action_mask", "action_of", "env", "move_of", "observation"]


def env(players: int = 2, target: int = 1, render_mode: str | None = None) -> "Environment":
    """An AEC environment in which an episode is a match."""
    from zsir.rl.environment import Environment  # a trained bot plays without PettingZoo

    return Environment(players, target, render_mode)

"""Trains the policy by self-play, with REINFORCE: a move that did well is made more likely."""

import argparse
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from policy import FILE, Array, Policy
from zsir import rl

if TYPE_CHECKING:
    from zsir.rl.environment import Environment

TABLES = 16  # played side by side, so that one pass through the network serves them all
HIDDEN = 128
RATE = 0.004
FORESIGHT = 0.8  # how much of what its side gains after its next turn a move is credited with
WIN = 0.1  # what winning adds, where all the card points together are 1


class Turn(NamedTuple):
    observation: Array
    mask: NDArray[np.int8]
    action: int


def play_deals(
    tables: "list[Environment]", policy: Policy, rng: np.random.Generator
) -> list[tuple[Turn, float]]:
    """A deal at each table. Gives every turn, with its credit."""
    turns: dict[tuple[Environment, str], list[Turn]] = {}
    for table in tables:
        table.reset()
    while playing := [table for table in tables if not any(table.terminations.values())]:
        seen = [table.observe(table.agent_selection) for table in playing]
        observations = np.array([each["observation"] for each in seen])
        masks = np.array([each["action_mask"][: rl.MOVES] for each in seen])
        chances = policy.chances(observations, masks)
        actions = (chances / rng.exponential(size=chances.shape)).argmax(axis=1)  # a draw by them
        for table, turn in zip(playing, map(Turn, observations, masks, actions), strict=True):
            turns.setdefault((table, table.agent_selection), []).append(turn)
            table.step(turn.action)

    credited = []
    for (table, agent), own in turns.items():
        # Card points say far sooner than the result does whether a move was good.
        later = lead(table.observe(agent)["observation"]) + WIN * table.rewards[agent]
        credit = 0.0
        for turn in reversed(own):
            credit = later - lead(turn.observation) + FORESIGHT * credit
            later = lead(turn.observation)
            credited.append((turn, credit))
    return credited


def lead(observation: Array) -> float:
    ours, theirs = observation[rl.PARTS["card_points"]]
    return float(ours - theirs)


def slopes(policy: Policy, credited: list[tuple[Turn, float]]) -> Policy:
    """Which way each weight should move."""
    turns, credits = zip(*credited, strict=True)
    observations, masks, actions = map(np.array, zip(*turns, strict=True))
    hidden, chances = policy.hidden(observations), policy.chances(observations, masks)
    to_scores = (np.eye(rl.MOVES)[actions] - chances) * np.array(credits)[:, None]
    to_hidden = to_scores @ policy.last.T * (hidden > 0)
    return Policy(observations.T @ to_hidden, to_hidden.sum(axis=0), hidden.T @ to_scores)


def train(players: int, deals: int, seed: int) -> Policy:
    rng = np.random.default_rng(seed)
    shapes = (rl.SIZE, HIDDEN), (HIDDEN,), (HIDDEN, rl.MOVES)
    policy = Policy(*(rng.normal(0, 0.05, shape).astype(np.float32) for shape in shapes))
    squares = [np.ones_like(weights) for weights in policy]
    tables = [rl.env(players) for _ in range(TABLES)]
    for table in tables:
        table.reset(seed=int(rng.integers(2**32)))
    for done in range(0, deals, TABLES):
        slope = slopes(policy, play_deals(tables, policy, rng))
        for weights, rise, square in zip(policy, slope, squares, strict=True):  # RMSProp
            square += 0.05 * (rise**2 + 1e-8 - square)
            weights += RATE * (1 - done / deals) * rise / np.sqrt(square)
        if done % 2000 == 0:
            print(f"{done:,} of {deals:,} deals", flush=True)
    return policy


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, choices=(2, 4), default=2)
    parser.add_argument("--deals", type=int, default=40_000)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    if given.deals < 1:
        parser.error("--deals is at least 1")
    train(given.players, given.deals, given.seed).save()
    print(f"Saved {FILE}")

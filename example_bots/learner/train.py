"""Trains the policy by self-play, with REINFORCE: a move that did well is made more likely."""

import argparse
import os
from typing import NamedTuple

# More threads gain nothing on so small a network, and are far slower on a busy machine.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from numpy.typing import NDArray

from policy import FILE, KINDS, OF_RANK, OF_TABLE, Array, Policy
from zsir import rl
from zsir.rl.batch import BatchEnvironment

TABLES = 128  # played side by side, so that one pass through the network serves them all
STEPS = 24  # at each table, in a round
CHANGES = 6  # to the policy, after each round
ENTROPY = 0.02  # the reward for not settling on one move too soon
MOVES_A_DEAL = 35
HIDDEN = 32
RATE = 0.015
FORESIGHT = 0.9  # how much of what its side gains after its next turn a move is credited with
WIN = 0.1  # what winning adds, where all the card points together are 1


class Turns(NamedTuple):
    """A row for each."""

    observations: Array
    masks: NDArray[np.int8]
    actions: NDArray[np.int64]
    credits: Array


def play(env: BatchEnvironment, policy: Policy, rng: np.random.Generator) -> Turns:
    seen, steps = [], []
    for _ in range(STEPS):
        masks = env.action_mask[:, : rl.MOVES]  # it makes no calls
        chances = policy.chances(policy.hidden(env.observation), masks)
        actions = (chances / rng.exponential(size=chances.shape)).argmax(axis=1)  # a draw by them
        seen.append((env.observation, masks, actions))
        steps.append((env.seat, env.step(actions)))

    # Card points say far sooner than the result does whether a move was good.
    tables, signs = np.arange(env.n), np.resize([1, -1], env.players)
    to_come, credits = np.zeros((env.n, env.players), np.float32), []
    for seat, step in reversed(steps):
        lead = step.points_taken[:, :1] - step.points_taken[:, 1:]
        to_come[step.done] = 0
        to_come += signs * lead / 80 + WIN * step.rewards
        credits.append(to_come[tables, seat])
        to_come[tables, seat] *= FORESIGHT
    observations, masks, actions = map(np.concatenate, zip(*seen, strict=True))
    return Turns(observations, masks, actions, np.concatenate(credits[::-1]))


def slopes(policy: Policy, turns: Turns) -> Policy:
    """Which way each weight should move."""
    observations, masks, actions, credits = turns
    hidden = policy.hidden(observations)
    chances = policy.chances(hidden, masks)
    to_scores = (np.eye(rl.MOVES, dtype=np.float32)[actions] - chances) * credits[:, None]
    surprise = -chances * np.log(chances + 1e-9)
    to_scores += ENTROPY * (surprise - chances * surprise.sum(axis=1, keepdims=True))
    to_hidden = to_scores[:, :, None] * (KINDS @ policy.last) * (hidden > 0)
    return Policy(
        of_table=(observations @ OF_TABLE).T @ to_hidden.sum(axis=1),
        of_rank=np.tensordot(observations[:, OF_RANK], to_hidden, ([0, 1], [0, 1])),
        of_kind=KINDS.T @ to_hidden.sum(axis=0),
        last=KINDS.T @ np.einsum("om,omh->mh", to_scores, hidden),
    )


def train(players: int, deals: int, seed: int) -> Policy:
    rng = np.random.default_rng(seed)
    env = rl.batch_env(TABLES, players)
    env.reset(seed=seed)
    shapes = [(rows.shape[1], HIDDEN) for rows in (OF_TABLE, OF_RANK, KINDS, KINDS)]
    policy = Policy(*(rng.normal(0, 0.15, shape).astype(np.float32) for shape in shapes))
    squares = [np.ones_like(weights) for weights in policy]
    rounds = -(-deals * MOVES_A_DEAL // (TABLES * STEPS))
    for done in range(rounds):
        turns = play(env, policy, rng)
        chosen = np.flatnonzero(turns.masks.sum(axis=1) > 1)  # a forced move teaches nothing
        for rows in np.array_split(rng.permutation(chosen), CHANGES):
            slope = slopes(policy, Turns._make(column[rows] for column in turns))
            for weights, rise, square in zip(policy, slope, squares, strict=True):  # RMSProp
                square += 0.05 * (rise**2 + 1e-8 - square)
                weights += RATE * (1 - done / rounds) * rise / np.sqrt(square)
        if done % 200 == 0:
            print(f"{done / rounds:.0%} of {deals:,} deals", flush=True)
    return policy


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, choices=(2, 4), default=2)
    parser.add_argument("--deals", type=int, default=70_000)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    if given.deals < 1:
        parser.error("--deals is at least 1")
    train(given.players, given.deals, given.seed).save()
    print(f"Saved {FILE}")

"""Plays by the policy that train.py saved."""

import sys

import numpy as np

import zsir
from policy import FILE, Policy
from zsir import rl

if not FILE.exists():
    sys.exit(f"There is no {FILE.name} yet. Train it first: python {FILE.with_name('train.py')}")
POLICY = Policy.load()


@zsir.batched
def act(views: list[zsir.View]) -> list[zsir.Move]:
    observations = np.array([rl.observation(view) for view in views])
    masks = np.array([rl.action_mask(view)[: rl.MOVES] for view in views])  # it makes no calls
    actions = POLICY.chances(POLICY.hidden(observations), masks).argmax(axis=1)
    return [rl.move_of(view, action) for view, action in zip(views, actions, strict=True)]


if __name__ == "__main__":
    zsir.run(act, stateless=True)

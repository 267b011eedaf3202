"""Steps a second of the single environment and of the batch, with observations, at random play."""

import time

import numpy as np

from zsir import rl

SECONDS = 2.0


def single(players: int) -> float:
    env, rng, steps = rl.env(players), np.random.default_rng(1), 0
    started = time.perf_counter()
    while (seconds := time.perf_counter() - started) < SECONDS:
        env.reset()
        while not (last := env.last())[2]:
            mask = last[0]["action_mask"]
            env.step((mask * rng.random(mask.shape)).argmax())
            steps += 1
    return steps / seconds


def batch(n: int, players: int) -> float:
    env, rng, steps = rl.batch_env(n, players), np.random.default_rng(1), 0
    step, started = env.reset(), time.perf_counter()
    while (seconds := time.perf_counter() - started) < SECONDS:
        step = env.step((step.action_mask * rng.random(step.action_mask.shape)).argmax(axis=1))
        steps += n
    return steps / seconds


if __name__ == "__main__":
    for players in 2, 4:
        print(f"{players} players, one at a time: {(alone := single(players)):,.0f}")
        for n in 64, 256, 1024, 4096:
            print(f"  {n} at once: {(rate := batch(n, players)):,.0f}, or {rate / alone:.0f} times")

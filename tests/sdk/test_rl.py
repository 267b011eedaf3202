import copy
import pickle
import subprocess
import sys
from random import Random

import numpy as np
import pytest
from gymnasium.spaces import Discrete
from gymnasium.vector import SyncVectorEnv
from pettingzoo.test import api_test, seed_test

import zsir
from kit.commands import ROOT
from zsir import rl
from zsir.bots import greedy, random

FORMATS = pytest.mark.parametrize(("players", "target"), [(2, 1), (4, 1), (2, 5), (4, 5)])


@FORMATS
def test_pettingzoos_own_tests(players, target):
    api_test(rl.env(players, target), num_cycles=500)
    env = rl.env(players, target)
    env.reset(seed=1)
    assert env.state_space.contains(env.state())
    assert np.array_equal(env.state()[rl.SIZE :][: rl.SIZE], env.observe("seat_1")["observation"])
    seed_test(lambda: rl.env(players, target))


@FORMATS
def test_it_plays_the_arenas_matches_and_shows_what_a_bot_is_shown(players, target):
    shown = []

    def watched(view):
        shown.append(rl.observation(view))
        return greedy.act(view)

    result = zsir.evaluate([watched, watched], matches=10, seed=7, players=players, target=target)
    env, rewards, observed = rl.env(players, target), [], []
    for match in range(10):
        env.reset(seed=None if match else 7)
        for agent in env.agent_iter():
            seen, reward, over, _, _ = env.last()
            if over:
                rewards.append((agent, reward))
            else:
                observed.append(seen["observation"])
            env.step(None if over else rl.action_of(greedy.act(env.view(agent))))
    assert np.array_equal(observed, shown)
    for seat in range(players):
        assert rewards.count((f"seat_{seat}", 1)) == result.wins[seat % 2]
        assert rewards.count((f"seat_{seat}", -1)) == result.wins[1 - seat % 2]


def test_an_observation_part_by_part():
    moves = "9a Aa 9l Ka Ta/grease 7a/no-grease Tl"  # seat 2 took the first trick, and led a ten
    view = zsir.position("7l 8a 8l Ab", moves, players=4, target=5, game_points=(1, 3))
    observation = rl.observation(view)
    parts = {name: observation[part] for name, part in rl.PARTS.items()}

    def cards(name):
        return ["".join(r * round(4 * n) for r, n in zip("789TUOKA", row, strict=True))
                for row in parts[name].reshape(4, 8)]  # fmt: skip

    assert view.seat == 1
    assert parts["hand"].reshape(8, 4)[:2].tolist() == [[1, 0, 0, 0], [1, 1, 0, 0]]
    assert parts["unseen"].reshape(8, 4).sum(axis=1).tolist() == [2, 2, 2, 2, 4, 4, 3, 2]
    assert parts["led"].tolist() == [0, 0, 0, 1, 0, 0, 0, 0]
    assert cards("in_trick") == ["", "T", "7", "T"]
    assert cards("played_before") == ["A", "9", "K", "9"]
    assert (parts["leader"].tolist(), parts["holder"].tolist()) == ([0, 1, 0, 0], [0, 0, 0, 1])
    assert np.argwhere(parts["calls"].reshape(4, 4)).tolist() == [[1, 0], [2, 1]]
    assert observation[-8:] == pytest.approx([20 / 80, 0, 10 / 80, 0, 1, 12 / 24, 0.2, 0.4])


def test_the_docs_give_each_parts_place():
    page = (ROOT / "docs/rl.md").read_text()
    for name, part in rl.PARTS.items():
        assert f"| `{name}` | {part.start} | {part.stop - part.start} |" in page


@pytest.mark.parametrize("players", [2, 4])
def test_no_seat_observes_a_hidden_card(players):
    env, rng = rl.env(players), Random(1)
    env.reset(seed=1)
    while not any(env.terminations.values()):
        for seat, agent in enumerate(env.agents):
            before, deal = env.observe(agent), env._dealer.deal
            piles = [deal.stock, *(hand for at, hand in enumerate(deal.hands) if at != seat)]
            hidden = [card for pile in piles for card in pile]
            rng.shuffle(hidden)
            for pile in piles:
                pile[:] = [hidden.pop() for _ in pile]
            assert all(map(np.array_equal, before.values(), env.observe(agent).values()))
            assert before["action_mask"].any() == (agent == env.agent_selection)
        env.step(rl.action_of(random.act(env.view(env.agent_selection))))


def test_actions_and_their_mask():
    view = zsir.position("9b 7l Kh", "9a 9l Ka 8a", players=4)
    assert np.flatnonzero(rl.action_mask(view)[:18]).tolist() == [0, 2, 8, 9, 11, 17]
    assert [rl.move_of(view, n).notation for n in (2, 9, 44)] == ["9b", "7l/grease", "pass/no-beat"]
    assert rl.action_of(zsir.Move("pass/no-beat")) == 44


def test_misuse_is_named_and_changes_nothing():
    env = rl.env(render_mode="ansi")
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)
    with pytest.raises(RuntimeError, match="reset"):
        env.last()
    env.reset(seed=1)
    before, legal = env.render(), env.last()[0]["action_mask"].argmax()
    for action in (8, -1, legal + 9, legal - 9, None):
        with pytest.raises(ValueError, match=r"not legal now|cannot be None"):
            env.step(action)
    assert env.render() == before
    with pytest.raises(ValueError, match="2 or 4 players"):
        rl.env(3)


def test_a_copy_plays_on_alone_through_later_deals():
    def finish(env):
        while not env.terminations["seat_0"]:
            env.step(rl.action_of(greedy.act(env.view(env.agent_selection))))
        return env.render()

    env = rl.env(target=10, render_mode="ansi")
    env.reset(seed=1)
    copies = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    assert finish(env) == finish(copies[0]) == finish(copies[1])


def test_a_trained_bot_needs_no_pettingzoo():
    code = "import sys; sys.modules['pettingzoo'] = None; from zsir import rl; print(1); rl.env()"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "1\n"
    assert done.stderr.endswith("pip install pettingzoo\n")


@FORMATS
def test_gymnasium_can_sample_from_every_mask_of_an_episode(players, target):
    env = rl.gym_env("random", players, target)
    env.action_space.seed(1)
    for seed in range(5):
        (_, info), over = env.reset(seed=seed), False
        while not over:
            mask = env.action_masks()
            assert mask.dtype == bool
            assert np.array_equal(mask, info["action_mask"])
            assert mask[Discrete(len(mask)).sample(info["action_mask"])]
            _, _, over, _, info = env.step(env.action_space.sample(mask))
        assert info["ending"] == "played"
        assert np.flatnonzero(info["action_mask"]).tolist() == [8]
        assert env.action_space.sample(env.action_masks()) == 8


def test_masks_come_through_gymnasiums_vector_environments():
    envs = SyncVectorEnv([lambda: rl.gym_env("random")] * 2)
    (_, info), endings = envs.reset(seed=1), set()
    for _ in range(60):
        assert info["action_mask"].any(axis=1).all()
        *_, info = envs.step(envs.action_space.sample(tuple(info["action_mask"])))
        endings.update(info.get("ending", ()))
    assert endings - {None} == {"played"}

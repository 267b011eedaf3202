import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import zsir
from zsir import DECK, Match, rl
from zsir.bots import greedy, random
from zsir.dealer import Dealer
from zsir.rl.encoding import state


@pytest.mark.parametrize(("players", "target"), [(2, 1), (4, 1), (2, 5), (4, 10)])
def test_the_batch_follows_the_rules_step_by_step(players, target):
    env, rng = rl.batch_env(12, players, target), np.random.default_rng(1)
    step, awards, finished = env.reset(seed=target), set(), 0

    def decks(row):
        while True:
            yield [DECK[place] for place in env.decks[row]]

    def new_match(row, leader):
        dealer = Dealer(Match(players, target, leader), "0", decks(row), [0] * players)
        dealer.start_deal()
        return dealer

    dealers = [new_match(row, row % players) for row in range(env.n)]
    for number in range(700):
        views = [dealer.view(dealer.deal.to_move) for dealer in dealers]
        assert step.seat.tolist() == [view.seat for view in views]
        assert np.array_equal(step.observation, list(map(rl.observation, views)))
        assert np.array_equal(step.action_mask, list(map(rl.action_mask, views)))
        if number % 50 == 0:
            assert np.array_equal(env.state(), list(map(state, dealers)))
        actions = (step.action_mask * rng.random(step.action_mask.shape)).argmax(axis=1)
        # One side plays well at most tables, so that deals end in every way.
        for row, view in enumerate(views):
            if row % 3 and view.side == row % 2:
                actions[row] = rl.action_of(greedy.act(view))
        step = env.step(actions)
        for row, dealer in enumerate(dealers):
            before = dealer.deal.card_points[:]
            dealer.play(rl.move_of(views[row], actions[row]))
            assert (step.points_taken[row] + before).tolist() == dealer.deal.card_points
            winner, rewards = dealer.match.winner, [0] * players
            if dealer.deal.over:
                awards.add((max(dealer.deal.game_points), dealer.deal.card_points == [40, 40]))
            if winner is not None:
                rewards, finished = [1 - 2 * winner, 2 * winner - 1] * (players // 2), finished + 1
                first_leader = dealer.match.deals[0].tricks[0].leader
                dealers[row] = new_match(row, (first_leader + 1) % players)
            elif dealer.deal.over:
                dealer.start_deal()
            assert (step.rewards[row].tolist(), step.done[row]) == (rewards, winner is not None)
    assert finished >= env.n
    assert awards >= {(1, False), (1, True), (2, False)}
    assert (3, False) in awards or target == 1 or players == 4


def test_a_batch_repeats_and_refuses_what_is_illegal():
    env, twin = rl.batch_env(3), rl.batch_env(3)
    with pytest.raises(RuntimeError, match="reset"):
        env.step([0, 0, 0])
    first = env.reset(seed=1)
    legal, kept = first.action_mask.argmax(axis=1), first.observation.copy()
    for actions in [legal[0], 8, legal[2]], legal + 9, legal - 9, legal[:2], legal / 1:
        with pytest.raises(ValueError, match=r"not legal in match [01]|3 whole numbers"):
            env.step(actions)
    twin.reset(seed=1)
    assert all(map(np.array_equal, env.step(legal), twin.step(legal)))
    assert np.array_equal(env.observation, twin.observation)
    assert np.array_equal(first.observation, kept), "a learner may keep what it was given"


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.filterwarnings("ignore:.*not having a spec")
def test_gymnasiums_own_checks_and_the_arenas_matches(players):
    ended = []

    class Counting:
        act = staticmethod(greedy.act)

        def match_over(self, result):
            ended.append(result.ending)

    check_env(rl.gym_env(players=players), skip_render_check=True)
    env, wins = rl.gym_env(Counting, players, target=5, partner="random"), 0
    for match in range(6):
        (seen, _), over = env.reset(seed=None if match else 3), False
        while not over:
            assert np.array_equal(env.state()[: rl.SIZE], seen)
            seen, reward, over, _, _ = env.step(env.action_masks().argmax())
        wins += reward == 1

    def lowest(view):
        return rl.move_of(view, rl.action_mask(view).argmax())

    bots = [lowest, greedy.act, random.act, greedy.act][:players]
    assert wins == zsir.evaluate(bots, matches=6, seed=3, target=5).wins[0]
    assert ended == ["played"] * 6 * (players // 2)
    env.reset(seed=1)
    *outcome, info = env.step(8)[1:]
    assert (outcome, info["ending"]) == ([-1, True, False], "illegal")
    assert np.flatnonzero(env.action_masks()).tolist() == [8]


@pytest.mark.parametrize("n", [0, 1e3, "4"])
def test_n_is_a_whole_number(n):
    with pytest.raises(ValueError, match="n is a whole number"):
        rl.batch_env(n)

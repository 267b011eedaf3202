import copy
import pickle
import subprocess
import sys
from collections import Counter
from random import Random

import pytest
from hypothesis import given

import zsir
from kit.deals import decks, players, random_move, rngs
from zsir import DECK, PASS, Call, Match, View, position
from zsir.bots import greedy, sampler
from zsir.chance import TurnRandom
from zsir.dealer import Dealer
from zsir.dealing import Seed
from zsir.unparsed import parse_turn


def dealer_after(deck, players, moves):
    dealer = Dealer(Match(players), "0", [deck], [7] * players)
    dealer.start_deal()
    for move in moves:
        dealer.play(move)
    return dealer


def turn_of(dealer):
    return parse_turn(dealer.turn((1000, 5000)))


@given(decks, players, rngs)
def test_no_view_depends_on_hidden_cards(deck, players, rng):
    dealer, moves = dealer_after(deck, players, []), []
    while not dealer.deal.over:
        seen = {*moves, *dealer.deal.hands[dealer.deal.to_move]}
        hidden = [card for card in deck if card not in seen]
        rng.shuffle(hidden)
        other = dealer_after(
            [card if card in seen else hidden.pop() for card in deck], players, moves
        )
        assert other.turn((1000, 5000)) == dealer.turn((1000, 5000))
        moves.append(random_move(dealer.deal, rng))
        dealer.play(moves[-1])


@given(decks, players, rngs)
def test_a_view_and_its_samples_agree_with_the_deal(deck, players, rng):
    dealer = dealer_after(deck, players, [])
    deal = dealer.deal
    while not deal.over:
        view = View(turn_of(dealer))
        others = [card for seat in range(players) if seat != view.seat for card in deal.hands[seat]]
        assert sorted(view.unseen) == sorted(others + deal.stock)
        assert (view.hand, view.stock_size) == (deal.hands[view.seat], len(deal.stock))
        sample = view.sample()
        for shown in (view, sample):
            assert repr((shown.tricks, shown.trick)) == repr((deal.tricks, deal.trick))
            assert (shown.legal, shown.card_points) == (deal.legal, deal.card_points)
        assert list(map(len, sample.hands)) == list(map(len, deal.hands))
        while not sample.over:
            sample.play(rng.choice(sample.legal))
        assert sum(sample.card_points) == 80
        dealer.play(random_move(deal, rng))


def test_a_written_position():
    view = position("Th 7a 8b Kl", moves="9a/grease Ta", players=4, game_points=(3, 4), target=5)
    assert (view.seat, view.partner, view.holding, view.trick.points) == (2, 0, True, 10)
    assert (view.partner_call, view.calls) == (Call.GREASE, [(0, Call.GREASE)])
    assert (view.game_points, view.target, view.time_left) == ([3, 4], 5, 6.0)
    assert len(view.unseen) == 26


@pytest.mark.parametrize(
    ("hand", "moves", "message"),
    [
        ("Th 7a", "", "has 4 cards, not 2"),
        ("Th", "Th", "twice"),
        ("Th", "pass", "cannot be move 1"),
    ],
)
def test_an_impossible_position(hand, moves, message):
    with pytest.raises(ValueError, match=message):
        position(hand, moves)


def test_a_turns_randomness_repeats_and_differs_between_turns():
    def draw(moves, seed):
        return position("Th 7a 8b Kl", moves, seed=seed).rng.random()

    assert draw("", 1) == draw("", 1)
    assert len({draw("", 1), draw("", 2), draw("9a", 1)}) == 3


@pytest.mark.parametrize(
    ("hand", "moves", "players", "move"),
    [
        ("Th 7a 8b Kl", "Aa", 2, "7a"),
        ("Th 7a 8b 8l", "9a", 2, "8b"),
        ("7a 8b Kl", "9a 9h", 2, "pass"),
        ("Th Kh 8b Kl", "9a/grease Ua", 4, "Th"),
        ("Th Kh 8b Kl", "9a/no-grease Ua", 4, "8b"),
        ("9a 9h 8b Kl", "", 4, "9a/grease"),
    ],
)
def test_greedy_makes_and_heeds_calls(hand, moves, players, move):
    assert greedy.act(position(hand, moves, players=players)).notation == move


def test_sampler_takes_a_fat_trick():
    assert sampler.act(position("Ah 8a 9b Kl", "Aa")) == "Ah"
    assert sampler.act(position("8a 9b Kl", "Aa Ah")) == PASS


def test_a_seed_gives_the_same_deal_for_ever():
    assert " ".join(Seed("1").deck(0, 0)[:8]) == "9a Ub Oh Th 8h Ua 9l Ka"
    assert Seed("1").for_seat(0, 0) == 1894775969


def test_deals_are_fair_and_never_repeat():
    decks = [Seed("fair").deck(match, deal) for match in range(1600) for deal in range(2)]
    assert len(set(map(tuple, decks))) == len(decks)
    counts = Counter(pair for deck in decks for pair in enumerate(deck))
    chi_square = sum((counts[place, card] - 100) ** 2 / 100 for place in range(32) for card in DECK)
    assert 850 < chi_square < 1140  # 992 expected, give or take 45


def test_the_sdk_loads_nothing_heavy():
    code = "import sys, zsir; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "zsir.view" in loaded
    assert not {"trio", "numpy", "rich", "grpc", "zsir_arena"} & set(loaded)


def test_a_view_can_be_sent_to_another_process():
    view = zsir.position("Th 7a 8b Kl", moves="Ta")
    view.rng.random()
    for copied in pickle.loads(pickle.dumps(view)), copy.deepcopy(view):
        assert (copied.hand, copied.trick) == (view.hand, view.trick)
        assert copied.rng.getstate() == view.rng.getstate()


def test_a_function_cannot_be_interleaved():
    with pytest.raises(ValueError, match="say stateless=True"):
        zsir.run(print, interleaved=True)


def test_a_class_cannot_be_stateless():
    with pytest.raises(ValueError, match="remembers"):
        zsir.run(type("Bot", (), {"act": print}), stateless=True)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.random(),
        lambda rng: rng.gauss(),
        lambda rng: rng.sample(range(99), 5),
        lambda rng: [call() for call in [rng.random] * 3],
        lambda rng: copy.deepcopy(rng).randrange(10**9),
        lambda rng: (rng.seed(3), rng.choice(range(10**9))),
    ],
)
def test_a_turns_randomness_is_an_ordinary_random(draw):
    assert draw(TurnRandom(7)) == draw(Random(7))


def test_first_choices_are_even_and_independent_of_the_last_turns():
    def first(seed, move):
        return TurnRandom(seed << 32 | move).choice(range(4))

    counts = Counter((first(seed, 1), first(seed, 3)) for seed in range(16_000))
    assert len(counts) == 16
    assert sum((count - 1000) ** 2 / 1000 for count in counts.values()) < 38  # 99.9% of chi-square

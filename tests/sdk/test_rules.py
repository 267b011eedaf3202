import copy
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kit.deals import decks, play, played_cards, players, random_move, rngs, stacked
from zsir import DECK, PASS, Call, Card, Deal, IllegalMove, Match, Move, Trick


@pytest.mark.parametrize(
    ("hands", "moves", "taker", "points"),
    [
        (("9a", "Aa", "9l", "Ka"), "9a Aa 9l Ka", 2, 10),
        (("9a 9l", "Ta 7a", "Ua 8a", "9h Tl"), "9a Ta Ua 9h 9l 7a 8a Tl pass", 1, 20),
        (("7a", "Ua"), "7a Ua", 0, 0),
        (("9a 9l", "Aa"), "9a Aa", 0, 10),
        (("Aa Al Ah 7a", "Ab 7l 7h 7b"), "Aa Ab Al 7l Ah 7h 7a 7b", 1, 40),
        (("9a 9l", "9h 8a"), "9a 9h 9l 8a", 0, 0),
    ],
)
def test_who_takes_a_trick(hands, moves, taker, points):
    deal = play(stacked(*hands), moves)
    assert [(trick.holder, trick.points) for trick in deal.tricks] == [(taker, points)]
    assert deal.to_move == deal.leader == taker
    assert deal.card_points[taker % 2] == points


@pytest.mark.parametrize(
    ("hands", "moves", "legal"),
    [
        (("9a 9l 7l Ua", "Aa", "Ta", "7a"), "9a Aa Ta 7a", "9l 7l pass"),
        (("7a 7l 9a Aa", "7h"), "7a 7h", "7l pass"),
        (("9a 8a 8l Aa", "9h"), "9a 9h", "pass"),
        (("9a", "8a Aa 7a 9l"), "9a", "8a Aa 7a 9l"),
    ],
)
def test_legal_moves(hands, moves, legal):
    deal = play(stacked(*hands), moves)
    assert deal.legal == legal.split()
    assert not deal.tricks


def test_an_illegal_move_names_the_legal_ones():
    deal = play(stacked("9l 9a 7b Kh", "9h"), "9l 9h")
    with pytest.raises(IllegalMove, match="played Kh, but only 9a, 7b or pass were legal"):
        deal.play(Card("Kh"))


def test_cards_are_dealt_one_at_a_time_from_the_leader():
    deal = Deal(DECK, players=4, leader=3)
    assert deal.hands[3] == list(DECK[0:16:4])
    assert deal.hands[0] == list(DECK[1:16:4])
    assert deal.stock == list(DECK[16:])


def test_cards_are_drawn_one_at_a_time_from_the_holder():
    deal = stacked("9a 9l", "9h 9b")
    top = deal.stock[:4]
    play(deal, "9a 9h 9l 9b")
    assert deal.stock[:4] == top, "nobody draws between circuits"
    deal.play(PASS)
    assert (deal.hands[1][2:], deal.hands[0][2:]) == (top[0::2], top[1::2])


@pytest.mark.parametrize(
    ("taken", "game_points"),
    [
        ([(0, 50), (1, 30)], (1, 0)),
        ([(0, 70), (1, 10)], (1, 0)),
        ([(0, 40), (1, 40)], (0, 1)),
        ([(1, 40), (2, 40)], (1, 0)),
        ([(1, 80), (0, 0)], (0, 2)),
        ([(1, 50), (3, 30), (1, 0)], (0, 3)),
    ],
)
def test_scoring(taken, game_points):
    tricks = [Trick(0, (), holder, points) for holder, points in taken]
    assert Deal.resume([[], [], [], []], [], tricks, Trick(0, (), 0, 0)).game_points == game_points


@given(decks, players, rngs)
def test_every_position_of_a_random_deal(deck, players, rng):
    deal = Deal(deck, players, rng.randrange(players))
    while not deal.over:
        held = [card for hand in deal.hands for card in hand]
        assert sorted(held + deal.stock + played_cards(deal)) == sorted(DECK)
        unplayed = sum(card.points for card in held + deal.stock)
        assert sum(deal.card_points) + deal.trick_points + unplayed == 80
        if deal.to_move == deal.leader:
            assert len({len(hand) for hand in deal.hands}) == 1
        if not deal.trick.moves and deal.stock:
            assert len(deal.hands[0]) == 4
        assert deal.game_points == (0, 0)

        before = state(deal)
        for move in (*DECK, PASS):
            if move in deal.legal:
                deal.copy().play(move)
            else:
                with pytest.raises(IllegalMove):
                    deal.play(move)
        assert state(deal) == before
        deal.play(random_move(deal, rng))
    assert sum(deal.card_points) == 80
    assert sorted(deal.game_points) in ([0, 1], [0, 2], [0, 3])
    assert deal.legal == []


def state(deal):
    return copy.deepcopy(
        (deal.hands, deal.stock, deal.tricks, deal.trick, deal.card_points, deal.to_move)
    )


@given(players, st.sampled_from([1, 5, 10]), rngs)
def test_a_match_ends_at_its_target_and_the_lead_moves_on(players, target, rng):
    match, leaders = Match(players, target, first_leader=1), []
    while match.winner is None:
        assert max(match.game_points) < target
        deal = match.start_deal(rng.sample(DECK, 32))
        leaders.append(deal.leader)
        while not deal.over:
            deal.play(rng.choice(deal.legal))
    assert match.game_points[match.winner] >= target > match.game_points[1 - match.winner]
    assert leaders == [(1 + number) % players for number in range(len(leaders))]
    with pytest.raises(ValueError, match="already won"):
        match.start_deal(DECK)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Deal(DECK[1:]), "lacks 7a"),
        (lambda: Deal(DECK, players=3), "2 or 4 players"),
        (lambda: Match(target=7), "1, 5 or 10"),
        (lambda: Card("Qh"), "not a card"),
        (lambda: Card("pass"), "not a card"),
    ],
)
def test_what_cannot_be_made(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_a_move_keeps_its_call_and_note_but_equals_its_card():
    move = pickle.loads(pickle.dumps(Move("th").with_note("why").with_call(Call.BEAT)))
    assert (move, move.notation, move.note, move.points) == ("Th", "Th/beat", "why", 10)
    assert (Card("Th").call, Card("Th").note) == (None, "")

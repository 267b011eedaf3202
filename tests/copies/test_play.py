from random import Random

import trio

from zsir_arena.common.identity import Entrant
from zsir_arena.copies.asking import Answers, ask_in_parts
from zsir_arena.copies.play import BuiltInsMoves, compare_play
from zsir_arena.copies.turns import NO_MOVE, SeatOfMatch

TURNS = 600


def changed(moves, share, seed):
    rng = Random(seed)
    return bytes(rng.randrange(4) if rng.random() < share else move for move in moves)


STARTER, RANDOM, CHAMPION = (changed(bytes(TURNS), 1, seed) for seed in "src")
EARLIER_STARTER = changed(STARTER, 0.2, "e")
HONEST = {f"honest{n}": changed(STARTER, 0.4, n) for n in range(12)}


def compare(moves, one_account=()):
    bots = {Entrant(name, id=n): own for n, (name, own) in enumerate((HONEST | moves).items(), 1)}
    accounts = {bot.id: 0 if bot.name in one_account else bot.id for bot in bots}
    champion = Entrant("champion", origin="champion")
    built_in = BuiltInsMoves(champion, changed(CHAMPION, 0.1, "a"), changed(CHAMPION, 0.1, "b"))
    turns = SeatOfMatch({}, 0, STARTER, EARLIER_STARTER, RANDOM)
    found = compare_play([turns], bots, [built_in], accounts, ())
    return {(first.name, second.name) for first, second, _ in found.findings}, found


def test_a_port_is_found_even_from_a_part_of_the_turns():
    port = changed(HONEST["honest3"], 0.02, "p")[:300].ljust(TURNS, bytes([NO_MOVE]))
    assert compare({"port": port})[0] == {("honest3", "port")}


def test_one_accounts_bots_are_no_pair():
    assert not compare({"twin": HONEST["honest3"]}, one_account=("twin", "honest3"))[0]


def test_wrappers_are_paired_with_the_champion_however_many_they_are():
    wrappers = {f"wrapper{n}": changed(CHAMPION, 0.1, "a") for n in range(15)}
    wrappers["noisy"] = changed(CHAMPION, 0.2, "n")
    assert compare(wrappers)[0] == {(name, "champion") for name in wrappers}


def test_the_moves_of_the_earlier_starter_are_nobodys_own():
    grown = {name: changed(EARLIER_STARTER, 0.06, name) for name in ("a", "b")}
    pairs, found = compare(grown | {"c": EARLIER_STARTER})
    assert not pairs
    assert [bot.name for bot in found.starters] == ["c"]


def test_starters_and_crowds_are_named_and_not_paired():
    crowd = {f"obvious{n}": HONEST["honest0"] for n in range(5)}
    pairs, found = compare(crowd | {"a": STARTER, "b": changed(STARTER, 0.02, 1), "c": RANDOM})
    assert not pairs
    assert [bot.name for bot in found.starters] == ["a", "b", "c"]
    assert [{bot.name for bot in each} for each in found.crowds] == [{"honest0", *crowd}]


async def test_the_parts_of_a_built_ins_answers_are_joined_in_order(autojump_clock):
    async def ask(part, share):
        await trio.sleep(10 - part[0])  # the last part is finished first
        return Answers(bytes(part), share)

    assert await ask_in_parts(range(8), 3, ask) == Answers(bytes(range(8)), 1.0)

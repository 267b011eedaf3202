import json
import signal
from pathlib import Path
from random import Random

import pytest

import zsir
import zsir_arena
from kit.bots import write, write_bot, write_stdio_bot
from kit.commands import ROOT, eventually
from kit.deals import foreign_record
from zsir import Move
from zsir_arena.review.decision import weigh
from zsir_arena.review.situations import situation_of

HABIT = f"{ROOT}/benchmarks/habit_bot.py,habit="
# It values sevens at nothing and all else at a half, and writes down what it is shown.
SEVENS_ARE_BAD = """
with open("seen.txt", "a") as seen:
    print(view.match_id, view.seat, view.values_wanted, view._message.SerializeToString().hex(),
          file=seen)
return view.legal[0].with_values({move: (move.rank != "7") / 2 for move in view.legal})
"""


def save(records, file="m.jsonl"):
    return write(file, "\n".join(map(json.dumps, records)))


@pytest.mark.parametrize(
    ("players", "moves", "hand", "move", "situation"),
    [
        (2, "", "7a 9a 9b Ta", "7a", "leading a seven"),
        (2, "", "7a 9a 9b Ta", "9a", "leading a paired 8, 9, under, over or king"),
        (2, "", "7a 9a Kb Ta", "9a", "leading an unpaired 8, 9, under, over or king"),
        (2, "", "7a 9a 9b Ta", "Ta", "leading an ace or a ten with a card to go on with"),
        (2, "", "Ab 9a 9b Ta", "Ta", "leading an ace or a ten with no card to go on with"),
        (2, "Ta Tb", "7a 9a Th", "pass", "passing with 10 or more points at stake"),
        (2, "9a 9b", "7a 9h Th", "7a", "going on by a seven, with no points at stake"),
        (
            2,
            "9a",
            "7a 9h Th Kb",
            "9h",
            "capturing by the rank that was led, with no points at stake",
        ),
        (2, "9a", "7a 9h Th Kb", "Th", "greasing a trick that the opponents hold"),
        (2, "Aa", "7a 9h Th Kb", "Kb", "declining to capture with 10 or more points at stake"),
        (2, "Aa", "8a 9h Th Kb", "Kb", "discarding an unpaired 8, 9, under, over or king"),
        (4, "9a Ka", "7a 9h Th Kb", "Th", "greasing a trick that the partner holds"),
        (4, "9a Ka", "7a 9h Th Kb", "Kb", "not greasing a trick that the partner holds"),
        (4, "9a Ka", "7a 9h Th Kb", "7a", "capturing a trick that the partner holds"),
    ],
)
def test_situations(players, moves, hand, move, situation):
    assert situation_of(zsir.position(hand, moves, players=players), Move(move)) == situation


def test_noise_is_not_taken_for_error():
    view, rng = zsir.position("7a 9a Kb Ta"), Random(1)

    def cost(lead):
        def estimate():
            return {move: rng.gauss(0.5 + lead * (move == "Kb"), 0.05) for move in view.legal}

        return sum(weigh(view, Move("9a"), estimate(), estimate()).cost for _ in range(2000)) / 2000

    assert cost(0) == pytest.approx(0, abs=0.005)  # the luckiest of four would show 0.05
    assert cost(0.3) == pytest.approx(0.3, abs=0.005)


def test_a_planted_habit_is_the_dearest_and_each_command_works(zsir, start_zsir):
    run = zsir("match", f"mine={HABIT}leads-sevens", "greedy", "--matches=70", "--seed=1", "--json")
    review = zsir("review", run.json["records"], "--bot=MINE", "--matches=60", "--json").json
    situations, (low, high) = review["situations"], review["cost_interval"]
    assert (review["bot"], review["judge"], review["deals"]) == ("mine", "champion", 60)
    assert situations[0]["situation"] == "leading a seven"
    assert situations[0]["example"]["played"].startswith("7")
    assert 0.1 < low < review["cost_per_deal"] < high
    assert sum(its["decisions"] for its in situations) == review["decisions"]
    costs = [its["cost_per_deal"] for its in situations]
    assert costs == sorted(costs, reverse=True)
    assert sum(costs) == pytest.approx(review["cost_per_deal"], abs=0.001)
    assert zsir_arena.review_bot(run.json["logs"], matches=60, jobs=1).as_dict() == review

    worst = review["worst"][0]
    text = zsir("review", run.json["records"], "--matches=60").out
    assert worst["debug"] in text
    assert worst["replay"] in text
    assert "example: match {match}, move {move}".format(**situations[0]["example"]) in text
    last = zsir(*worst["debug"].split()[1:]).out.splitlines()[-2]
    assert last.split()[:2] == ["move", str(worst["move"])]
    assert f"  {worst['played']}  (" in last
    viewer = start_zsir(*worst["replay"].split()[1:])
    assert eventually(lambda: viewer.out).endswith(f"move-{worst['move']}\n")


@pytest.mark.parametrize("stateless", [False, True])
def test_a_judge_sees_only_the_bots_turns_and_is_asked_once(zsir, stateless):
    records = [foreign_record(seed, ["a", "b", "a", "c"], 5) for seed in range(2)]
    file, judge = save(records), write_bot("judge.py", SEVENS_ARE_BAD, stateless=stateless)
    review = zsir("review", file, "--bot=a", f"--judge={judge}", "--jobs=1", "--json").json
    turns = [t for m in zsir_arena.read_records(file) for t in m.turns() if t[0].seat % 2 == 0]
    choices = [(view, move) for view, move in turns if len({m.rank for m in view.legal}) > 1]
    deals = sum(len(record["deals"]) for record in records)
    assert (review["decisions"], review["deals"]) == (len(choices), deals)
    sevens = sum(move.rank == "7" for _, move in choices)
    assert review["cost_per_deal"] == pytest.approx(sevens / 2 / deals, abs=1e-5)

    seen = [line.split() for line in Path("seen.txt").read_text().splitlines()]
    assert len(seen) == 2 * len(choices if stateless else turns)
    assert sum(wanted == "True" for _, _, wanted, _ in seen) == 2 * len(choices)
    shown = [type(turns[0][0]._message).FromString(bytes.fromhex(line[3])) for line in seen]
    assert len({turn.random_seed for turn in shown}) == 8, "for each match, seat and estimate"
    for turn in shown:
        turn.random_seed = 0
        assert any(turn == view._message for view, _ in turns)

    (kept,) = Path(".zsir").glob("review-*")
    kept.write_bytes(kept.read_bytes()[:-20])  # as a power cut leaves it
    Path("seen.txt").unlink()
    assert zsir("review", file, "--bot=a", f"--judge={judge}", "--json").json == review
    assert {tuple(line.split()[:2]) for line in Path("seen.txt").read_text().splitlines()} == {
        ("1", "2")
    }


@pytest.mark.parametrize("players", [2, 4])
def test_hidden_cards_change_no_value(zsir, players):
    """The same first trick, with every card that seat 0 has not seen put elsewhere."""
    record = foreign_record(3, ["a", "b"] * (players // 2))
    deck, rng = record["deals"][0]["deck"].split(), Random(1)
    moves = record["deals"][0]["moves"].split()
    known = {*deck[: 4 * players : players], *(move[:2] for move in moves[:players])}
    hidden = rng.sample([card for card in deck if card not in known], 32 - len(known))
    other = [card if card in known else hidden.pop() for card in deck]

    def first_values(deck, file):
        def choose(deal, rng):
            return Move(moves[0]) if not deal.tricks and not deal.trick.moves else deal.legal[0]

        played = foreign_record(3, record["seats"], choose=choose, deck=deck)
        zsir("review", save([played], f"{file}/m.jsonl"), "--bot=a")
        lines = next(Path(file, ".zsir").glob("review-*")).read_text().split("\n")
        estimates = [json.loads(line.partition(" ")[2]) for line in lines if line]
        return [estimate["1"] for pair in estimates for estimate in pair if "1" in estimate]

    assert other != deck
    first, second = first_values(deck, "one")
    assert first != second, "the two estimates are on other guesses"
    assert first_values(other, "other") == [first, second]


def test_the_judges_own_play_costs_about_nothing(zsir):
    options = "--matches=30", "--seed=1", "--move-time=128ms", "--out=m.jsonl"
    zsir("match", "champion", "greedy", *options)
    assert abs(zsir("review", "m.jsonl", "--bot=champion", "--json").json["cost_per_deal"]) < 0.08


def test_which_bot_is_never_guessed(zsir):
    def version(seed, hash, seats=("mine", "greedy")):
        return foreign_record(seed, seats) | {"versions": [hash * 16, "f" * 16], "run": hash}

    def review(*options, status=0):
        return zsir("review", "m.jsonl", "--judge=sampler", "--json", *options, status=status)

    save([version(0, "a"), version(1, "a"), version(2, "b") | {"id": "0"}])
    last = review()
    assert (last.json["matches"], last.json["cost_interval"]) == (1, None)
    assert "--bot also takes mine@aaaaaaaa" in last.err
    assert "--match 0 --run b" in last.json["worst"][0]["debug"]
    assert review("--bot=mine@aaaa").json["matches"] == 2
    assert "no bot 'mien'. It has mine, greedy" in review("--bot=mien", status=2).message
    assert "--run b" in zsir("show", "m.jsonl", "--match=0", status=2).err
    assert zsir("show", "m.jsonl", "--match=0", "--run=b").out.startswith("Match 0")
    save([version(0, "a", ["mine", "yours"])])
    assert "say which --bot to review: mine, yours" in review(status=2).message
    write_bot("some/mine/bot.py")
    assert review("--bot=some/mine/").json["bot"] == "mine"


def test_forfeits_are_counted_apart(zsir):
    bot = write_bot("shaky.py", "assert match % 2 or first")
    zsir("match", bot, "greedy", "--matches=4", "--out=m.jsonl")
    review = zsir("review", "m.jsonl", "--json").json
    assert (review["matches"], review["forfeits"], review["deals"]) == (4, 2, 2)
    assert "each was forfeited" in zsir("review", "m.jsonl", "--matches=1", status=1).message


@pytest.mark.parametrize(
    ("choose", "cause"),
    [
        ("pass", "it gave no values"),
        ("return {'move': move, 'values': {move: 0.5}}", "it gave no value for"),
        ("return {'move': move, 'values': {move: 7}}", "is not a chance from 0 to 1"),
        ("sys.exit('no model')", "no model"),
    ],
)
def test_a_judge_that_fails_is_named(zsir, choose, cause):
    judge, file = write_stdio_bot("judge", choose), save([foreign_record()])
    refused = zsir("review", file, "--bot=a", f"--judge={judge}", status=1).err
    assert "judge failed as the judge" in refused
    assert cause in refused


def test_ctrl_c_gives_the_review_so_far(start_zsir):
    judge = write_bot("judge.py", "match < 2 or time.sleep(60)\n" + SEVENS_ARE_BAD)
    file = save([foreign_record(seed) for seed in range(3)])
    running = start_zsir("review", file, "--bot=a", f"--judge={judge}", "--jobs=1", "--json")
    eventually(lambda: [f for f in Path().glob(".zsir/review-*") if f.read_text().count("\n") > 1])
    running.process.send_signal(signal.SIGINT)
    assert running.finish(130).json["matches"] == 2

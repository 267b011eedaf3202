import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import zsir_arena
from kit.deals import foreign_record
from zsir_arena.records.reader import parse_record
from zsir_arena.records.replay import verify
from zsir_arena.stats.luck import luck_of_matches


def save(*records):
    Path("m.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return "m.jsonl"


@given(st.integers(0, 10**6), st.sampled_from(["ab", "abcd"]), st.sampled_from([1, 5, 10]))
def test_every_record_verifies(seed, seats, target):
    record = foreign_record(seed, seats, target)
    moves = sum(len(deal["moves"].split()) for deal in record["deals"])
    assert verify(parse_record(json.dumps(record | {"unknown": [1]}))) == moves


def test_a_file_saved_on_windows(zsir):
    lines = [json.dumps(foreign_record(seed)) for seed in range(2)]
    Path("m.jsonl").write_bytes(("\ufeff" + "\r\n\r\n".join(lines)).encode())
    assert "2 matches" in zsir("verify", "m.jsonl").out


def test_whole_numbers_written_with_a_point(zsir):
    assert "1 match" in zsir("verify", save(foreign_record() | {"players": 2.0})).out


def swap_moves(record):
    moves = record["deals"][0]["moves"].split()
    record["deals"][0]["moves"] = " ".join([*moves[:1], moves[0], *moves[2:]])


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (swap_moves, "move 2 (deal 1): b (seat 1) played"),
        (lambda r: r.update(winner=1 - r["winner"]), "but that side lost"),
        (lambda r: r.update(target=10), "short of 10"),
        (lambda r: r.update(target=7), "not 7"),
        (lambda r: r.update(ending="timeout"), "ends with an unfinished one"),
        (lambda r: r.update(ending="draw"), '"ending" should be'),
        (lambda r: r.update(format=2), "has format 2"),
        (lambda r: r.update(players=4), '"seats" has 2 entries'),
        (lambda r: r.update(deals=[]), "no deals"),
        (lambda r: r.update(deals=r["deals"] * 2), "deal 2"),
        (lambda r: r.pop("seats"), 'the key "seats" is missing'),
        (lambda r: r["deals"][0].update(card_points=[80, 80]), '"card_points" is [80, 80]'),
        (lambda r: r["deals"][0].update(deck="7a " * 32), "lacks 7l"),
        (lambda r: r["deals"][0].update(moves=""), "stop before the deal is over"),
        (lambda r: r["deals"][0].update(moves="Qh"), "move 1 (deal 1): 'Qh' is not a move"),
        (lambda r: r["deals"][0].update(leader=2), "no seat 2"),
    ],
)
@pytest.mark.parametrize("command", [["verify"], ["show", "--match=1"]])
def test_an_edited_record(zsir, edit, words, command):
    edit(edited := foreign_record(1))
    message = zsir(*command, save(foreign_record(0), edited), status=1).message
    assert "m.jsonl, line 2: " in message
    assert words in message


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (json.dumps(foreign_record()).encode()[:200], "line 1: the record is cut off"),
        (json.dumps(foreign_record(), indent=2).encode(), "a record is one line"),
        (json.dumps(foreign_record()).encode("utf-16"), "not UTF-8"),
        (b"\n", "holds no records"),
        (b"[1]", "one JSON object"),
        (b"x" * 5_000_000, "longer than the limit"),
        (None, "No such file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_records(zsir, content, words):
    if content:
        Path("m.jsonl").write_bytes(content)
    assert words in zsir("verify", "m.jsonl", status=1).message


def test_show_tells_the_match_trick_by_trick(zsir):
    record = foreign_record(3, ["north", "e\x1b[2Jast", "north", "west"], target=5)
    record["notes"] = {"2": "my\nreason"}
    shown = zsir("show", save(foreign_record(), record), "--match=3").out
    moves = [line.split() for line in shown.splitlines() if line[:5].strip().isdecimal()]
    assert len(moves) == sum(len(deal["moves"].split()) for deal in record["deals"])
    assert moves[1][-3:] == ["#", "my", "reason"]
    assert shown.count("wins the deal") == len(record["deals"])
    (luck,) = luck_of_matches([record])
    assert shown.endswith(f"worth {-luck:.2f} wins to e\\x1b[2Jast+west.\n")
    assert "\x1b" not in shown
    assert "has no match 9" in zsir("show", "m.jsonl", "--match=9", status=1).message


def test_a_runs_folder_stands_for_its_records(zsir):
    run = zsir("match", "greedy", "random", "--matches=2", "--jobs=1", "--json").json
    folder, file = run["logs"], run["records"]
    for command in ["show"], ["rate"], ["review", "--bot=greedy", "--jobs=1"]:
        assert zsir(*command, folder).out == zsir(*command, file).out
    assert "2 matches" in zsir("verify", folder).out
    assert "It moved as recorded" in zsir("debug", "greedy", folder).out
    assert [match.file for match in zsir_arena.read_records(folder)] == [Path(file)] * 2
    Path("other").mkdir()
    assert zsir_arena.rate(["runs", "other", folder]) == zsir_arena.rate(file)
    for command in "verify", "show", "rate":
        assert "other is not one run" in zsir(command, "other", status=1).message


@pytest.mark.parametrize("tail", [json.dumps(foreign_record(9))[:200], "\0" * 200], ids=len)
def test_only_verify_refuses_a_last_line_that_was_cut(zsir, tail):
    whole = Path(save(foreign_record(1), foreign_record(2))).read_text()
    Path("m.jsonl").write_text(whole + tail)
    for command in ["rate"], ["review", "--bot=a", "--jobs=1"]:
        assert "line 3: the record is cut off. That last" in zsir(*command, "m.jsonl").err
    assert len(list(zsir_arena.read_records("m.jsonl"))) == 2
    assert "line 3" in zsir("verify", "m.jsonl", status=1).message
    Path("m.jsonl").write_text(f"{tail}\n{whole}")
    assert "line 1" in zsir("rate", "m.jsonl", status=1).message
    Path("m.jsonl").write_text(tail)
    assert "line 1: the record is cut off" in zsir("rate", "m.jsonl", status=1).message


def test_moves_and_decks_in_another_letter_case_are_replayed(zsir):
    record = foreign_record()
    for deal in record["deals"]:
        deal["deck"], deal["moves"] = deal["deck"].lower(), deal["moves"].upper()
    Path("m.jsonl").write_text(json.dumps(record))
    moves = sum(len(deal["moves"].split()) for deal in record["deals"])
    assert f"{moves} moves, all by the rules" in zsir("verify", "m.jsonl").out

"""The C and C++ starters, which read and write the protocol's JSON with code of their own."""

import json
import subprocess
from pathlib import Path

import pytest

from kit.bots import write
from kit.commands import find_bot, games, need

ODD_TEXT = 'q" b\\ \\u0041 \t ő € 🂡'
PARAMS = f"""
[params]
"ő" = {{ skipped = ["]", {{ a = -1.5e3 }}] }}
text = '{ODD_TEXT}'
chance = 0.25
odd = false
"""
# With odd=true, these use all that a choice and a parameter may hold. \xff is not UTF-8.
ODD_ACTS = {
    "c": r"""
Choice choose(const Turn *turn) {
    Choice choice = plain_act(turn);
    if (!param("odd", 0)) return choice;
    printf("printed\n");
    snprintf(choice.note, sizeof choice.note, "%s\xff", text_param("text", ""));
    choice.values[choice.value_count++] = (Value){choice.move, param("chance", 0)};
    return choice;
}
""",
    "cpp": r"""
#include <cstdio>
Choice act(const Turn &turn, Memory &memory) {
    Choice choice = plain_act(turn, memory);
    if (turn.table.match_id == std::to_string(param("throw_in", -1))) return turn.hand[9];
    if (!param("odd", false)) return choice;
    std::printf("printed\n");
    choice.note = param("text", "") + "\xff";
    choice.values[choice.move] = param("chance", 0.0);
    return choice;
}
""",
}


def replace_in(path, old, new):
    text = Path(path).read_text()
    assert text.count(old) == 1
    write(path, text.replace(old, new))


def reordered(value):
    """The same message with its keys reversed, and an unknown one in every object."""
    if isinstance(value, dict):
        known = {key: reordered(value[key]) for key in reversed(value)}
        return {"seats": [{"seat": '"}\\'}, None, -1.5], **known}
    return list(map(reordered, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("language", ["c", pytest.param("cpp", marks=pytest.mark.slow)])
def test_interleaved_and_with_odd_input(zsir, monkeypatch, language):
    """This is one test, since a build takes most of its time."""
    need("make", "cc", "c++")
    strict = r"-Wall\ -Wextra\ -pedantic\ -Werror"
    monkeypatch.setenv("MAKEFLAGS", rf"CFLAGS=-std=c11\ {strict} CXXFLAGS=-std=c++17\ {strict}")
    zsir("new", language, "own")
    strategy = Path(f"own/strategy.{language}")
    replace_in(f"own/main.{language}", "interleaved = false", "interleaved = true")
    replace_in(
        strategy, "Choice choose(" if language == "c" else "Choice act(", "static Choice plain_act("
    )
    write(strategy, strategy.read_text() + ODD_ACTS[language])
    write("own/bot.toml", f'protocol="stdio"\nbuild="make"\nrun="./bot"{PARAMS}throw_in = -1')

    def play(bot, *options):
        return zsir("match", bot, "greedy", "--seed=1", "--jobs=1", "--json", *options)

    # Its notes tell what it remembers of earlier deals.
    options = "--players=4", "--target=5", "--matches=12"
    batched, alone = play("own", *options).records, play("own", *options, "--no-batch").records
    assert any(record["batched"] for record in batched)
    assert games(batched) == games(alone)
    assert [record["notes"] for record in batched] == [record["notes"] for record in alone]
    assert "0 card points in earlier deals" in str(batched)

    run = play("own,odd=true,throw_in=3", "--matches=8")
    crashed = {record["id"]: record["fault"] for record in run.records if record["fault"]}
    assert list(crashed) == (["3"] if language == "cpp" else [])
    assert all("outside its List" in fault["error"] for fault in crashed.values())
    first = run.records[0]
    assert set(first["notes"].values()) == {ODD_TEXT + "\N{REPLACEMENT CHARACTER}"}
    assert {chance for values in first["values"].values() for chance in values.values()} == {0.25}
    assert "printed" in run.log("own")

    plays = [{"seat": 0, "move": "Ta", "call": "CALL_OF_A_LATER_VERSION"}]
    trick = {"leader": 0, "plays": plays, "holder": 0, "points": 10}
    table = {"matchId": "7", "players": 2, "trick": trick}
    turn = {"seat": 1, "hand": ["Kh", "7b"], "legal": ["Kh", "7b"], "table": table}
    question = reordered({"question": {"number": 5, "turns": [turn]}})
    program = find_bot("own").folder / "bot"
    said = subprocess.check_output(program, input=json.dumps(question) + "\n", text=True)
    assert said.splitlines() == [
        '{"hello":{"protocolVersion":1,"interleaved":true}}',
        '{"answer":{"number":5,"choices":[{"move":"7b","note":"for 10 points"}]}}',
    ]


@pytest.mark.slow
def test_the_kit_passes_the_vectors_and_fails_them_with_a_wrong_rule(zsir):
    need("make", "c++")
    zsir("new", "cpp", "own")
    command = "make", "--directory=own", "CXXFLAGS=-std=c++17", "test"
    assert "20 deals passed" in subprocess.check_output(command, text=True)
    replace_in("own/kit.cpp", "card_points[winner] < 40", "card_points[winner] <= 40")
    Path("own/kit.o").unlink()  # some disks count whole seconds
    wrong = subprocess.run(command, capture_output=True, text=True)
    assert wrong.returncode
    assert "the game points: got" in wrong.stdout


def test_new_knows_cpp_by_its_other_names_and_says_what_it_lacks(zsir, monkeypatch):
    write("tools/make", "").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path("tools").absolute()))
    assert "needs c++, which is not on the PATH" in zsir("new", "C++", "own").err
    assert Path("own/strategy.cpp").is_file()

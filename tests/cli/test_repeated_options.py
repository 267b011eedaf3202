"""No command keeps only the last value of an option that is given twice."""

import pytest

from zsir_arena.cli.commands import SUMMARIES, load_command


def options_of(command, path=()):
    for name, inner in getattr(command, "commands", {}).items():
        yield from options_of(inner, (*path, name))
    for option in command.params:
        if option.param_type_name == "option" and not option.is_flag and not option.multiple:
            yield path, option


def test_every_option_of_every_command(zsir):
    options = [each for name in SUMMARIES for each in options_of(load_command(name), (name,))]
    assert {("tune",), ("bot", "list"), ("user", "add")} <= {path for path, _ in options}
    for path, option in options:
        once = option.opts[0], *["1"] * option.nargs
        message = zsir(*path, *once, *once, status=2).message
        assert f"{option.opts[0]} is given 2 times" in message


def test_a_flag_and_its_opposite(zsir):
    message = zsir("match", "greedy", "random", "--paired", "--no-paired", status=2).message
    assert "--paired or --no-paired is given 2 times" in message


@pytest.mark.parametrize("words", [["--json", "--json"], ["--json", "--seed", "--seed"]])
def test_what_loses_nothing_is_no_repeat(zsir, words):
    assert zsir("match", "greedy", "random", "--matches=1", *words).json["matches"] == 1

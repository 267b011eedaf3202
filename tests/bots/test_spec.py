import pytest

from kit.bots import write
from kit.commands import find_bot, find_bots
from zsir_arena.bots.spec import read_spec
from zsir_arena.common.errors import ArenaError


@pytest.fixture(autouse=True)
def _files(here):
    for name in ("bot.py", "a=b,c=1.py", "greedy.py", "my bot.py"):
        write(name, "")


@pytest.mark.parametrize(
    ("spec", "name", "params"),
    [
        ("Greedy", "greedy", {}),
        ("rival=greedy", "rival", {}),
        ("my bot.py", "my bot", {}),
        ("a=b,c=1.py", "a=b,c=1", {}),
        ("x=a=b,c=1.py,d=2", "x", {"d": 2}),
        ("bot.py,n=1,x=.5,on=True,w=nan", "bot", {"n": 1, "x": 0.5, "on": True, "w": "nan"}),
        ("python3 bot.py --depth=3", "bot", {}),
        ("deep=python3 'my bot.py' --depth=3,4", "deep", {}),
        ("Team Mákos=bot.py", "Team Mákos", {}),
        ("python bot=bot.py", "python bot", {}),
        ("bot.py,layers=64\\,64,n=1", "bot", {"layers": "64,64", "n": 1}),
        ('bot.py,layers="64,64",id="7"', "bot", {"layers": "64,64", "id": "7"}),
    ],
)
def test_reading_a_bot(spec, name, params):
    bot = find_bot(spec)
    assert (bot.entrant.name, bot.params) == (name, params)


@pytest.mark.parametrize(
    "text",
    ["python3 bot.py --style=greedy", "python3 bot.py model=greedy.py", "mybot style=random"],
)
def test_a_commands_last_option_is_not_taken_for_a_bot(text):
    write("mybot", "#!/bin/sh", executable=True)
    assert find_bot(text).command == tuple(text.replace("mybot", "./mybot").split())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("mybott --style=greedy", "no program 'mybott'"),
        ("sh style=greedy", "could be a command, or a name"),
        ("bot.py,layers=64,64", "For a comma in a value"),
    ],
)
def test_what_is_unclear_is_refused(text, words):
    with pytest.raises(ArenaError, match=words):
        find_bot(text)


def test_a_word_is_a_path_only_if_a_bot_is_there(here, monkeypatch):
    monkeypatch.setenv("HOME", str(here))
    write("greedy/notes.txt", "")
    write("random/bot.py", "")
    write("remote", "")
    assert [read_spec(word).word for word in ("greedy", "random", "remote")] == ["greedy", "", ""]
    spec = read_spec("mine=~/random,depth=2")
    assert (spec.name, spec.path, spec.settings) == ("mine", here / "random", ("depth=2",))


@pytest.mark.parametrize(
    ("specs", "names"),
    [
        (["greedy"] * 4, ["greedy", "greedy-2"] * 2),
        (["bot.py,depth=3", "bot.py,depth=4"], ["bot,depth=3", "bot,depth=4"]),
        (["greedy.py", "greedy"], [None, "greedy"]),
        (["greedy=bot.py", "greedy"], ["greedy-2", "greedy"]),
        (["x=random", "x=greedy", "x=sampler", "x=random"], ["x", "x-2", "x-3", "x-4"]),
    ],
)
def test_entrants_never_share_a_name(specs, names, here):
    names = [name or f"{here.name}/greedy" for name in names]
    assert [bot.entrant.name for bot in find_bots(*specs)] == names


def test_parameters_after_a_commands_script_are_refused_as_such():
    with pytest.raises(ArenaError, match="a quoted command takes no parameters"):
        read_spec("python3 bot.py,depth=3")
    assert read_spec("python3 bot.py greedy.py,depth=3").command[2] == "greedy.py,depth=3"

import pytest

from kit.bots import write
from zsir_arena.hosting.finding import find_bot, read_spec
from zsir_arena.hosting.names import Names, name_apart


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
    ],
)
def test_reading_a_bot(spec, name, params):
    bot = find_bot(spec)
    assert (bot.name, bot.params) == (name, params)


def test_a_word_is_a_path_only_if_a_bot_is_there(here, monkeypatch):
    monkeypatch.setenv("HOME", str(here))
    write("greedy/notes.txt", "")
    write("random/bot.py", "")
    write("remote", "")
    assert [read_spec(word).word for word in ("greedy", "random", "remote")] == ["greedy", "", ""]
    assert read_spec("mine=~/random,depth=2") == ("mine", here / "random", "", ["depth=2"])


@pytest.mark.parametrize(
    ("specs", "names"),
    [
        (["greedy"] * 4, ["greedy", "greedy-2"] * 2),
        (["bot.py,depth=3", "bot.py,depth=4"], ["bot,depth=3", "bot,depth=4"]),
        (["greedy=bot.py", "greedy"], [None, "greedy"]),
        (["x=random", "x=greedy", "x=sampler", "x=random"], ["x", "x-2", "x-3", "x-4"]),
    ],
)
def test_entrants_never_share_a_name(specs, names, here):
    names = [name or f"{here.name}/greedy" for name in names]
    assert [bot.name for bot in name_apart(list(map(find_bot, specs)), Names())] == names

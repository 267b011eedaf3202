import shutil
from pathlib import Path

import pytest

from kit.bots import write, write_bot
from zsir_arena.errors import ArenaError
from zsir_arena.hosting.finding import find_bot

PARAMS = 'run = "bot.py"\n[params]\ndepth = 3\nrate = 0.5\nstyle = "calm"\nloud = false\n'


@pytest.fixture(autouse=True)
def _bot(here):
    write_bot("my-bot/bot.py", top="print(os.getcwd(), zsir.params)")


def test_a_folder_runs_in_itself_with_its_parameters(zsir, here):
    write("my-bot/bot.toml", PARAMS)
    run = zsir("match", "deep=my-bot,depth=4,rate=1,style=7", "my-bot", "--matches=1", "--json")
    params = {"depth": 4, "rate": 1.0, "style": "7", "loud": False}
    assert run.records[0]["seats"] == ["deep", "my-bot"]
    assert run.records[0]["params"][0] == params
    assert run.log("deep") == f"{here / 'my-bot'} {params}\n"


def test_a_manifest_saved_on_windows():
    text = (
        '\ufeffName = "Árvíz"\r\n\r\nRUN = "bot.py"\r\nprotocol = "GRPC"\r\n[Params]\r\nN = 1\r\n'
    )
    Path("my-bot/Bot.toml").write_bytes(text.encode())
    bot = find_bot("my-bot")
    assert (bot.name, bot.params, bot.stdio) == ("Árvíz", {"N": 1}, False)


def test_commands_pasted_from_a_web_page():
    write("my-bot/bot.toml", 'build = "touch\xa0built"\nrun = "python\xa0bot.py"\n')
    assert find_bot("my-bot").command[1:] == ("bot.py",)
    assert Path("my-bot/built").exists()


@pytest.mark.parametrize(
    ("manifest", "spec", "words"),
    [
        ('rnu = "x"', "", 'the key "rnu" is unknown (did you mean "run")'),
        ('name = "x"', "", 'the key "run" is missing'),
        ("run = 3", "", '"run" is a command, or a list of arguments, not 3'),
        ('run = ""', "", '"run" is wrong: it is empty'),
        ('run = ["x", "\\u0000"]', "", "no NUL"),
        (f'run = "x"\n[params]\nw = {[0.5] * 10_000}', "", "keep a model in a file"),
        ('run = "a && b"', "", "no shell"),
        ('run = "x"\nprotocol = "http"', "", '"protocol" is "grpc" or "stdio", not \'http\''),
        ('run = "x"\nname = ""', "", '"name" is wrong'),
        ('run = "x"\n[params]\nprotocol = "stdio"', "", "above the line [params]"),
        ('run = "x"\n[params]\nwhen = 2020-01-01', "", '"params" is a table'),
        ("run = “x”", "", "straight quotes"),
        ('run = "target\\my-bot"', "", "write / for"),
        (PARAMS, ",dpeth=4", 'no parameter "dpeth"'),
        (PARAMS, ",depth=deep", "the parameter \"depth\" is a whole number, not 'deep'"),
        (PARAMS, ",depth=1.5", "a whole number"),
        (PARAMS, ",loud=1", "true or false"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_manifest_names_the_file_and_the_key(manifest, spec, words):
    write("my-bot/bot.toml", manifest)
    with pytest.raises(ArenaError, match=r"my-bot/bot\.toml") as raised:
        find_bot(f"my-bot{spec}")
    assert words in str(raised.value)


def test_a_folder_is_built_when_its_sources_change_and_only_then():
    build = "mkdir -p out target && cp bot.py out/ && cp bot.py target/ && touch bot.py"
    write("my-bot/bot.toml", f'build = "{build}"\nrun = "python target/bot.py"')

    def built():
        said = []
        versions.append(find_bot("my-bot", said.append).version)
        return bool(said)

    versions = []
    assert [built(), built()] == [True, False]
    write("my-bot/runs/old/matches.jsonl", "")
    write("my-bot/m.jsonl", '{"format":1,"id":"0"}')
    write("my-bot/result.json", '{"names": ["a", "b"], "matches": 1}')
    assert not built()
    for output in ("out", "target"):
        shutil.rmtree(f"my-bot/{output}")
        assert built()
    assert len(set(versions)) == 1
    write_bot("my-bot/bot.py", "print('better')")
    assert [built(), built()] == [True, False]
    assert len(set(versions)) == 2
    assert "better" in Path("my-bot/target/bot.py").read_text()


def test_a_failed_build_shows_its_output_and_is_tried_again(zsir):
    write("my-bot/bot.toml", 'build = "echo line $((1 + 2)): oops >&2; exit 2"\nrun = "bot.py"')
    for _ in range(2):
        err = zsir("match", "my-bot", "random", status=1).err
        assert "my-bot did not build" in err
        assert "line 3: oops" in err


def test_a_folder_that_is_no_bot_does_not_hide_a_built_in():
    Path("random").mkdir()
    Path("empty").mkdir()
    assert find_bot("random").built_in
    with pytest.raises(ArenaError, match="is a folder with no"):
        find_bot("empty")


def test_a_program_first_built_by_hand_is_not_taken_for_a_source():
    write("my-bot/bot.toml", 'build = "head -c 9 /dev/zero | cat - bot.py > bot"\nrun = "./bot"')
    Path("my-bot/bot").write_bytes(b"\0")
    said = []
    assert find_bot("my-bot", said.append).version == find_bot("my-bot", said.append).version
    assert len(said) == 1

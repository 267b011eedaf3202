import re
import shutil
import venv
import zipfile
from pathlib import Path

import pytest

from kit.bots import write, write_bot, write_stdio_bot
from kit.commands import find_bot
from zsir_arena.common.errors import ArenaError

PARAMS = 'run = "bot.py"\n[params]\ndepth = 3\nrate = 0.5\nstyle = "calm"\nloud = false\n'


@pytest.fixture(autouse=True)
def _bot(here):
    write_bot("my-bot/bot.py", top="print(os.path.exists('bot.py'), zsir.params)")


def test_a_folder_runs_with_its_parameters(zsir):
    write("my-bot/bot.toml", PARAMS)
    run = zsir("match", "deep=my-bot,depth=4,rate=1,style=7", "my-bot", "--matches=1", "--json")
    params = {"depth": 4, "rate": 1.0, "style": "7", "loud": False}
    assert run.records[0]["seats"] == ["deep", "my-bot"]
    assert run.records[0]["params"][0] == params
    assert run.log("deep") == f"True {params}\n"


def test_a_manifest_saved_on_windows():
    text = (
        '\ufeffName = "Árvíz"\r\n\r\nRUN = "bot.py"\r\nprotocol = "GRPC"\r\n[Params]\r\nN = 1\r\n'
    )
    Path("my-bot/Bot.toml").write_bytes(text.encode())
    bot = find_bot("my-bot")
    assert (bot.entrant.name, bot.params, bot.stdio) == ("Árvíz", {"N": 1}, False)


def test_commands_pasted_from_a_web_page():
    write("my-bot/bot.toml", 'build = "touch\xa0built"\nrun = "python\xa0bot.py"\n')
    assert find_bot("my-bot").command[1:] == ("bot.py",)
    assert (find_bot("my-bot").folder / "built").exists()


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


def test_a_folder_is_built_when_its_sources_change_and_only_then(capsys):
    build = "mkdir -p out target && cp bot.py out/ && cp bot.py target/ && touch bot.py"
    write("my-bot/bot.toml", f'build = "{build}"\nrun = "python target/bot.py"')

    def built():
        versions.append(find_bot("my-bot").entrant.hash)
        return "Building" in capsys.readouterr().err

    versions = []
    assert [built(), built()] == [True, False]
    write("my-bot/runs/old/.zsir-run", "")
    write("my-bot/runs/old/matches.jsonl", '{"format":1,"id":"0"}')
    write("my-bot/m.jsonl", '{"format":1,"id":"0"}')
    write("my-bot/result.json", '{"names": ["a", "b"], "matches": 1}')
    assert not built()
    for output in ("out", "target"):
        shutil.rmtree(find_bot("my-bot").folder / output)
        assert built()
    assert len(set(versions)) == 1
    write_bot("my-bot/bot.py", "print('better')")
    assert [built(), built()] == [True, False]
    assert len(set(versions)) == 2
    assert "better" in (find_bot("my-bot").folder / "target/bot.py").read_text()


def test_a_failed_build_shows_its_output_and_is_tried_again(zsir):
    write("my-bot/bot.toml", 'build = "echo line $((1 + 2)): oops >&2; exit 2"\nrun = "bot.py"')
    for _ in range(2):
        err = zsir("match", "my-bot", "random", status=1).err
        assert "my-bot did not build" in err
        assert "line 3: oops" in err


def test_a_folder_that_is_no_bot_does_not_hide_a_built_in():
    Path("random").mkdir()
    Path("empty").mkdir()
    assert find_bot("random").entrant.kind == "built-in"
    with pytest.raises(ArenaError, match=r"empty: it has no bot\.toml"):
        find_bot("empty")


def test_a_program_first_built_by_hand_is_not_taken_for_a_source(capsys):
    write("my-bot/bot.toml", 'build = "head -c 9 /dev/zero | cat - bot.py > bot"\nrun = "./bot"')
    Path("my-bot/bot").write_bytes(b"\0")
    assert find_bot("my-bot").entrant == find_bot("my-bot").entrant
    assert capsys.readouterr().err.count("Building") == 1


def test_a_source_in_a_linked_folder_is_one_of_the_bots(zsir):
    write("common/strategy.txt", "old")
    Path("my-bot/common").symlink_to("../common")
    write("my-bot/bot.toml", 'build = "cp common/strategy.txt made"\nrun = "bot.py"')
    old = find_bot("my-bot").entrant.hash
    write("common/strategy.txt", "new")
    assert find_bot("my-bot").entrant.hash != old
    assert (find_bot("my-bot").folder / "made").read_text() == "new"

    enter = "tournament", "--dir=t", "--dry-run", "--trusted", "--json"
    (refused,) = zsir(*enter, "my-bot", status=1).json["entrants"]
    assert "common/ leads out of the bot; zsir pack copies" in refused["reason"]
    zsir("pack", "my-bot")
    (packed,) = zsir(*enter, "my-bot.zip").json["entrants"]
    assert packed["version"] == find_bot("my-bot").entrant.hash


def test_a_copy_of_a_built_folder_is_the_same_bot():
    write("my-bot/bot.toml", 'build = "date +%N > made.txt"\nrun = "bot.py"')
    before = find_bot("my-bot").entrant.hash
    shutil.copytree("my-bot", "old-bot", copy_function=shutil.copy)  # with new times, as cp does
    assert find_bot("old-bot").entrant.hash == before


def test_pack_and_check_list_what_is_in_and_out(zsir):
    for name in (
        "runs/best.pt",
        "target/book",
        "openings.log",
        ".model_cache/w",
        "notes/a.txt",
        ".env",
    ):
        write(f"my-bot/{name}", "x")
    write("my-bot/.git/HEAD", "")
    write("my-bot/keep.txt", "")
    Path("my-bot/.zsirignore").write_bytes(b"\xef\xbb\xbf*.txt\r\n\r\n!keep.txt\r\n")
    zsir("match", "my-bot", "random", "--matches=1", "--out=my-bot/m.jsonl")
    kept = [".model_cache/w", ".zsirignore", "bot.py", "keep.txt", "openings.log"]
    kept += ["runs/best.pt", "target/book"]
    for command in "pack", "check":
        out = zsir(command, "my-bot").out
        assert re.findall(r"(?m)^in +(\S+)$", out) == kept
        assert dict(re.findall(r"(?m)^out +(\S+) +(.*)", out)) == {
            ".env": "it may hold secrets",
            ".git/": "an editor's, a tool's or the system's",
            "m-logs/": "written by zsir",
            "m.jsonl": "written by zsir",
            "notes/a.txt": "in .zsirignore",
        }
    assert zipfile.ZipFile("my-bot.zip").namelist() == kept


def test_a_venv_without_the_sdk_is_named(zsir):
    venv.create("my-bot/.venv")
    assert "my-bot/.venv, which lacks zsir" in zsir("match", "my-bot", "random", status=1).message
    write_stdio_bot("my-bot")
    zsir("match", "my-bot", "random", "--matches=1")


def test_what_zsir_wrote_in_a_folder_does_not_change_its_version(zsir):
    write("b/bot.py", "import zsir\nzsir.run(lambda view: view.legal[0])")
    versions = []
    for number in range(2):
        run = zsir("match", "b", "random", "--matches=1", f"--out=b/res/{number}.jsonl", "--json")
        versions.append(run.records[0]["versions"][0])
        write("b/.env.local", "secret")
        assert re.findall(r"(?m)^in +(\S+)", zsir("pack", "b", "--out=b/me.zip").out) == ["bot.py"]
    assert versions[0] == versions[1]
    write("b/debug.log", "")
    assert "debug.log makes a new version" in zsir("match", "b", "random", "--matches=1").err


def test_what_lies_beside_the_bot_that_was_found_is_named(zsir):
    write("class/anna/bot.py", "import zsir\nzsir.run(lambda view: view.legal[0])")
    zsir("pack", "class/anna", "--out=class/bela.zip")
    assert re.search("out +bela.zip +outside anna", zsir("pack", "class").out)
    run = zsir("tournament", "class", "--dir=t", "--dry-run", "--trusted")
    assert "class plays without bela.zip: outside anna" in run.err
    write("class/anna/requirements.txt", "numpy")
    assert "out  requirements.txt" in zsir("pack", "class/anna/bot.py").out

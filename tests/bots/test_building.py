"""Builds follow content, and not dates."""

import os
import subprocess
from pathlib import Path

import pytest

from kit.bots import write, write_bot
from kit.commands import alive, eventually, find_bot, find_bots, need
from zsir_arena.common.errors import BotError

MAKEFILE = """
bot: $(patsubst %.c,%.o,$(wildcard *.c))
\t$(CC) -o $@ $^
%.o: %.c
\techo $< >> {compiled}; $(CC) $(CFLAGS) -c $<
"""


@pytest.fixture
def compiled(here):
    """Writes a C bot whose Makefile knows nothing of headers. Gives what was compiled since."""
    need("cc", "make")
    write("c/bot.toml", 'build = "make"\nrun = "./bot"')
    write("c/Makefile", MAKEFILE.format(compiled=here / "compiled"))
    write("c/word.h", '#define END "."')
    main = "int puts(const char *);\nextern char *word;\nint main() { puts(word); puts(END); }"
    write("c/main.c", f'#include "word.h"\n{main}')
    say("one")

    def take():
        names = sorted(Path("compiled").read_text().split())
        write("compiled", "")
        return names

    return take


def say(word):
    write("c/word.c", f'char *word = "{word}";')


def said(bot):
    program = find_bot(bot) if isinstance(bot, str) else bot
    return subprocess.check_output(program.command, text=True).replace("\n", "")


def test_only_what_changed_is_compiled_whatever_its_date(compiled):
    assert (said("c"), compiled()) == ("one.", ["main.c", "word.c"])
    say("two")
    os.utime("c/word.c", (0, 0))
    assert (said("c"), compiled()) == ("two.", ["word.c"])
    os.utime("c/main.c")
    assert (said("c"), compiled()) == ("two.", [])
    assert sorted(path.name for path in Path("c").glob("*.o")) == []


def test_what_a_makefile_would_miss_is_built_all_the_same(compiled):
    write(
        "c/first.c", 'int puts(const char *);\n__attribute__((constructor)) void f() { puts(">"); }'
    )
    assert said("c") == ">one."
    Path("c/first.c").unlink()
    assert said("c") == "one."
    write("c/word.h", '#ifndef END\n#define END "!"\n#endif')
    assert said("c") == "one!"
    write("c/Makefile", "CFLAGS = -DEND='\"?\"'\n" + Path("c/Makefile").read_text())
    assert said("c") == "one?"


@pytest.mark.parametrize("name", ["words.csv", "words.c.txt", "sub/words.c"])
def test_whatever_is_included_counts(compiled, name):
    write("c/word.c", f'char *word =\n#include "{name}"\n;')
    for word in "one", "two":
        write(f"c/{name}", f'"{word}"')
        assert said("c") == f"{word}."


def test_a_failed_build_costs_only_what_it_touched(compiled):
    said("c")
    write("c/word.c", "oops")
    with pytest.raises(BotError, match="did not build"):
        find_bot("c")
    compiled()
    say("two")
    assert (said("c"), compiled()) == ("two.", ["word.c"])


def test_two_versions_are_each_built_once(compiled):
    first = find_bot("c").entrant.hash
    say("two")
    assert list(map(said, find_bots("c", f"c@{first}"))) == ["two.", "one."]
    compiled()
    assert list(map(said, find_bots(f"c@{first}", "c"))) == ["one.", "two."]
    assert compiled() == []


@pytest.mark.parametrize("ignored", ["", "*.o\nbot", "!*.o"])
def test_what_was_compiled_by_hand_decides_nothing(zsir, compiled, ignored):
    write("c/.zsirignore", ignored)
    subprocess.run(["make", "-s", "-C", "c"], check=True)
    by_hand = {path: path.read_bytes() for path in [*Path("c").glob("*.o"), Path("c/bot")]}
    say("two")
    os.utime("c/word.c", (0, 0))
    zsir("pack", "c")
    assert (said("c"), said("c.zip")) == ("two.", "two.")
    assert "two" in zsir("match", "c.zip", "random", "--sandbox", status=1).err
    assert by_hand == {path: path.read_bytes() for path in by_hand}


def test_a_build_is_told_why_it_lacks_an_ignored_file(zsir):
    write_bot("mine/bot.py")
    write("mine/bot.toml", 'build = "cp weights made"\nrun = "bot.py"')
    write("mine/.zsirignore", write("mine/weights", "").name)
    assert (
        "A build gets no file that .zsirignore names"
        in zsir("match", "mine", "random", status=1).err
    )


@pytest.fixture
def slow_build(start_zsir, here):
    """Starts a match whose build adds to `builds`, and lasts until the file `go` is there."""
    write_bot("mine/bot.py", top="print(open('made').read().split())")
    wait = f"echo $$ >> {here}/builds; until [ -e {here}/go ]; do sleep 0.05; done"
    write("mine/bot.toml", f'build = "echo a >> made; {wait}; echo b >> made"\nrun = "bot.py"')
    write("builds", "")
    return lambda: start_zsir("match", "mine", "random", "--matches=1", "--json")


def test_a_killed_build_leaves_no_trace(slow_build):
    first = slow_build()
    orphan = int(eventually(Path("builds").read_text))
    first.process.kill()
    second = slow_build()
    eventually(lambda: not alive(orphan))
    write("go", "")
    assert second.finish().log("mine") == "['a', 'b']\n"
    assert sorted(path.name for path in Path("mine").iterdir()) == ["bot.py", "bot.toml"]


def test_a_second_command_waits_for_the_first(slow_build):
    commands = slow_build(), slow_build()
    eventually(lambda: len(list(Path("runs/versions/leases").glob("builds-*-trusted.*"))) == 2)
    write("go", "")
    assert [command.finish().log("mine") for command in commands] == ["['a', 'b']\n"] * 2
    assert len(Path("builds").read_text().split()) == 1


@pytest.mark.slow
def test_cargos_dependencies_are_compiled_once_for_all_versions(here, monkeypatch):
    need("cargo")
    write("wrapper", f'#!/bin/sh\necho "$3" >> {here}/compiled\nexec "$@"', executable=True)
    monkeypatch.setenv("RUSTC_WRAPPER", str(here / "wrapper"))
    write("r/bot.toml", 'build = "cargo build"\nrun = "target/debug/a"')
    write(
        "r/Cargo.toml",
        '[package]\nname = "a"\nedition = "2024"\n[dependencies]\nfastrand = "2.5.0"',
    )
    hashes = []
    for word in "one", "two", "three":
        write("r/src/main.rs", f'fn main() {{ fastrand::bool(); println!("{word}"); }}')
        Path("r/notes").unlink() if word == "three" else write("r/notes", word)
        bots = find_bots("r", *(f"r@{hash}" for hash in hashes[-1:]))
        hashes.append(bots[0].entrant.hash)
    assert list(map(said, bots)) == ["three", "two"]
    assert Path("compiled").read_text().split().count("fastrand") == 1

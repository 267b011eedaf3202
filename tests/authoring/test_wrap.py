import json
import os
import pty
import re
import select
import subprocess
import sys
from pathlib import Path

import pytest

from kit.bots import write, write_bot, write_stdio_bot
from kit.commands import PATIENCE, need
from kit.deals import foreign_record
from zsir_arena.authoring.tool import Tool

C_BOT = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int waits;

void answer(int number, char *move) {
    while (waits) { fputs("waiting\n", stderr); pause(); }
    printf("{\"answer\":{\"number\":%d,\"choices\":[{\"move\":\"%s\"}]}}\n", number, move);
}

int main(void) {
    char line[65536];
    setlinebuf(stdout);
    puts("{\"hello\":{\"protocolVersion\":1}}");
    while (fgets(line, sizeof line, stdin)) {
        if (strstr(line, "\"question\"")) {
            int number = atoi(strchr(strstr(line, "\"number\""), ':') + 1);
            answer(number, strtok(strchr(strstr(line, "\"legal\""), '['), "[\" "));
        } else if (strstr(line, "\"welcome\"") || strstr(line, "\"matchEnd\"")) {
            puts("{\"ready\":{}}");
        }
    }
}
"""


@pytest.fixture
def records(here):
    Path("m.jsonl").write_text(json.dumps(foreign_record()))
    return "m.jsonl"


class Terminal:
    """A person's terminal, in which one command runs."""

    def __init__(self, *command):
        self._screen, device = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), device)
        plain = os.environ | {"TERM": "dumb", "DEBUGINFOD_URLS": ""}
        self.process = subprocess.Popen(["setsid", "--ctty", *command], env=plain, **streams)
        os.close(device)
        self._unread = ""

    def expect(self, *patterns):
        """Read until each has been shown, in any order."""
        while not all(found := [re.search(pattern, self._unread) for pattern in patterns]):
            assert select.select([self._screen], [], [], PATIENCE)[0], self._unread
            self._unread += os.read(self._screen, 65_536).decode(errors="replace")
        self._unread = self._unread[max(each.end() for each in found) :]

    def type(self, keys, *patterns):
        os.write(self._screen, keys.encode())
        self.expect(*patterns)

    def close(self):
        self.process.terminate()
        self.process.wait()
        os.close(self._screen)


def test_gdb_has_the_terminal_while_a_stdio_bot_has_the_protocol(records, request):
    need("gdb", "cc")
    write("mine/bot.c", C_BOT)
    run = '["sh", "-c", "cd . && LEVEL=1 ./bot"]'
    write("mine/bot.toml", f'build = "cc -g -o bot bot.c"\nrun = {run}\nprotocol = "stdio"')
    wrap = "--wrap=gdb -q -nx -ex 'set confirm off' -ex 'set height 0' --args"
    command = sys.executable, "-m", "zsir_arena", "debug", "mine", records, "--seat=0", wrap
    terminal, prompt = Terminal(*command), r"\(gdb\) "
    request.addfinalizer(terminal.close)
    terminal.expect(prompt)
    terminal.type("break main\n", r"Breakpoint 1 at .* bot\.c", prompt)
    terminal.type("run\n", r"Breakpoint 1, main", prompt)
    terminal.type("delete\n", prompt)
    terminal.type("break answer\n", prompt)
    terminal.type("run\n", r"answer \(number=1,", prompt)
    terminal.type("continue\n", "move   1", r"answer \(number=2,", prompt)
    terminal.type("run\n", "ended without an answer", r"answer \(number=1,", prompt)
    terminal.type("\x03", "Quit", prompt)
    terminal.type("set var waits = 1\n", prompt)
    terminal.type("continue\n", "waiting")
    terminal.type("\x03", "received signal SIGINT", prompt)
    terminal.type("delete\n", prompt)
    terminal.type("run\n", "differ from the record", "exited normally", prompt)
    terminal.type("quit\n", "quit")
    assert terminal.process.wait(PATIENCE) == 0


def test_each_start_of_the_bot_gets_the_match_again(zsir, records, transport):
    write_bot("bot.py")
    twice = write("twice.sh", '#!/bin/sh\n"$@" && "$@"', executable=True)
    shown = zsir("debug", "bot.py", records, "--move=1", f"--wrap=./{twice}").out
    assert shown.count("move   1") == 2


def test_a_tools_file_is_in_the_current_folder(zsir, records):
    write_stdio_bot("mine")
    zsir("debug", "mine", records, "--move=1", "--wrap=python -m cProfile -o mine.prof")
    assert b"choose" in Path("mine.prof").read_bytes()
    assert not Path("mine/mine.prof").exists()


@pytest.mark.parametrize(
    ("bot", "wrap", "status", "words"),
    [
        ("greedy", "no-such-tool -x", 1, "no-such-tool, which is not on the PATH"),
        ("greedy", "gdb 'x", 2, "no closing quotation"),
        ("greedy", " ", 2, "takes a command"),
        ("greedy", "strace 2>log", 2, "no shell"),
        ("remote", "env", 2, "remote bot"),
        ("greedy", "true", 1, "true exited with status 0, and greedy had not said Hello"),
    ],
)
def test_a_tool_that_runs_no_bot(zsir, records, bot, wrap, status, words):
    assert words in zsir("debug", bot, records, "--seat=0", "--wrap", wrap, status=status).err


@pytest.mark.parametrize(
    ("line", "wrapped"),
    [
        ("./bot 'a; b' 2>&1", "exec T ./bot 'a; b' 2>&1"),
        ('cd "$(dirname "$0")"\nexec ./bot "$@" # x; y\n', 'cd "$(dirname "$0")"\nexec T ./bot'),
        ("A=1 env B=2 ./bot", "A=1 exec env B=2 T ./bot"),
        ("./bot | tee log", None),
        ("if true; then ./bot; fi", None),
    ],
)
def test_the_tool_goes_before_the_program_that_a_shell_starts(here, line, wrapped):
    script = str(write(here / "run.sh", f"#!/usr/bin/env sh\n{line}", executable=True))
    for command in ["sh", "-c", line], [script]:
        first, *rest = Tool("T", ("T",)).around(command, here)
        assert (first == "sh" and wrapped in rest[1]) if wrapped else first == "T"

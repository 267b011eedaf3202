"""A command's code is loaded only when it is run."""

import subprocess
import sys

from zsir_arena.cli.commands import SUMMARIES, load_command

_LIST_LOADED = """
import atexit, sys
from zsir_arena.cli import main
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
main()
"""
# On a busy machine even two matches may last long enough for a second table to be started.
_ALWAYS_SHORT = "import zsir_arena.match.tables as tables; tables._SHORT_RUN_SECONDS += 600"


def loaded_by(*words, first=""):
    run = subprocess.run([sys.executable, "-c", first + _LIST_LOADED, *words], capture_output=True)
    assert run.returncode == 0, run.stderr
    return set(run.stderr.decode().split())


def test_the_list_of_commands_says_what_their_own_help_does():
    assert {name: load_command(name).get_short_help_str(100) for name in SUMMARIES} == SUMMARIES


def test_help_loads_no_command():
    loaded = loaded_by("--help")
    assert "zsir_arena.cli.commands" in loaded
    assert not loaded & {"trio", *(f"zsir_arena.cli.{name}" for name in SUMMARIES)}


def test_a_short_match_loads_nothing_heavy(here):
    loaded = loaded_by("match", "greedy", "random", "--matches=2", first=_ALWAYS_SHORT)
    assert "zsir_arena.cli.match" in loaded
    assert not loaded & {"grpc", "pydantic", "jinja2", "sqlite3", "openpyxl", "distributed"}


def test_a_slip_in_a_commands_name_gets_a_suggestion(zsir):
    assert "Did you mean 'match'" in zsir("mtach", status=2).err

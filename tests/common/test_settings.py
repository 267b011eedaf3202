"""Settings files are read as plain values, or refused with the place and the cause."""

from pathlib import Path

import pytest

from zsir_arena.bots.manifest import Manifest
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.settings import read_settings
from zsir_arena.ladder.config import load_config
from zsir_arena.ladder.quotas import read_sent_params
from zsir_arena.transport.link import Refusal
from zsir_arena.tuning.tune import _write


def read(text):
    Path("bot.toml").write_text(text, encoding="utf-8")
    return read_settings(Path("bot.toml"), Manifest)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("run = python bot.py", "(at line 1, column 7). Text goes in straight quotes"),
        ("time = 250ms", "(at line 1, column 11). Text goes in straight quotes"),
        ("depth = 1\u200b", "There is a zero width space (U+200B)"),
        ('name = "a\xa0b" x', "Text goes in straight quotes"),
        ("# a\u2028b\nrun = x", "(at line 2, column 7)"),
        ('run = "a"\nrun = "b"\n', "Cannot overwrite a value (at line 2"),
        ('run = "C:\\Users\\bot"', "write / for \\."),
        ('run = "bin\\engine"', "write / for \\."),
        ('run = "bin\\x64"', "write / for \\."),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_bad_toml_is_explained(here, text, words):
    with pytest.raises(ArenaError, match=r"^bot\.toml is ") as raised:
        read(text)
    assert words in str(raised.value)


def test_text_that_only_looks_wrong_is_read_as_plain_values(here):
    params = read(
        'run = "java -Da.b.c.d.e.f.g.h.i.j=1 Bot"  # not \\example\n'
        "[params]\n"
        "literal = 'bin\\x64\\engine'\n"
        'doubled = "bin\\\\engine"\n'
        "a.b.c = [1, 0.5, true]"
    ).params
    assert params == {
        "literal": "bin\\x64\\engine",
        "doubled": "bin\\engine",
        "a": {"b": {"c": [1, 0.5, True]}},
    }
    assert [type(value) for value in params["a"]["b"]["c"]] == [int, float, bool]


def test_a_ladders_remembered_settings_are_written_and_read_back(here):
    remembered = {"title": 'A "cup"\\é\x1b\x7f\n', "built_ins": ["greedy"], "remote_bots": False}
    assert load_config(here, remembered).model_dump(include=set(remembered)) == remembered


@pytest.mark.parametrize("text", ['{"a": null}', '{"a": [null]}', '{"a": [{"b": null}]}', "[]"])
def test_parameters_that_toml_cannot_hold_are_refused(text):
    with pytest.raises(Refusal, match=r"bot\.toml could hold"):
        read_sent_params(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_tuned_values_are_written_as_the_file_was_saved(here, encoding):
    text = '# Zsírozás\r\nrun = "x"\r\n[params]\r\ndepth = 3  # plies\r\n'
    Path("bot.toml").write_bytes(text.encode(encoding))
    _write(Path("bot.toml"), {"depth": 4})
    assert Path("bot.toml").read_bytes() == text.replace("3", "4").encode(encoding)

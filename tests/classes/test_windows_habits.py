from pathlib import Path

import pytest

from kit.bots import write, write_stdio_bot
from zsir_arena.bots.finder import version_at
from zsir_arena.bots.manifest import read_manifest
from zsir_arena.common.errors import ArenaError

_START = '#!/bin/sh\r\ncd "$(dirname "$0")"\r\nif true; then\r\n  exec python3 bot.py\r\nfi\r\n'
_MAKE = "#!/bin/sh\r\nset -e\r\ncp bot.py made.py\r\n"
HABITS = {
    "through-sh": ('run = "sh run.sh"', {"run.sh": _START}),
    "direct": ('run = "./run.sh"', {"run.sh": _START}),
    "env": ('run = "./Run.sh"', {"run.sh": _START.replace("/bin/sh", "/usr/bin/env bash")}),
    "case": ("run = ['python', '.\\Bot.py']", {}),
    "build": ('build = "./make.sh"\nrun = "made.py"', {"make.sh": _MAKE}),
    "nested": ('build = "sh a.sh"\nrun = "made.py"', {"a.sh": "sh b.sh", "b.sh": _MAKE}),
    "gone": ('run = "python gone.py"', {}),
    "gone-program": ('run = "./gone"', {}),
}


def write_habit(name):
    manifest, files = HABITS[name]
    folder = Path(write_stdio_bot(f"d/{name}"))
    write(folder / "bot.toml", f'{manifest}\nprotocol = "stdio"')
    for file, text in files.items():
        (folder / file).write_bytes(text.encode())
    return folder


@pytest.mark.parametrize("options", [(), ("--trusted",)])
def test_it_plays_or_its_reason_names_the_habit(zsir, options):
    for name in HABITS:
        write_habit(name)
    run = zsir("tournament", "--class=d", "--dir=t", "--dry-run", "--json", *options, status=1)
    reasons = {row["id"]: row["reason"] for row in run.json["entrants"] if row["reason"]}
    assert sorted(reasons) == ["gone", "gone-program", "nested"]
    assert "Windows line ends (CRLF)" in reasons["nested"]
    assert "can't open file 'gone.py'" in reasons["gone"]
    assert [reason for reason in reasons.values() if " /" in reason.replace(" / ", "")] == []


def test_only_a_script_that_could_never_build_is_rewritten(here):
    def scripts(name):
        version = version_at(write_habit(name), True, 10**6)
        return [version.read_file(file).decode() for file in HABITS[name][1]]

    assert scripts("direct") == [_START]
    assert scripts("build") == [_MAKE.replace("\r", "")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_manifest_as_an_editor_saves_it(here, encoding):
    text = '# coding: cp1250 $%&!\r\nname = "Győző\xa0bot"\r\nrun = "a"\r\n'
    Path("bot.toml").write_bytes(text.encode(encoding))
    assert read_manifest(here).name == "Győző bot"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('name = "Győző"\nrun = "a"'.encode("cp1250"), "Save it as UTF-8"),
        ('name = "Győző"\nrun = "ab"'.encode("cp1250"), "Save it as UTF-8"),
        ('run = "a"'.encode("utf-16-le"), "Save it as UTF-8"),
        ('\nrun\xa0= "a"'.encode(), r"line 2, column 4\). There is a no-break space \(U\+00A0\)"),
        ('run = "a"\n\u200bname = "b"'.encode(), "There is a zero width space"),
    ],
)
def test_a_manifest_that_cannot_be_read_names_the_cause(here, content, words):
    Path("bot.toml").write_bytes(content)
    with pytest.raises(ArenaError, match=words):
        read_manifest(here)

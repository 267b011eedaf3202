"""Builds in the sandbox, and what is said of those that fail."""

import os
import re
import shutil

import pytest

from kit.bots import write, write_bot
from kit.commands import need

MATCH = "match", "mine", "random", "--sandbox", "--matches=1"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
GO_MOD = "module bot\ngo 1.20\n"
CARGO_TOML = '[package]\nname = "bot"\nversion = "0.1.0"\n'
POM = "<modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>b</artifactId>"


def write_folder(build, files):
    write_bot("mine/bot.py")
    write("mine/bot.toml", f'build = "{build}"\nrun = "bot.py"')
    for name, text in files.items():
        write(f"mine/{name}", text)


@pytest.fixture
def failure(zsir):
    """The first line of what is said."""

    def build(command, files):
        write_folder(command, files)
        return zsir(*MATCH, status=1).err.splitlines()[0]

    return build


def test_ninja(zsir):
    need("ninja")
    write_folder(
        "ninja", {"build.ninja": "rule touch\n  command = touch $out\nbuild made.py: touch\n"}
    )
    write_bot("mine/bot.py", top="import made")
    assert zsir(*MATCH, "--json").endings == ["played"]


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("false", {"package.json": '{"dependencies": {"left": "1"}}'}),
        ("echo checking 1: zlib: not found yet; cat absent", {}),
        ("go build", {"go.mod": GO_MOD, "main.go": "oops"}),
        ("go build", {"go.mod": f"{GO_MOD}require a.test/b v1.0.0", "vendor/modules.txt": ""}),
        ("cargo build", {"Cargo.toml": f"{CARGO_TOML}[dependencies]", "src/main.rs": "oops"}),
        ("cargo build", {"Cargo.toml": f'{CARGO_TOML}[dependencies]\nown.path = "own"'}),
        ("npm run build", {"package.json": "{"}),
    ],
)
def test_no_cause_is_guessed(failure, command, files):
    need(command.split()[0])
    assert re.search(r"exited with status \d+\.( Its last output:)?$", failure(command, files))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "files"),
    [
        (
            "go build",
            {
                "go.mod": f"{GO_MOD}require a.test/b v1.0.0",
                "main.go": 'package main\nimport _ "a.test/b"\nfunc main() {}',
            },
        ),
        (
            "make",
            {
                "Cargo.toml": f'{CARGO_TOML}[dependencies]\nitoa = "1"',
                "src/main.rs": "fn main() {}",
                "Makefile": "all:\n\tcargo build",
            },
        ),
        ("npm install", {"package.json": '{"devDependencies": {"typescript": "5"}}'}),
        ("mvn -o package", {"pom.xml": f"<project>{POM}<version>1</version></project>"}),
    ],
    ids=["go", "cargo", "npm", "mvn"],
)
def test_dependencies_that_are_not_bundled_lead_to_pack(failure, request, command, files):
    need(request.node.callspec.id, command.split()[0])
    told = failure(command, files)
    assert f"({next(iter(files))} needs downloads, and there is no network: use zsir pack)" in told


@pytest.fixture
def own_tool(here, monkeypatch):
    """On the organiser's PATH, but not in the sandbox."""
    write("bin/zig9", "#!/bin/sh", executable=True)
    monkeypatch.setenv("PATH", f"{here}/bin:{os.environ['PATH']}")


@pytest.mark.parametrize("command", ["zig9 build", "bash build.sh", "make"])
def test_a_tool_that_is_not_shown_is_named(failure, own_tool, command):
    need(command.replace("zig9", "sh").split()[0])
    told = failure(command, {"build.sh": "zig9 build", "Makefile": "all:\n\tzig9 build"})
    assert "(zig9 is not among the tools that the sandbox shows)" in told


def test_without_go_the_network_is_not_blamed(start_zsir):
    if shutil.which("go", path=SYSTEM_PATH):
        pytest.skip("Go is among the system's own tools")
    write_folder("go build", {"go.mod": f"{GO_MOD}require a.test/b v1.0.0"})
    told = start_zsir(*MATCH, env={"PATH": SYSTEM_PATH}).finish(1).err
    assert "(go is not among the tools that the sandbox shows)" in told


def test_a_bot_whose_runtime_is_not_shown_is_told_so(zsir, own_tool):
    write("mine/bot.toml", 'run = "zig9 run"')
    assert "zig9 is not among the tools that the sandbox shows" in zsir(*MATCH, status=1).err

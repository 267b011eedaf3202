"""Every starter, made by `zsir new` outside the checkout."""

import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

from kit.bots import write, write_stdio_bot
from kit.commands import ROOT, find_bot, games, need, stored

TOOLS = {
    "python": [],
    "typescript": ["node", "npm"],
    "go": ["go"],
    "rust": ["cargo"],
    "java": ["java", "mvn"],
    "c": ["cc", "make"],
}
KIT_TESTS = {
    "typescript": "npm test",
    "go": "go test",
    "rust": "cargo test --release",
    "java": "mvn --batch-mode test",
}
CALLS_AT_RANDOM = """
import zsir

zsir.run(lambda view: view.legal[0].with_call(view.rng.choice(list(zsir.Call))))
"""


@pytest.fixture
def starter(zsir, tmp_path_factory, worker_id, monkeypatch):
    """Written once for all tests, so that it is built once."""
    monkeypatch.setenv("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")  # halves a cold build
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
    shared = tmp_path_factory.getbasetemp()
    shared = shared if worker_id == "master" else shared.parent
    (shared / "runs/versions").mkdir(parents=True, exist_ok=True)
    Path("runs").mkdir()
    Path("runs/versions").symlink_to(shared / "runs/versions")

    def make(language):
        need(*TOOLS[language])
        folder = shared / "Zsír starters" / language
        with FileLock(shared / f"{language}.lock"):
            if not folder.exists():
                assert f"zsir match '{folder}' random" in zsir("new", language, folder).out
        return folder

    return make


def cold(*languages):
    return [pytest.param(name, marks=[pytest.mark.slow, pytest.mark.cold]) for name in languages]


@pytest.mark.parametrize(
    "language",
    [
        "python",
        "c",
        *(pytest.param(kit, marks=pytest.mark.slow) for kit in ("typescript", "go")),
        *cold("rust", "java"),
    ],
)
def test_it_passes_the_check_and_plays_as_the_python_one_does(zsir, starter, language):
    folder, socket = starter(language), "--listen=unix:s í.sock"
    checked = zsir("check", folder, socket).out
    assert "passed them all" in checked
    assert "in a batch" not in checked, "only its author can promise that it is stateless"
    options = "random", "--matches=40", "--seed=1", "--jobs=1", "--json"
    run, python = zsir("match", folder, *options), zsir("match", starter("python"), *options)
    assert run.json["forfeits"] == [0, 0]
    assert run.json["win_interval"][0] > 0.6
    assert games(run.records) == games(python.records)

    # With four players it has every call to heed, and the records hold its own calls too.
    write("caller.py", CALLS_AT_RANDOM)
    options = "greedy", "caller.py", "greedy", "--matches=100", "--seed=1", "--jobs=1", "--json"
    run, python = zsir("match", folder, *options), zsir("match", starter("python"), *options)
    assert games(run.records) == games(python.records)


@pytest.mark.slow
@pytest.mark.parametrize("language", ["go", *cold("typescript", "rust", "java")])
def test_its_kit_passes_the_vectors_and_its_search_wins(zsir, starter, language):
    folder = starter(language)
    # With four players, it takes thousands of matches to be sure of the lead over greedy.
    for rival, players, matches in ("greedy", 2, 100), ("random", 4, 20):
        options = f"--players={players}", f"--matches={matches}", "--seed=1", "--jobs=1", "--json"
        run = zsir("match", f"{folder},search=true,guesses=40", rival, *options)
        assert run.json["forfeits"] == [0, 0]
        assert run.json["win_interval"][0] > 0.5
    built = shutil.copytree(find_bot(str(folder)).folder, "built", symlinks=True)
    subprocess.run(KIT_TESTS[language].split(), cwd=built, check=True)


@pytest.mark.slow
@pytest.mark.cold
def test_four_languages_at_one_table(zsir, starter):
    folders = map(starter, ["c", "go", "typescript", "java"])
    run = zsir("match", *folders, "--matches=20", "--jobs=1", "--json")
    assert run.json["names"] == ["c+typescript", "go+java"]
    assert run.endings == ["played"] * 20


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("language", ["python", "c", *cold("typescript", "java", "rust", "go")])
def test_packed_it_builds_and_plays_in_the_sandbox(zsir, language):
    need(*TOOLS[language])
    zsir("new", language, "my-bot")
    before = sorted(Path("my-bot").rglob("*"))
    zsir("pack", "my-bot")
    assert sorted(Path("my-bot").rglob("*")) == before
    run = zsir(
        "tournament", "my-bot.zip", "random", "--dir=t", "--matches=20", "--jobs=1", "--json"
    )
    assert run.json["failed"] == []
    assert [record["ending"] for record in stored("t")] == ["played"] * 20


SMALL_BUILDS = {
    "cargo run": {
        "Cargo.toml": '[package]\nname = "a"\nedition = "2024"\n[dependencies]\nfastrand = "2.5.0"',
        "src/main.rs": "fn main() { fastrand::bool(); }",
    },
    "go run .": {
        "go.mod": (ROOT / "example_bots/go/go.mod").read_text(),
        "go.sum": (ROOT / "example_bots/go/go.sum").read_text(),
        "main.go": 'package main\nimport _ "golang.org/x/text/transform"\nfunc main() {}',
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("build", SMALL_BUILDS)
@pytest.mark.cold
def test_a_packed_dependency_builds_in_the_sandbox(zsir, build):
    """For the two languages whose starters take minutes to build there."""
    need(build.split()[0])
    write_stdio_bot("my-bot")
    write("my-bot/bot.toml", f'build = "{build}"\nrun = "python bot.py"\nprotocol = "stdio"')
    for name, text in SMALL_BUILDS[build].items():
        write(f"my-bot/{name}", text)
    zsir("pack", "my-bot")
    zsir("tournament", "my-bot.zip", "random", "--dir=t", "--matches=2", "--jobs=1")
    assert [record["ending"] for record in stored("t")] == ["played"] * 2


def test_new_never_overwrites(zsir):
    write("mine/bot.py", "precious")
    assert "already exists" in zsir("new", "python", "mine", status=1).message
    assert [path.read_text() for path in Path("mine").iterdir()] == ["precious"]


def test_new_names_what_is_missing(zsir, monkeypatch):
    assert "only python, typescript" in zsir("new", "cobol", "mine", status=2).message
    monkeypatch.setenv("PATH", "")
    assert "needs cargo" in zsir("new", "Rust", "mine").err
    assert "needs cargo" in zsir("match", "mine", "random", status=1).err

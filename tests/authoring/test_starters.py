"""Every starter, made by `zsir new` outside the checkout."""

import os
import shutil
import socket
import subprocess
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import pytest
from filelock import FileLock

from kit.bots import write, write_stdio_bot
from kit.commands import ROOT, find_bot, games, need, stored
from zsir.v1 import referee_pb2 as pb
from zsir.wire import LENGTH_BYTES
from zsir_arena.copies.earlier_starters import released_sources

TOOLS = {
    "python": [],
    "typescript": ["node", "npm"],
    "go": ["go"],
    "rust": ["cargo"],
    "java": ["java", "mvn"],
    "c": ["cc", "make"],
    "cpp": ["c++", "make"],
}
KIT_TESTS = {
    "typescript": "npm test",
    "go": "go test",
    "rust": "cargo test --release",
    "java": "mvn --batch-mode test",
    "cpp": "make test",
}
INTERLEAVED_LINES = {
    "typescript": ("src/main.ts", "interleaved: false", '"INTERLEAVED" in process.env'),
    "go": ("main.go", "Interleaved: false", 'os.Getenv("INTERLEAVED") != ""'),
    "rust": ("src/main.rs", "interleaved: false", 'env::var("INTERLEAVED").is_ok()'),
    "java": (
        "src/main/java/bot/Main.java",
        ".setInterleaved(false)",
        'System.getenv("INTERLEAVED") != null',
    ),
}
"""Each line is made to read the environment, so that one build plays both ways."""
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
                if language in INTERLEAVED_LINES:
                    name, line, condition = INTERLEAVED_LINES[language]
                    before, after = (folder / name).read_text().split(line)
                    write(folder / name, before + line.replace("false", condition) + after)
        return folder

    return make


def cold(*languages):
    return [pytest.param(name, marks=[pytest.mark.slow, pytest.mark.cold]) for name in languages]


def assert_it_remembers_each_match_when_interleaved(zsir, folder, monkeypatch):
    options = "random", "--target=5", "--matches=20", "--seed=1", "--jobs=1", "--json"
    with monkeypatch.context() as patch:
        patch.setenv("INTERLEAVED", "yes")
        batched = zsir("match", folder, *options).records
        single = zsir("match", folder, *options, "--no-batch").records
    assert games(batched) == games(single)
    for record, other in zip(batched, single, strict=True):
        assert record.get("batched")
        assert not other.get("batched")
        assert record["notes"] == other["notes"]
        points = record["deals"][0]["card_points"][record["seats"].index(folder.name)]
        assert f"{points} card points in earlier deals" in record["notes"].values()


def framed(message):
    return message.ByteSize().to_bytes(LENGTH_BYTES) + message.SerializeToString()


def assert_it_answers_a_long_batch_with_a_bad_turn(folder):
    """Both the question and the answer are longer than a socket's buffers."""
    table = pb.Table(players=2, trick=pb.Trick(), deal_number=1)
    turns = [pb.Turn(), *[pb.Turn(hand=["9a"], legal=["9a"], table=table)] * 10_000]
    messages = [pb.PlayResponse(match_end=pb.MatchEnd(table=table))] * 500
    messages.append(pb.PlayResponse(question=pb.Question(number=1, turns=turns)))
    program = find_bot(str(folder))
    with TemporaryDirectory(dir="/tmp") as short, socket.socket(socket.AF_UNIX) as listener:
        environment = os.environ | {"ZSIR_SOCKET": f"{short}/bot", "ZSIR_ADDRESS": ""}
        listener.bind(environment["ZSIR_SOCKET"])
        listener.listen()
        with subprocess.Popen(program.command, cwd=program.folder, env=environment) as bot:
            with listener.accept()[0] as connection, connection.makefile("rb") as reader:
                connection.sendall(b"".join(map(framed, messages)))
                hello, *readies, last = (
                    pb.PlayRequest.FromString(
                        reader.read(int.from_bytes(reader.read(LENGTH_BYTES)))
                    )
                    for _ in range(1 + len(messages))
                )
            assert bot.wait() == 0
    assert not hello.hello.interleaved
    assert all(ready.HasField("ready") for ready in readies)
    failed, *others = last.answer.choices
    assert failed.error
    assert [choice.move for choice in others] == ["9a"] * 10_000


@pytest.mark.parametrize(
    "language",
    [
        "python",
        "c",
        *(pytest.param(kit, marks=pytest.mark.slow) for kit in ("typescript", "go", "cpp", "java")),
        *cold("rust"),
    ],
)
def test_it_passes_the_check_and_plays_as_the_python_one_does(zsir, starter, language, monkeypatch):
    folder = starter(language)
    checked = zsir("check", folder).out
    assert "passed them all" in checked
    assert "in a batch" not in checked, "only its author can promise that it is stateless"
    options = "random", "--matches=40", "--seed=1", "--jobs=1", "--json"
    with monkeypatch.context() as patch:
        patch.setenv("ZSIR_TRANSPORT", "grpc")
        run = zsir("match", folder, *options, "--listen=unix:s í.sock")
    python = zsir("match", starter("python"), *options)
    assert run.json["forfeits"] == [0, 0]
    assert run.json["win_interval"][0] > 0.6
    assert games(run.records) == games(python.records)

    # With four players it has every call to heed, and the records hold its own calls too.
    write("caller.py", CALLS_AT_RANDOM)
    options = "greedy", "caller.py", "greedy", "--matches=100", "--seed=1", "--jobs=1", "--json"
    run, python = zsir("match", folder, *options), zsir("match", starter("python"), *options)
    assert games(run.records) == games(python.records)

    if language in INTERLEAVED_LINES:
        assert_it_remembers_each_match_when_interleaved(zsir, folder, monkeypatch)
        assert_it_answers_a_long_batch_with_a_bad_turn(folder)


@pytest.mark.slow
def test_a_released_starter_that_only_dials_grpc_still_plays(zsir):
    need("go")
    shutil.copytree(ROOT / "example_bots/go", "old", ignore=shutil.ignore_patterns("connection*"))
    for name, source in released_sources().items():
        if name.parent == PurePosixPath("61be20c/go"):
            Path("old", name.name).write_bytes(source)
    assert "ZSIR_SOCKET" not in "".join(file.read_text() for file in Path("old").glob("*.go"))
    run = zsir("match", "old", "random", "--matches=4", "--jobs=1", "--json")
    assert run.endings == ["played"] * 4


@pytest.mark.slow
@pytest.mark.parametrize("language", ["go", "cpp", "typescript", "java", *cold("rust")])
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
def test_four_languages_at_one_table(zsir, starter):
    folders = map(starter, ["c", "go", "typescript", "java"])
    run = zsir("match", *folders, "--matches=20", "--jobs=1", "--json")
    assert run.json["names"] == ["c+typescript", "go+java"]
    assert run.endings == ["played"] * 20


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    "language", ["python", "c", *cold("typescript", "java", "rust", "go", "cpp")]
)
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

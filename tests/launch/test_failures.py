"""A failure has its kind from where it happens, through a worker's pipe, to the store."""

import pickle
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import trio

from kit.bots import write
from kit.commands import find_bot
from kit.released import released_store
from zsir_arena.authoring.check import Finding
from zsir_arena.bots.build import run_step
from zsir_arena.bots.resolver import take_snapshot
from zsir_arena.bots.spec import Spec
from zsir_arena.common.errors import ArenasFault, BotError, first_error
from zsir_arena.common.failure import AtFault, Failure, FailureKind
from zsir_arena.common.identity import Entrant
from zsir_arena.launch.launched_seat import LaunchOptions
from zsir_arena.launch.seating import open_seating
from zsir_arena.store.enrolment import enrol
from zsir_arena.store.store import Store

pytestmark = pytest.mark.usefixtures("here")


def failure_of(work, *arguments):
    with pytest.raises((BotError, ExceptionGroup)) as raised:
        trio.run(work, *arguments)
    return first_error(raised.value).failure


def kinds_in(store):
    return [version.failure_kind for version in store.bots.versions()]


@pytest.mark.parametrize(
    ("script", "kind", "ending"),
    [
        ("print('bye')", FailureKind.EARLY_EXIT, "end the file with zsir.run(act)"),
        ("print('bye'); exit(3)", FailureKind.START, "status 3; its last line was: bye"),
        ("import absent", FailureKind.START, "or list its package in requirements.txt"),
    ],
)
def test_a_bot_that_does_not_start(script, kind, ending):
    async def start(bot):
        async with open_seating(None) as seating:
            await seating.launch(bot, LaunchOptions()).prepare()

    write("bot.py", script)
    failure = failure_of(start, find_bot("bot.py"))
    assert (failure.kind, failure.at_fault) == (kind, AtFault.BOT)
    assert failure.reason.endswith(ending)


@pytest.mark.parametrize("command", ["exit 1", "cargo build"])
def test_a_failed_build_and_a_missing_tool_are_of_one_kind(command, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda _: None)
    assert failure_of(run_step, "bot", command, Path()).kind is FailureKind.BUILD


def test_a_check_keeps_the_kind_of_a_failure_to_start():
    start = Failure(FailureKind.EARLY_EXIT, "did not start: it exited with status 0")
    at_hello = Finding("hello", f"it {start.trouble}", failure_to_start=start).as_error("bot")
    assert (at_hello.failure.kind, at_hello.reason) == (start.kind, start.reason)
    later = Finding("a lead", "it left", "Stay.").as_error("bot").failure
    assert later == Failure(
        FailureKind.CHECK, 'failed the check "a lead": it left', "", "Fix: Stay."
    )


@pytest.mark.parametrize(
    ("sort", "at_fault"), [(BotError, AtFault.BOT), (ArenasFault, AtFault.ARENA)]
)
def test_an_error_survives_pickling(sort, at_fault):
    error = sort("bot", "hung", "output", "advice", FailureKind.HANG)
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), copy.name, str(copy)) == (sort, "bot", str(error))
    assert copy.failure == Failure(FailureKind.HANG, "hung", "output", "advice", at_fault)


def test_every_kind_has_public_words():
    assert all(kind.public_words for kind in FailureKind)


def test_a_store_keeps_the_kind_for_as_long_as_the_failure():
    with Store(Path("s"), create=True) as store:
        bots = store.bots
        version = bots.add_version(bots.add_bot(Entrant("a")), Entrant("a"))
        assert kinds_in(store) == [None]
        for end in (
            bots.note_prepared,
            lambda version: bots.set_failure(version, "", FailureKind.HANG),
        ):
            bots.set_failure(version, "hung", FailureKind.HANG)
            assert kinds_in(store) == ["hang"]
            end(version)
            assert kinds_in(store) == [None]


def test_the_kind_does_not_depend_on_the_name_of_a_students_file():
    write("hung.docx", "text")
    specs = [Spec("a", path=Path("hung.docx"), roster_id="1"), Spec("b", roster_id="2")]
    with Store(Path("s"), create=True) as store:
        enrol(store, {spec: take_snapshot(spec, 1000, store.bots.keep_snapshot) for spec in specs})
        assert kinds_in(store) == ["unusable_files", "not_handed_in"]


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("", None),
        ("did not build: make exited with status 2", FailureKind.BUILD),
        ("was not built in 3 tries; in the last, it died", FailureKind.BUILD),
        ("needs cargo, which is not on the PATH: install Rust", FailureKind.BUILD),
        ("could not be started: ./bot: Permission denied", FailureKind.START),
        ('failed the check "a lead": it left', FailureKind.CHECK),
        ("forfeited 10 matches in a row; in the last, it left", FailureKind.FORFEITS),
        ("hung after a match: it did not say Ready", FailureKind.HANG),
        ("hungarian.docx is not a folder", FailureKind.UNUSABLE_FILES),
        ("there is no bot.zip", FailureKind.NOT_HANDED_IN),
    ],
)
def test_an_earlier_store_gets_kinds_from_its_words(words, kind):
    folder = Path(released_store("tournament", "s"))
    with closing(sqlite3.connect(folder / "arena.sqlite")) as database, database:
        database.execute("UPDATE versions SET failure = ?", [words])
    with Store(folder) as store:
        assert set(kinds_in(store)) == {kind}

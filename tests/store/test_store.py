import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from kit.deals import foreign_record
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.identity import Entrant
from zsir_arena.store import database
from zsir_arena.store.admin import BotAdmin
from zsir_arena.store.store import Store
from zsir_arena.store.wins import Finished


def test_a_later_schema_is_migrated_to_whole_or_not_at_all(here, monkeypatch):
    with Store(here, create=True) as store:
        store.matches.add([Finished((1, 2), foreign_record(), [])])
    first, step = database.MIGRATIONS, "ALTER TABLE matches ADD COLUMN mood TEXT DEFAULT 'calm';\n"

    monkeypatch.setattr(database, "MIGRATIONS", [*first, step + "DROP TABLE absent;"])
    with pytest.raises(ArenaError, match="no such table"):
        Store(here)
    monkeypatch.setattr(database, "MIGRATIONS", [*first, step])
    with Store(here) as store:
        assert store.database.rows("SELECT id, mood FROM matches") == [(1, "calm")]
    monkeypatch.setattr(database, "MIGRATIONS", first)
    with pytest.raises(ArenaError, match="written by a later zsir"):
        Store(here)


def test_another_file_is_left_alone(here):
    with closing(sqlite3.connect(here / database.STORE)) as other:
        other.execute("CREATE TABLE theirs (x)")
    with pytest.raises(ArenaError, match="another program's"):
        Store(here, create=True)
    (here / database.STORE).write_text("not a database, but long enough to have a header" * 9)
    with pytest.raises(ArenaError, match="not a database"):
        Store(here)


def test_a_renamed_bot_is_renamed_in_its_records(here):
    with Store(here, create=True) as store:
        bots = store.bots
        sides = [bots.add_version(bots.add_bot(Entrant(name)), Entrant(name, "1")) for name in "ab"]
        for version in sides:
            bots.make_current(version)
        store.matches.add(
            [Finished(sides, foreign_record(1, seats), []) for seats in ("ab", "abab")]
        )
        bots.rename(2, "Éva")
        two, four = store.matches.records()
    assert '"seats":["a","Éva"]' in two
    assert '"seats":["a","Éva","a","Éva"]' in four


def test_rolling_back_to_a_shared_hash_goes_to_its_other_parameters(here):
    with Store(here, create=True) as store:
        bot = store.bots.add_bot(Entrant("x"))
        for depth in 1, 2:
            store.bots.make_current(
                store.bots.add_version(bot, Entrant("x", "ab", f'{{"d":{depth}}}'))
            )
        BotAdmin(store).roll_back("x", "ab")
        assert store.bots.named("x").values == {"d": 1}


@pytest.mark.parametrize("killed", [False, True])
def test_a_read_only_tournament_can_be_read(zsir, spawn, here, killed):
    zsir("tournament", "greedy", "random", "--dir=live", "--matches=2", "--trusted", "--jobs=1")
    with Store(Path("live")) as store:
        if killed:  # its last change is then only in the log
            store.database.run("UPDATE bots SET name = 'renamed' WHERE name = 'random'")
            shutil.copytree("live", "t", ignore=shutil.ignore_patterns("*-shm"))
    if not killed:
        shutil.copytree("live", "t")
    read_only = "bwrap", "--dev-bind", "/", "/", "--ro-bind", here / "t", here / "t"
    command = *read_only, sys.executable, "-m", "zsir_arena"
    standings = spawn(*command, "export", "t", "--standings").finish().out
    assert standings == zsir("export", "live", "--standings").out
    assert ("renamed" in standings) == killed
    assert "2 replays" in spawn(*command, "view", "t", "--static=site").finish().out
    assert "readonly" in spawn(*command, "bot", "retire", "greedy", "--dir=t").finish(1).message

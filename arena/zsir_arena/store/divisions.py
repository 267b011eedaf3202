"""Keeps a store's divisions, each of which has its own format, bots and matches."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from zsir_arena.common.clock import Clock
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.format import Format
from zsir_arena.common.labels import name_key
from zsir_arena.common.notices import say
from zsir_arena.common.text import listed
from zsir_arena.store.database import Database

MAIN = "main"
"""This is the name of the only division of a store that names none."""


class Division(NamedTuple):
    id: int
    name: str
    is_listed: bool
    """This is false once ladder.toml no longer has it. It then stays as it ended."""
    format: Format | None
    settings: dict[str, Any]
    """A ladder last ran this division with these settings."""

    @property
    def is_open(self) -> bool:
        return self.is_listed


def choose_division(divisions: Sequence[Division], name: str = "") -> Division:
    """Give the division of this name. With no name, give the first that is open."""
    if not name.strip():
        return next((division for division in divisions if division.is_open), divisions[0])
    for division in divisions:
        if name_key(division.name) == name_key(name):
            return division
    names = ", ".join(division.name for division in divisions)
    raise ArenaError(f"there is no division {name!r:.60}. The divisions are: {names}.")


def say_other_divisions(shown: str, others: Sequence[str]) -> None:
    if others:
        say(f"This is the division {shown}. --division chooses another: {listed(others, 20)}")


class Divisions:
    def __init__(self, database: Database) -> None:
        self._db = database

    def all(self) -> list[Division]:
        """List those of ladder.toml in its order, and then the earlier ones that had entrants."""
        return self._select(
            "place IS NOT NULL OR EXISTS (SELECT * FROM bots WHERE division = d.id AND owner != '')"
        )

    def get(self, number: int) -> Division:
        return self._select("id = ?", number)[0]

    def of_version(self, number: int) -> Division | None:
        own = "id = (SELECT division FROM versions v JOIN bots b ON b.id = bot WHERE v.id = ?)"
        return next(iter(self._select(own, number)), None)

    def of_match(self, number: int) -> Division | None:
        own = "id = (SELECT division FROM matches m WHERE m.id = ?)"
        return next(iter(self._select(own, number)), None)

    def find(self, name: str = "") -> Division:
        return choose_division(self.all(), name)

    def _select(self, condition: str, *values: object) -> list[Division]:
        query = f"""
            SELECT id, name, place IS NOT NULL, format, settings FROM divisions d
            WHERE {condition} ORDER BY place NULLS LAST, id DESC
        """
        return [
            Division(id, name, bool(is_listed), _format(format), json.loads(settings))
            for id, name, is_listed, format, settings in self._db.rows(query, *values)
        ]

    def keep(self, settings: Mapping[str, Mapping[str, Any]]) -> None:
        """List these divisions, in this order and with these settings, and no others."""
        with self._db.writing():
            known = {name_key(division.name): division.id for division in self._select("1")}
            self._db.run("UPDATE divisions SET place = NULL")
            for place, (name, own) in enumerate(settings.items()):
                query = """
                    INSERT INTO divisions (id, name, place, settings) VALUES (?, ?, ?, ?)
                    ON CONFLICT (id) DO UPDATE
                    SET name = excluded.name, place = excluded.place, settings = excluded.settings
                """
                self._db.run(query, known.get(name_key(name)), name, place, json.dumps(own))

    def set_format(self, number: int, format: Format) -> None:
        self._db.run("UPDATE divisions SET format = ? WHERE id = ?", json.dumps(format), number)


def _format(stored: str | None) -> Format | None:
    if not stored:
        return None
    players, target, clock = json.loads(stored)
    return Format(players, target, Clock(*clock))

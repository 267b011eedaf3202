"""Keeps a store's divisions, each of which has its own format, bots and matches."""

import json
import math
import time
from collections.abc import Mapping, Sequence
from datetime import datetime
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
FINAL = ".final"
"""A final has its division's name with this after it, which no name in ladder.toml can have."""


class Final(NamedTuple):
    """This says how far the final of a ladder's division is."""

    played_for: str
    began: float
    ended: float | None
    published: float | None
    seconds_played: float = 0.0


class Division(NamedTuple):
    id: int
    name: str
    is_listed: bool
    """This is false for a final, and once ladder.toml no longer has it. Nothing is entered then."""
    format: Format | None
    settings: dict[str, Any]
    """A ladder last ran this division with these settings."""
    final_of: int | None
    """A final is kept as a division of its own. This is the id of the one that it ends."""
    is_public: bool
    """Only a final that has not been published is not."""

    @property
    def opens(self) -> float | None:
        return _time(self.settings, "opens")

    @property
    def closes(self) -> float | None:
        return _time(self.settings, "closes")

    @property
    def is_to_come(self) -> bool:
        return self.is_listed and time.time() < (self.opens or 0)

    @property
    def is_open(self) -> bool:
        """An account that has been given more time may enter bots even if this is false."""
        return self.is_listed and not self.is_to_come and time.time() <= (self.closes or math.inf)


def choose_division(divisions: Sequence[Division], name: str = "") -> Division:
    """Give the division of this name. With no name, give the first that is open.

    If none is, give the one that closed last, or else the first.
    """
    if not name.strip():
        closed = [d for d in divisions if d.is_listed and not d.is_open and not d.is_to_come]
        otherwise = max(closed, key=lambda division: division.closes or 0, default=divisions[0])
        return next((division for division in divisions if division.is_open), otherwise)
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
        """List those of ladder.toml in its order, and then the earlier ones that had entrants.

        A final comes after the division that it ends.
        """
        return self._select(
            "d.place IS NOT NULL OR d.final_of"
            " OR EXISTS (SELECT * FROM bots WHERE division = d.id AND owner != '')"
        )

    def public(self) -> list[Division]:
        return [division for division in self.all() if division.is_public]

    def get(self, number: int) -> Division:
        return self._select("d.id = ?", number)[0]

    def of_version(self, number: int) -> Division | None:
        own = "d.id = (SELECT division FROM versions v JOIN bots b ON b.id = bot WHERE v.id = ?)"
        return next(iter(self._select(own, number)), None)

    def of_match(self, number: int) -> Division | None:
        own = "d.id = (SELECT division FROM matches m WHERE m.id = ?)"
        return next(iter(self._select(own, number)), None)

    def final_of(self, division: Division) -> Division | None:
        return next(iter(self._select("d.final_of = ?", division.id)), None)

    def find(self, name: str = "") -> Division:
        return choose_division(self.all(), name)

    def find_public(self, name: str = "") -> Division:
        return choose_division(self.public(), name)

    def _select(self, condition: str, *values: object) -> list[Division]:
        query = f"""
            SELECT d.id, ifnull(ended.name || '{FINAL}', d.name), d.place IS NOT NULL, d.format,
                d.settings, d.final_of, d.final_of IS NULL OR published IS NOT NULL
            FROM divisions d LEFT JOIN divisions ended ON ended.id = d.final_of
                LEFT JOIN finals ON finals.division = d.id
            WHERE {condition}
            ORDER BY ifnull(ended.place, d.place) NULLS LAST, ifnull(ended.id, d.id) DESC, d.id
        """
        return [
            Division(id, name, bool(listed), _format(format), json.loads(own), of, bool(public))
            for id, name, listed, format, own, of, public in self._db.rows(query, *values)
        ]

    def keep(self, settings: Mapping[str, Mapping[str, Any]]) -> None:
        """List these divisions, in this order and with these settings, and no others."""
        with self._db.writing():
            known = {name_key(division.name): division for division in self._select("1")}
            self._db.run("UPDATE divisions SET place = NULL")
            for place, (name, own) in enumerate(settings.items()):
                before = known.get(name_key(name))
                final = self.final_of(before) if before else None
                if before and final and final.is_public and _time(own, "closes") != before.closes:
                    raise ArenaError(
                        f"the final of {name} is published, so its closes stays "
                        f'"{before.settings["closes"]}". For a new season, add a new division.'
                    )
                query = """
                    INSERT INTO divisions (id, name, place, settings) VALUES (?, ?, ?, ?)
                    ON CONFLICT (id) DO UPDATE
                    SET name = excluded.name, place = excluded.place, settings = excluded.settings
                """
                self._db.run(query, before.id if before else None, name, place, json.dumps(own))

    def keep_final_of(self, division: Division) -> Division:
        """Give a division's final, with that one's format and settings. Add it if it is new."""
        query = """
            INSERT INTO divisions (name, format, settings, final_of)
            SELECT '', format, settings, id FROM divisions WHERE id = ?
            ON CONFLICT (final_of) DO UPDATE
            SET format = excluded.format, settings = excluded.settings
            RETURNING id
        """
        return self.get(self._db.value(query, division.id))

    def state_of(self, final: Division) -> Final | None:
        query = f"SELECT {', '.join(Final._fields)} FROM finals WHERE division = ?"
        return next(map(Final._make, self._db.rows(query, final.id)), None)

    def set_state(self, final: Division, state: Final) -> None:
        self._db.run("REPLACE INTO finals VALUES (?, ?, ?, ?, ?, ?)", final.id, *state)

    def set_format(self, number: int, format: Format) -> None:
        self._db.run("UPDATE divisions SET format = ? WHERE id = ?", json.dumps(format), number)


def _format(stored: str | None) -> Format | None:
    if not stored:
        return None
    players, target, clock, *mixed = json.loads(stored)  # an earlier store does not say the last
    return Format(players, target, Clock(*clock), *mixed)


def _time(settings: Mapping[str, Any], key: str) -> float | None:
    return datetime.fromisoformat(settings[key]).timestamp() if settings.get(key) else None

"""Gives the pages and the API their data from a store. Whatever is private is left out here."""

import json
import time
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import trio

from zsir.score import Score
from zsir_arena.errors import ArenaError
from zsir_arena.identity import Entrant
from zsir_arena.records.format import Record
from zsir_arena.records.privacy import as_seen_by
from zsir_arena.records.reader import parse_record
from zsir_arena.records.writer import encode
from zsir_arena.referee.recorded_match import RecordedMatch
from zsir_arena.stats.rated_records import rated_sides
from zsir_arena.store.history import Point, history_of
from zsir_arena.store.matches import FORFEITED, LOST, WON, Stored
from zsir_arena.store.standings import Standings
from zsir_arena.store.store import Store
from zsir_arena.text import iso_time


class Live(NamedTuple):
    online: Collection[int] = ()
    """The remote versions that are connected."""
    metrics: bytes = b""


class Joining(NamedTuple):
    public_address: str
    """If the organiser gave one."""
    listen: str
    remote_bots: bool

    def address(self, page_host: str) -> str:
        host = f"[{page_host}]" if ":" in page_host else page_host
        if self.public_address or self.listen.startswith("unix:"):
            return self.public_address or self.listen
        return f"{host}:{self.listen.rpartition(':')[2]}"


PAGE = 25
FILTERS = {"": WON, "losses": LOST, "forfeits": FORFEITED}
_RESULTS = {WON: "won", LOST: "lost", FORFEITED: "forfeited"}
_NO_MATCHES = Score(0, 0)
_NEWEST = 2**62
_LONGEST_LABEL = 40


class NotFound(Exception):
    """Its text reads on from "There is no"."""


class Site:
    def __init__(
        self, store: Store, title: str, own_file: str = "", joining: Joining | None = None
    ) -> None:
        """Only with `own_file`, the visitor's own records, are notes and parameters shown."""
        self.title = title
        self.own_file = own_file
        self.joining = joining
        self.live = Live()
        self.store = store
        self.refresh()

    def refresh(self, store: Store | None = None) -> None:
        self.standings = Standings(store or self.store, telling=bool(self.own_file))

    async def keep_fresh(self) -> None:
        with Store(self.store.folder) as store:  # its own connection, which no page waits for
            while True:
                started = time.monotonic()
                with suppress(ArenaError):  # the last standings are better than none
                    if not await trio.to_thread.run_sync(self.standings.is_current, store):
                        await trio.to_thread.run_sync(self.refresh, store)
                await trio.sleep(max(1, 10 * (time.monotonic() - started)))

    def summary(self) -> dict[str, Any]:
        standings, format = self.standings, self.standings.format
        describe = partial(self._describe, standings)
        return standings.as_dict() | {
            "players": format and format.players,
            "target": format and format.target,
            "ratings": list(map(describe, standings.rated)),
            # A bot may have been excluded for its very name.
            "unrated": [describe(entrant) for entrant in standings.unrated if not entrant.excluded],
        }

    def head_to_head(
        self, rows: slice = slice(None), columns: slice = slice(None)
    ) -> dict[str, Any]:
        standings = self.standings
        down, across = list(standings.rated)[rows], list(standings.rated)[columns]
        return {
            "rows": [_named(standings, entrant) for entrant in down],
            "columns": [_named(standings, entrant) for entrant in across],
            "scores": [
                [scores.get(other, _NO_MATCHES) for other in across]
                for scores in map(standings.results.scores, down)
            ],
        }

    def history(self, number: int) -> list[Point]:
        standings = self._standings_with(number)
        return history_of(self.store, number, standings.rated.get(standings.entrants[number]))

    def bot(self, number: int) -> dict[str, Any]:
        standings, history = self._standings_with(number), self.history(number)
        entrant, times = standings.entrants[number], self.store.matches.think_times(number)
        met = standings.results.scores(entrant)
        scores = {other: met[other] for other in standings.rated if other in met}
        return self._describe(standings, entrant) | {
            "versions": [
                self._describe(standings, version) | {"entered": iso_time(version.entered)}
                for version in reversed(standings.families[entrant.bot])
            ],
            "opponents": [
                _named(standings, other) | {"wins": score.wins, "losses": score.losses}
                for other, score in scores.items()
            ],
            "history": [
                {"time": iso_time(at), "matches": matches, "rating": rating, "margin": margin}
                for at, matches, rating, margin in history
            ],
            "think_seconds": {f"p{p}": times.percentile(p) for p in (50, 90, 99)},
            "batched": times.batched,
        }

    def matches(
        self, number: int, before: int | None = None, opponent: int | None = None, only: str = ""
    ) -> dict[str, Any]:
        standings = self._standings_with(number)
        if only not in FILTERS:
            raise NotFound("such filter")
        newest = min(before or _NEWEST, standings.stored + 1)  # whose opponents the standings knows
        found = self.store.matches.matches_of(number, newest, PAGE + 1, opponent, FILTERS[only])
        rows = []
        for listed in found[:PAGE]:
            record = json.loads(listed.record)
            side = record["winner"] if listed.result == WON else 1 - record["winner"]
            key = "card_points" if record["target"] == 1 else "game_points"
            points = [sum(deal[key][s] for deal in record["deals"]) for s in (side, 1 - side)]
            rows.append(
                {
                    "id": listed.id,
                    "label": self.label(listed.id, record),
                    "opponent": _named(standings, standings.entrants[listed.opponent]),
                    "result": _RESULTS[listed.result],
                    "rated": bool(rated_sides(record)),
                    "ending": record["ending"],
                    "points": points,
                    "time": record.get("time", ""),
                }
            )
        return {"matches": rows, "next": rows[-1]["id"] if found[PAGE:] else None}

    def match(self, number: int) -> Stored:
        if not (stored := self.store.matches.match(number)):
            raise NotFound(f"match {number}")
        return stored

    def recorded(self, stored: Stored) -> RecordedMatch:
        """Of one's own file."""
        return RecordedMatch(parse_record(stored.line), Path(self.own_file), stored.number)

    def name(self, number: int) -> str:
        standings = self._standings_with(number)
        return standings.labels[standings.entrants[number]]

    def record(self, number: int) -> str:
        """As a line of JSON."""
        return encode(self.shown(self.match(number))) + "\n"

    def label(self, number: int, record: Record) -> str:
        """What to call a match. In the visitor's own file, that is what `--match` takes."""
        return record["id"][:_LONGEST_LABEL] if self.own_file else str(number)

    def shown(self, stored: Stored) -> Record:
        record = parse_record(stored.line)  # which drops any key that is not known to be harmless
        if self.own_file:
            return record
        public, standings = as_seen_by(record, None), self.standings
        for side, entrant in enumerate(map(standings.entrants.get, stored.sides)):
            # Only its label tells it from a twin, once its parameters are left out.
            if entrant and standings.twins(entrant) and len(set(record["seats"][side::2])) == 1:
                public["owners"] = public.get("owners", public["seats"])[:2]
                public["owners"][side] = label = standings.labels[entrant]
                public["seats"][side::2] = [label] * (record["players"] // 2)
        return public

    def _describe(self, standings: Standings, entrant: Entrant) -> dict[str, Any]:
        online = entrant.id in self.live.online
        return {"id": entrant.id, "online": online} | standings.describe(entrant)

    def _standings_with(self, number: int) -> Standings:
        if number not in (standings := self.standings).entrants:
            raise NotFound(f"bot {number}")
        return standings


def _named(standings: Standings, entrant: Entrant) -> dict[str, Any]:
    return {"id": entrant.id, "name": standings.labels[entrant]}

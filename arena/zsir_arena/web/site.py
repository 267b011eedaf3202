"""What the pages and the API show of a store. Whatever is private is left out here."""

import json
import time
from contextlib import suppress
from typing import Any

import trio

from zsir_arena.errors import ArenaError
from zsir_arena.ladder.history import history_of
from zsir_arena.ladder.ledger import FORFEITED, LOST, WON, Stored
from zsir_arena.ladder.office import moment
from zsir_arena.ladder.rated_records import sides
from zsir_arena.ladder.standings import Row, Standings
from zsir_arena.ladder.store import Store
from zsir_arena.records.format import Record
from zsir_arena.records.privacy import as_seen_by
from zsir_arena.records.reader import parse_record
from zsir_arena.web.live import Joining, Live

PAGE = 25
FILTERS = {"": WON, "losses": LOST, "forfeits": FORFEITED}
_RESULTS = {WON: "won", LOST: "lost", FORFEITED: "forfeited"}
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
        self.board = Standings(store or self.store, telling=bool(self.own_file))

    async def keep_fresh(self) -> None:
        with Store(self.store.folder) as store:  # its own connection, which no page waits for
            while True:
                started = time.monotonic()
                with suppress(ArenaError):  # the last standings are better than none
                    if not await trio.to_thread.run_sync(self.board.is_current, store):
                        await trio.to_thread.run_sync(self.refresh, store)
                await trio.sleep(max(1, 10 * (time.monotonic() - started)))

    def describe(self, row: Row) -> dict[str, Any]:
        number = row.entered.id
        return {"id": number, "online": number in self.live.online} | row.as_dict()

    def standings(self) -> dict[str, Any]:
        board, format = self.board, self.board.format
        return {
            "matches": board.matches,
            "uncounted": board.stored - board.matches,
            "players": format and format.players,
            "target": format and format.target,
            "ratings": list(map(self.describe, board.rated)),
            # A bot may have been excluded for its very name.
            "unrated": [self.describe(row) for row in board.unrated if not row.entered.excluded],
        }

    def head_to_head(
        self, rows: slice = slice(None), columns: slice = slice(None)
    ) -> dict[str, Any]:
        board = self.board
        down, across = board.rated[rows], board.rated[columns]
        return {
            "rows": list(map(_named, down)),
            "columns": list(map(_named, across)),
            "scores": [[board.between(one, other) for other in across] for one in down],
        }

    def bot(self, number: int) -> dict[str, Any]:
        board = self._board_with(number)
        row, times = board.rows[number], self.store.ledger.think_times(number)
        history = history_of(self.store, number, row.standing)
        scores = [(other, board.between(row, other)) for other in board.rated]
        return self.describe(row) | {
            "versions": [
                self.describe(version) | {"entered": moment(version.entered.entered)}
                for version in reversed(board.families[row.entered.bot])
            ],
            "opponents": [
                _named(other) | {"wins": score.wins, "losses": score.losses}
                for other, score in scores
                if score.matches
            ],
            "history": [
                {"time": moment(at), "matches": matches, "rating": rating, "margin": margin}
                for at, matches, rating, margin in history
            ],
            "think_seconds": {f"p{p}": times.percentile(p) for p in (50, 90, 99)},
        }

    def matches(
        self, number: int, before: int | None = None, opponent: int | None = None, only: str = ""
    ) -> dict[str, Any]:
        board = self._board_with(number)
        if only not in FILTERS:
            raise NotFound("such filter")
        newest = min(before or _NEWEST, board.stored + 1)  # whose opponents the board knows
        found = self.store.ledger.matches_of(number, newest, PAGE + 1, opponent, FILTERS[only])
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
                    "opponent": _named(board.rows[listed.opponent]),
                    "result": _RESULTS[listed.result],
                    "rated": bool(sides(record)),
                    "ending": record["ending"],
                    "points": points,
                    "time": record.get("time", ""),
                }
            )
        return {"matches": rows, "next": rows[-1]["id"] if found[PAGE:] else None}

    def match(self, number: int) -> Stored:
        if not (stored := self.store.ledger.match(number)):
            raise NotFound(f"match {number}")
        return stored

    def record(self, number: int) -> Record:
        return self.shown(self.match(number))

    def label(self, number: int, record: Record) -> str:
        """What to call a match. In the visitor's own file, that is what `--match` takes."""
        return record["id"][:_LONGEST_LABEL] if self.own_file else str(number)

    def shown(self, stored: Stored) -> Record:
        record = parse_record(stored.line)  # which drops any key that is not known to be harmless
        if self.own_file:
            return record
        public, rows = as_seen_by(record, None), self.board.rows
        for side, row in enumerate(map(rows.get, stored.sides)):
            seats = range(side, record["players"], 2)
            # Only its label tells it from a twin, once its parameters are left out.
            if row and row.has_twin and len({record["seats"][seat] for seat in seats}) == 1:
                public["seats"][side::2] = [row.label for _ in seats]
        return public

    def _board_with(self, number: int) -> Standings:
        board = self.board
        if number not in board.rows:
            raise NotFound(f"bot {number}")
        return board


def _named(row: Row) -> dict[str, Any]:
    return {"id": row.entered.id, "name": row.label}

"""What the pages and the API show of a store. Whatever is private is left out here."""

import json
import time
from contextlib import suppress
from typing import Any

import trio

from zsir_arena.errors import ArenaError
from zsir_arena.ladder.ledger import FORFEITED, LOST, WON
from zsir_arena.ladder.office import moment
from zsir_arena.ladder.store import Store
from zsir_arena.records.format import Record
from zsir_arena.records.privacy import as_seen_by
from zsir_arena.records.reader import parse_record
from zsir_arena.web.board import Board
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
        self.board = Board(store or self.store, private=bool(self.own_file))

    async def keep_fresh(self) -> None:
        with Store(self.store.folder) as store:  # its own connection, which no page waits for
            while True:
                started = time.monotonic()
                with suppress(ArenaError):  # the last standings are better than none
                    if not await trio.to_thread.run_sync(self.board.is_current, store):
                        await trio.to_thread.run_sync(self.refresh, store)
                await trio.sleep(max(1, 10 * (time.monotonic() - started)))

    def describe(self, board: Board, number: int) -> dict[str, Any]:
        entered = board.versions[number]
        described = {
            "id": number,
            "name": board.labels[number],
            "version": entered.hash,
            "kind": entered.kind,
            "status": entered.status,
            "online": number in self.live.online,
        }
        standing = board.standings.get(number)
        return described | (standing.as_dict() if standing else {})

    def standings(self) -> dict[str, Any]:
        board, format = self.board, self.board.format
        return {
            "matches": board.matches,
            "players": format and format.players,
            "target": format and format.target,
            "ratings": [self.describe(board, number) for number in board.standings],
            "unrated": [self.describe(board, entered.id) for entered in board.waiting],
        }

    def head_to_head(
        self, rows: slice = slice(None), columns: slice = slice(None)
    ) -> dict[str, Any]:
        board = self.board
        ids = list(board.standings)
        return {
            "rows": [{"id": number, "name": board.labels[number]} for number in ids[rows]],
            "columns": [{"id": number, "name": board.labels[number]} for number in ids[columns]],
            "scores": [[board.between(one, other) for other in ids[columns]] for one in ids[rows]],
        }

    def bot(self, number: int) -> dict[str, Any]:
        board = self._board_with(number)
        family, times = (
            board.families[board.versions[number].bot],
            self.store.ledger.think_times(number),
        )
        history = self.store.ledger.rating_history(number)
        scores = {other: board.between(number, other) for other in board.standings}
        return self.describe(board, number) | {
            "versions": [
                self.describe(board, entered.id) | {"entered": moment(entered.entered)}
                for entered in reversed(family)
            ],
            "opponents": [
                {"id": other, "name": board.labels[other], "wins": s.wins, "losses": s.losses}
                for other, s in scores.items()
                if s.matches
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
        newest = min(before or _NEWEST, board.matches + 1)  # whose opponents the board knows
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
                    "opponent": {"id": listed.opponent, "name": board.labels[listed.opponent]},
                    "result": _RESULTS[listed.result],
                    "ending": record["ending"],
                    "points": points,
                    "time": record.get("time", ""),
                }
            )
        return {"matches": rows, "next": rows[-1]["id"] if found[PAGE:] else None}

    def record(self, number: int) -> tuple[Record, list[int]]:
        """With its sides' versions."""
        if not (found := self.store.ledger.match(number)):
            raise NotFound(f"match {number}")
        return self.shown(found[0]), found[1]

    def label(self, number: int, record: Record) -> str:
        """What to call a match. In the visitor's own file, that is what `--match` takes."""
        return record["id"][:_LONGEST_LABEL] if self.own_file else str(number)

    def shown(self, line: str) -> Record:
        record = parse_record(line)  # which also drops any key that is not known to be harmless
        return record if self.own_file else as_seen_by(record, None)

    def _board_with(self, number: int) -> Board:
        board = self.board
        if number not in board.versions:
            raise NotFound(f"bot {number}")
        return board

"""Gives the pages and the API their data from a store. Whatever is private is left out here."""

import json
import re
import threading
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

import trio

from zsir.score import Score
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.identity import Entrant
from zsir_arena.common.text import iso_time
from zsir_arena.ladder.for_pages import Joining, Live
from zsir_arena.ladder.season import season_of
from zsir_arena.records.format import Record
from zsir_arena.records.privacy import as_seen_by
from zsir_arena.records.rated_records import mixed_seats, rated_sides, seat_that_forfeited
from zsir_arena.records.reader import RecordsFile, parse_record
from zsir_arena.records.recorded_match import RecordedMatch
from zsir_arena.records.writer import encode
from zsir_arena.scheduling.saved_spec import SavedSpec
from zsir_arena.store.as_partner import PartnerReports
from zsir_arena.store.history import Point, history_of
from zsir_arena.store.matches import FORFEITED, LOST, WON, Stored
from zsir_arena.store.standings import PROVISIONAL_MATCHES, Standings
from zsir_arena.store.store import Store
from zsir_arena.web.addresses import IN_A_PATH, NotFound, lasting_key
from zsir_arena.web.api import (
    BotDetails,
    BotSummary,
    HeadToHead,
    ListedMatch,
    MatchList,
    Named,
    Summary,
)


class OwnRecords(NamedTuple):
    files: list[Path]
    """The file that holds each match."""
    bots: list[SavedSpec]
    """The bots that played, if no run.json names them."""
    partners: Mapping[int, list[str]]
    """The two names in each version that is a side of two different bots."""
    left_out: Mapping[str, Path]
    """The file of each match that is of another format, by its lasting key."""


PAGE = 25
FILTERS = {"": WON, "losses": LOST, "forfeits": FORFEITED}
_RESULTS = {WON: "won", LOST: "lost", FORFEITED: "forfeited"}
_NO_MATCHES = Score(0, 0)
_NEWEST = 2**62
LONGEST_LABEL = 40
_MOST_NAMESAKES = 100


class Site:
    def __init__(
        self,
        store: Store,
        title: str,
        own: OwnRecords | None = None,
        joining: Joining | None = None,
    ) -> None:
        """Only the visitor's `own` records show what is private."""
        self.title = title
        self.own = own
        self.joining = joining
        self.live = Live()
        self.notices: list[str] = []
        self.store = store
        self.of_files = store.kind == "records"
        self._is_ladder = store.kind == "ladder"
        self.divisions = [store.division]
        """These are the divisions whose pages are served together."""
        self.season = season_of(store) if self._is_ladder else None
        self._numbers: dict[str, int] = {}  # by lasting key, as far as `_keyed`
        self._keyed, self._keying = 0, threading.Lock()
        self._partner_reports = PartnerReports(store)
        self.refresh()

    def refresh(self, store: Store | None = None) -> None:
        self.standings = Standings(store or self.store, telling=bool(self.own))

    async def keep_fresh(self, read_on: Callable[[], "Site"] | None) -> "Site":
        """Keep the standings current, until `read_on` gives another site. Return that one."""
        with Store(self.store.folder) as own:  # its own connection, which no page waits for
            store = own.of(self.store.division)
            while True:
                started = time.monotonic()
                if read_on:
                    current = await trio.to_thread.run_sync(read_on)
                    if current is not self:
                        return current
                with suppress(ArenaError):  # the last standings are better than none
                    if not await trio.to_thread.run_sync(self.standings.is_current, store):
                        await trio.to_thread.run_sync(self.refresh, store)
                await trio.sleep(min(30, max(1, 10 * (time.monotonic() - started))))

    @property
    def is_mixed(self) -> bool:
        format = self.standings.format
        return bool(format and format.mixed)

    def summary(self) -> Summary:
        standings = self.standings
        format = standings.format
        describe = partial(self._describe, standings)
        summary: Summary = {
            "matches": standings.matches,
            "uncounted": standings.stored - standings.matches,
            "ratings": list(map(describe, standings.rated)),
            # A bot may have been excluded for its very name.
            "unrated": [describe(entrant) for entrant in standings.unrated if not entrant.excluded],
            "players": format.players if format else None,
            "target": format.target if format else None,
            "mixed": self.is_mixed,
            "division": self.store.division.name,
            "season": self.season._asdict() if self.season else None,
            "divisions": [division.name for division in self.divisions],
        }
        if final := standings.describe_final():
            summary["final"] = final
        return summary

    def head_to_head(self, rows: slice = slice(None), columns: slice = slice(None)) -> HeadToHead:
        standings = self.standings
        down, across = list(standings.rated)[rows], list(standings.rated)[columns]
        places = {entrant: place for place, entrant in enumerate(across)}

        def row(entrant: Entrant) -> list[Score]:
            scores = [_NO_MATCHES] * len(across)
            for other, score in standings.results.scores(entrant).items():
                if other in places:
                    scores[places[other]] = score
            return scores

        return {
            "rows": [_named(standings, entrant) for entrant in down],
            "columns": [_named(standings, entrant) for entrant in across],
            "scores": map(row, down),
        }

    def history(self, number: int) -> list[Point]:
        standings = self._standings_with(number)
        return history_of(self.store, number, standings.rated.get(standings.entrants[number]))

    def bot(self, number: int) -> BotDetails:
        standings, history = self._standings_with(number), self.history(number)
        entrant, times = standings.entrants[number], self.store.matches.think_times(number)
        met = standings.results.scores(entrant)
        scores = {other: met[other] for other in standings.rated if other in met}
        return {
            **self._describe(standings, entrant),
            "versions": [
                {
                    **self._describe(standings, version),
                    "entered": iso_time(version.entered),
                    "place": _place(standings, version),
                }
                for version in reversed(standings.families[entrant.bot])
            ],
            "opponents": [
                {**_named(standings, other), "wins": score.wins, "losses": score.losses}
                for other, score in scores.items()
            ],
            "history": [
                {"time": iso_time(at), "matches": matches, "rating": rating, "margin": margin}
                for at, matches, rating, margin in history
            ],
            "think_seconds": {f"p{p}": times.percentile(p) for p in (50, 90, 99)},
            "batched": times.batched,
            "as_partner": self._partner_reports.of(entrant, standings),
        }

    def matches(
        self, number: int, before: int | None = None, opponent: int | None = None, only: str = ""
    ) -> MatchList:
        standings = self._standings_with(number)
        if only not in FILTERS:
            raise NotFound("such filter")
        newest = min(before or _NEWEST, standings.last + 1)  # whose opponents the standings knows
        found = self.store.matches.matches_of(number, newest, PAGE + 1, opponent, FILTERS[only])
        rows: list[ListedMatch] = []
        for listed in found[:PAGE]:
            record = json.loads(listed.record)
            side = record["winner"] if listed.result == WON else 1 - record["winner"]
            key = "card_points" if record["target"] == 1 else "game_points"
            points = [sum(deal[key][s] for deal in record["deals"]) for s in (side, 1 - side)]
            rows.append(
                {
                    "id": listed.id,
                    "label": record["id"][:LONGEST_LABEL],
                    "page": self.page_of(listed.id, record),
                    "opponent": _named(standings, standings.entrants[listed.opponent]),
                    "result": _RESULTS[listed.result],
                    "rated": self.is_rated(record),
                    "ending": record["ending"],
                    "points": points,
                    "time": record.get("time", ""),
                }
            )
            if listed.partner and listed.other_opponent:
                row, entrants = rows[-1], standings.entrants
                row["partner"] = _named(standings, entrants[listed.partner])
                row["other_opponent"] = _named(standings, entrants[listed.other_opponent])
                if (seat := seat_that_forfeited(record)) is not None:
                    version = self.match(listed.id).lineup[seat]
                    row["forfeited_by"] = _named(standings, entrants[version])
        return {"matches": rows, "next": rows[-1]["id"] if len(found) > PAGE else None}

    def is_rated(self, record: Record) -> bool:
        return bool(mixed_seats(record) if self.is_mixed else rated_sides(record))

    def match(self, number: int) -> Stored:
        if not (stored := self.store.matches.match(number)):
            raise NotFound(f"match {number}")
        return stored

    def recorded(self, stored: Stored) -> RecordedMatch:
        file = self.own.files[stored.number - 1] if self.own else self.store.database.path
        return RecordedMatch(parse_record(stored.line), file, stored.number)

    def name(self, number: int) -> str:
        standings = self._standings_with(number)
        return standings.labels[standings.entrants[number]]

    def partners(self, number: int) -> list[str]:
        """Give its two names if this version is a side of two different bots, and else none."""
        return self.own.partners.get(number, []) if self.own else []

    def left_out(self, key: str) -> RecordedMatch | None:
        """Find one's own match of another format, so that a link to it works all the same."""
        if self.own and (file := self.own.left_out.get(key)):
            with suppress(ArenaError):  # the file has just changed
                for line, record in RecordsFile(file).read_on(growing=True):
                    if lasting_key(record) == key:
                        return RecordedMatch(record, file, line)
        return None

    def record(self, number: int) -> str:
        """Give a match's record as a line of JSON."""
        return encode(self.shown(self.match(number))) + "\n"

    def page_of(self, number: int, record: Record) -> str:
        """In a contest, a replay is at the id that `--match` takes, unless others share it."""
        if self.of_files:
            return f"matches/{lasting_key(record)}/"
        id, run = record["id"], record.get("run", "")[:8]
        runs = [(other or "")[:8] for _, other in self.store.matches.with_id(id)]
        if IN_A_PATH.fullmatch(id) and len(runs) == 1:
            return f"matches/{id}/"
        if IN_A_PATH.fullmatch(id) and IN_A_PATH.fullmatch(run) and runs.count(run) == 1:
            return f"matches/{id}~{run}/"
        return f"matches/~{number}/"

    def find(self, key: str) -> list[Stored]:
        """Give the matches that an id, or a replay's address, may mean."""
        id, tilde, run = key.rpartition("~")
        if tilde and self.of_files and (number := self._number_of(key)):
            return [self.match(number)]
        numbers = [number for number, _ in self.store.matches.with_id(key)]
        if re.fullmatch(r"~[0-9]{1,15}", key):
            numbers = [int(run)]
        elif tilde and not numbers:
            numbers = [n for n, its in self.store.matches.with_id(id) if (its or "")[:8] == run]
        if not numbers:
            raise NotFound(f"match {key:.{LONGEST_LABEL}}")
        return list(map(self.match, numbers[:_MOST_NAMESAKES]))

    def _number_of(self, key: str) -> int | None:
        """Find a match by its lasting key. Only one whose key holds no id needs all to be read."""
        id = key.rpartition("~")[0]
        if id:
            for number, _ in self.store.matches.with_id(id):
                if lasting_key(json.loads(self.match(number).line)) == key:
                    return number
            return None
        with self._keying:
            while stored := self.store.matches.match(self._keyed + 1):
                self._keyed += 1
                self._numbers.setdefault(lasting_key(json.loads(stored.line)), stored.number)
        return self._numbers.get(key)

    def shown(self, stored: Stored, own_seats: Collection[int] = ()) -> Record:
        """Give a record as the public sees it, or as the owner of some seats does."""
        record = parse_record(stored.line)  # which drops any key that is not known to be harmless
        if self.own:
            return record
        public, standings = as_seen_by(record, own_seats), self.standings
        bots = len(stored.lineup)
        for at, entrant in enumerate(map(standings.entrants.get, stored.lineup)):
            # Only its label tells it from a twin, once its parameters are left out.
            if entrant and standings.twins(entrant) and len(set(record["seats"][at::bots])) == 1:
                public["owners"] = public.get("owners", public["seats"][:bots]).copy()
                public["owners"][at] = label = standings.labels[entrant]
                public["seats"][at::bots] = [label] * (record["players"] // bots)
        return public

    def _describe(self, standings: Standings, entrant: Entrant) -> BotSummary:
        online = entrant.id in self.live.online
        described = cast(
            BotSummary, {"id": entrant.id, "online": online, **standings.describe(entrant)}
        )
        if entrant.failure_kind:
            described["failure"] = entrant.failure_kind.public_words
        if self._is_ladder and "matches" in described:
            described["provisional"] = described["matches"] < PROVISIONAL_MATCHES
        if self.own:
            described["params"] = entrant.values
        return described

    def _standings_with(self, number: int) -> Standings:
        standings = self.standings  # another thread may replace them
        if number not in standings.entrants:
            raise NotFound(f"bot {number}")
        return standings


def _place(standings: Standings, version: Entrant) -> int | None:
    """Number the versions that differ only in their parameters, in the order of entry."""
    twins = standings.twins(version)
    if not twins or not version.hash:
        return None
    return 1 + sum(twin.id < version.id for twin in twins)


def _named(standings: Standings, entrant: Entrant) -> Named:
    return {"id": entrant.id, "name": standings.labels[entrant]}

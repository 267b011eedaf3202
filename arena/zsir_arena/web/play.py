"""`zsir play`: starts the bots and the pages for a person's table."""

import os
import secrets
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import trio

from zsir_arena.bots.load import Loader
from zsir_arena.bots.spec import Spec, read_spec
from zsir_arena.common.errors import ArenaError, SourceChanged, UsageError
from zsir_arena.common.format import Format
from zsir_arena.common.interrupts import run_to_end
from zsir_arena.common.notices import say
from zsir_arena.common.system import join_command
from zsir_arena.common.text import count
from zsir_arena.launch.launched_seat import LaunchedSeat
from zsir_arena.launch.program import Program
from zsir_arena.launch.seating import BotSeat, Seating, open_seating
from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.referee.seat import Seat
from zsir_arena.review.judge import JUDGE, open_judge
from zsir_arena.scheduling.debug_command import debug_command
from zsir_arena.scheduling.run_folder import RunFiles
from zsir_arena.scheduling.saved_spec import SavedSpec
from zsir_arena.store.importing import Importer
from zsir_arena.store.store import Store
from zsir_arena.transport.address import listening, parse_address, url_of
from zsir_arena.web.app import make_app
from zsir_arena.web.pages import Pages
from zsir_arena.web.reviews import Reviews, judges
from zsir_arena.web.server import serve_pages
from zsir_arena.web.site import OwnRecords, Site
from zsir_arena.web.slow_answers import SlowAnswers
from zsir_arena.web.table import Hint, MatchOver, PersonsTable
from zsir_arena.web.table_routes import table_routes
from zsir_arena.web.table_seats import PERSON


def play_in_browser(
    bot: str,
    partner: str | None,
    players: int | None,
    target: int,
    web: str | None,
    announce: Callable[[str], None],
) -> None:
    """Serve a person's table until the command is stopped. `announce` is given the link."""
    if players is None:
        players = 4 if partner else 2
    format = Format.read(players, target)
    if partner and format.players == 2:
        raise UsageError("a --partner needs --players 4.")
    address, rival = parse_address(web), read_spec(bot)
    mate = read_spec(partner) if partner else rival._replace(name="partner")
    specs = [rival] if format.players == 2 else [rival, mate, rival]
    secret = "" if address.local else secrets.token_hex(16)

    def keep(result: Result) -> MatchOver:
        try:
            seated.refuse_an_edit()
        except SourceChanged as error:
            return MatchOver(trouble=str(error))
        files.writer.write(result.record)
        if not result.record["fault"]:
            seated.note_played()
        if result.detail:
            say(result.detail)
        importer.add(result.record, result.movers, files.records)
        importer.flush()
        site.refresh()
        match = site.recorded(site.match(store.matches.last()))
        kept = MatchOver(replay=site.page_of(match.line, match.record))
        if fault := match.fault:
            debug = debug_command(match, fault["seat"], False, bots=own.bots)
            kept["debug"] = f"{debug} --move {len(result.movers) + 1}"
            kept["log"] = os.path.abspath(result.log) if result.log else ""
        return kept

    async def work() -> None:
        async with (
            open_seating(files.logs) as seating,
            open_judge(JUDGE, judges()) as judge,
            trio.open_nursery() as nursery,
        ):
            await seated.take_seats(seating)
            reviews, hints = Reviews(site, judge, nursery), SlowAnswers[Hint](nursery)
            table = PersonsTable(seated.for_a_match, MatchSettings.of(format), keep, judge, hints)
            nursery.start_soon(table.run)
            announce(f"{url_of(server)}{secret}/" if secret else url_of(server))
            routes = table_routes(table, Pages(site, playing=True))
            await serve_pages(make_app(site, routes, address.local, secret, reviews), server)

    with (
        listening(address) as server,
        closing(_SeatedBots(specs)) as seated,
        closing(RunFiles([PERSON.lower(), run_to_end(seated.load) or "remote"], None)) as files,
        tempfile.TemporaryDirectory() as scratch,
        Store(Path(scratch), create=True) as store,
    ):
        importer = Importer(store)
        own = OwnRecords(importer.files, seated.saved, importer.partners, {})
        site = Site(store, "Zsírozás", own)
        try:
            run_to_end(work)
        except (KeyboardInterrupt, SystemExit):
            view = join_command("zsir", "view", files.records)
            kept = f"{files.records} has {count(len(own.files), 'match')}. To see: {view}"
            say(kept if own.files else "No match was finished, so none is saved.")
            raise


class _SeatedBots:
    """The bots at a person's table, which their author may change between matches."""

    def __init__(self, specs: list[Spec]) -> None:
        self.saved: list[SavedSpec] = []
        """Every version that has had a seat, the latest first."""
        self._specs = specs
        self._loader = Loader()
        self._bots: list[Program] = []
        self._seats: list[BotSeat] = []

    async def load(self) -> str:
        """Load the bots, and give the name of the person's opponent."""
        self._bots = await self._loader.load(self._specs)
        seated = map(SavedSpec.of, self._loader.specs, (bot.entrant for bot in self._bots))
        self.saved[:] = dict.fromkeys([*seated, *self.saved])
        return self._bots[0].entrant.name

    async def take_seats(self, seating: Seating) -> None:
        self._seating = seating
        self._seats = seating.seat(self._bots, first_seat=1)
        await self._prepare()

    async def for_a_match(self) -> Sequence[Seat]:
        """Give the prepared seats. If a bot has changed, all are built and started again."""
        if not self._bots or await trio.to_thread.run_sync(self._has_changed):
            launched = [at for at, seat in enumerate(self._seats) if isinstance(seat, LaunchedSeat)]
            for at in launched:
                await self._seats[at].close()
            self._loader.close()
            self._loader, self._bots = Loader(), []
            await self.load()
            for at in launched:
                (self._seats[at],) = self._seating.seat([self._bots[at]], first_seat=at + 1)
        await self._prepare()
        return self._seats

    def _has_changed(self) -> bool:
        try:
            return self._loader.has_changed()
        except (ArenaError, OSError):  # such as a file that has gone, which loading will explain
            return True

    async def _prepare(self) -> None:
        for seat in self._seats:
            await seat.prepare()

    def refuse_an_edit(self) -> None:
        for bot in self._bots:
            bot.refuse_an_edit()

    def note_played(self) -> None:
        self._loader.note_played()

    def close(self) -> None:
        self._loader.close()

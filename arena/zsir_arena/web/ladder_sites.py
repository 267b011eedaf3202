"""Holds what a ladder's pages are drawn from: a site for each division, and the store."""

import threading
from collections import Counter

from zsir_arena.common.errors import ArenaError
from zsir_arena.ladder.config import config_of
from zsir_arena.ladder.for_pages import ForPages, Joining, Live
from zsir_arena.ladder.season import season_of
from zsir_arena.ladder.toolchains import find_toolchains
from zsir_arena.store.divisions import Division, choose_division
from zsir_arena.store.store import Store
from zsir_arena.web.addresses import NotFound
from zsir_arena.web.site import Site


class LadderSites:
    def __init__(self, ladder: ForPages) -> None:
        self.config = ladder.config
        self.reader = Store(ladder.folder)
        self.writer = Store(ladder.folder)
        """Changes have a connection of their own, so that no page waits for an upload."""
        self.divisions: list[Division] = []
        self.sites: dict[int, Site] = {}
        self._listen = ladder.listen
        self.uploads_arriving = Counter[str]()
        self._toolchains: dict[str, str] = {}
        self._first_to_ask = threading.Lock()
        self._cache = ladder.cache
        self.refresh()

    def refresh(self) -> None:
        """Take in each division's place in its calendar, and any final that has been published."""
        config, divisions, sites = self.config, self.reader.divisions.public(), {}
        for division in divisions:
            store = self.reader.of(division)
            remote_bots = config_of(division).admits_remote_bots
            joining = Joining(config.public_address, self._listen, remote_bots)
            site = self.sites.get(division.id) or Site(store, config.title, joining=joining)
            site.divisions, site.season = divisions, season_of(store)
            sites[division.id] = site
        self.sites, self.divisions = sites, divisions

    def division(self, name: str = "") -> Division:
        try:
            return choose_division(self.divisions, name)
        except ArenaError:
            raise NotFound(f"division {name:.60}") from None

    def take(self, live: Live) -> None:
        for site in self.sites.values():
            site.live = live

    def toolchains(self) -> dict[str, str]:
        """The first call begins to look for them. There are none until that is done."""
        if self._first_to_ask.acquire(blocking=False):
            threading.Thread(target=self._find_toolchains, daemon=True).start()
        return self._toolchains

    def _find_toolchains(self) -> None:
        self._toolchains = find_toolchains(self._cache)

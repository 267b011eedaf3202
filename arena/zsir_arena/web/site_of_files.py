"""Makes the site for files of records, and makes it anew when one of them is replaced."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from zsir_arena.common.notices import say
from zsir_arena.store.importing import Importer
from zsir_arena.store.store import Store
from zsir_arena.web.followed_files import FollowedFiles
from zsir_arena.web.site import OwnRecords, Site


class SiteOfFiles:
    def __init__(
        self,
        sources: Sequence[Path],
        title: str,
        players: int | None,
        target: int | None,
        run: str | None,
        own: bool,
    ) -> None:
        self._sources = sources
        self._title = title
        self._choice = players, target, run
        self._own = own
        self._held, self._held_before = ExitStack(), ExitStack()
        self._replacement: list[str] = []

    async def load(self) -> Site:
        self._begin()
        await self._followed.load()
        self._site.refresh()
        self._post_notices()
        return self._site

    def read_on(self) -> Site:
        """Give the site as the files now are. Call it in a thread of trio's."""
        replaced = self._followed.replaced_file()
        if replaced:
            which = replaced if self._own else "A file of records"
            self._replacement = [f"{which} was replaced or removed, so all was read again."]
            say(*self._replacement)
            self._begin()
        self._followed.read_on()
        if replaced:
            self._site.refresh()
        self._post_notices()
        return self._site

    def close(self) -> None:
        self._held_before.close()
        self._held.close()

    def _begin(self) -> None:
        """Start with an empty store. The last one stays open for the requests that still use it."""
        self._held_before.close()
        self._held_before, self._held = self._held, ExitStack()
        scratch = self._held.enter_context(tempfile.TemporaryDirectory())
        store = self._held.enter_context(Store(Path(scratch), create=True))
        importer = Importer(store)
        self._followed = FollowedFiles(self._sources, importer, *self._choice)
        own = OwnRecords(importer.files, [], importer.partners, self._followed.left_out)
        self._site = Site(store, self._title, own if self._own else None)

    def _post_notices(self) -> None:
        troubles = self._followed.troubles
        if troubles and not self._own:  # which hold paths
            troubles = ["A file of records has a fault, and is no longer followed."]
        self._site.notices = [*self._replacement, *troubles, *self._followed.notes_on_formats()]

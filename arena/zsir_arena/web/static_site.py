"""`zsir view --static`: writes the public pages as files, for any host or for none."""

import json
import re
import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote

import trio

from zsir_arena.bots.cache import BuildCache
from zsir_arena.bots.version_store import VersionStore
from zsir_arena.common.errors import trying_to
from zsir_arena.common.interrupts import run_to_end
from zsir_arena.common.notices import say
from zsir_arena.common.output import SITE_MARK, claim_folder
from zsir_arena.common.system import cores
from zsir_arena.store.divisions import Division
from zsir_arena.store.store import Store
from zsir_arena.web.packs import Page, in_packs, script_of
from zsir_arena.web.pages import Pages
from zsir_arena.web.site import Site
from zsir_arena.web.view import open_site
from zsir_arena.workers.jobs import Compute
from zsir_arena.workers.pool import LocalPool

_STATIC = Path(__file__).with_name("static")
_OURS = ("matrix", "bots", "matches", "rules", "api", "static", "packs")
_IMPORT = re.compile(r'(?m)^import .*"\./(.+)";\n')
_PACKS_WORTH_A_WORKER = 10

_Maker = Callable[[Site, Pages], Page]
"""A maker of a page can be sent to another process."""
_Packs = dict[Path, dict[str, _Maker]]
"""This has each pack's file, with the makers of its pages by their paths."""


def write_site(
    sources: Sequence[Path], players: int | None, target: int | None, out: Path, division: str = ""
) -> int:
    """Write the site into a new folder or over an earlier one, and give the number of replays."""
    opening = open_site(sources, players, target, own=False, division=division)
    with opening as (site, _), trying_to(f"write in {out}"):
        claim_folder(out, SITE_MARK)
        if not site.store.division.is_public:
            say(f"{site.store.division.name} is not published, so keep {out} to yourself.")
        for folder in _OURS:
            shutil.rmtree(out / folder, ignore_errors=True)
        _write(site, out)
        return site.standings.stored


def _write(site: Site, out: Path) -> None:
    def save(path: str, text: str) -> None:
        file = out / (f"{path}index.html" if path.endswith("/") else path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")

    pages = Pages(site, static=True)
    shutil.copytree(_STATIC, out / "static", ignore=shutil.ignore_patterns("*.js"))
    for script in "replay.js", "rules.js", "find.js", "unpack.js":
        save(f"static/{script}", f'"use strict";\n{_without_modules(script, set())}')
    save("./", pages.standings())
    save("rules/", pages.render("rules", 1))
    save("matrix/", pages.matrix())
    save("api/standings", json.dumps(site.summary()))
    for row in pages.blocks():
        for column in pages.blocks():
            save(f"matrix/{row}-{column}/", pages.matrix(row, column))
    for number in site.standings.entrants:
        save(f"bots/{number}/", pages.bot(number))
    makers = _lists(site) | _replays(site)
    packs = {
        out / "packs" / f"{number}.js": {path: makers[path] for path in paths}
        for number, paths in enumerate(in_packs(makers))
    }
    (out / "packs").mkdir()
    workers = min(cores(), len(packs) // _PACKS_WORTH_A_WORKER)
    if workers > 1:
        run_to_end(partial(_write_in_workers, site, packs, workers))
    else:
        _write_packs(site, packs)
    first_paths = [min(pack) for pack in packs.values()]
    save("open.html", pages.render("packed", 0, first_paths=first_paths))


def _write_packs(site: Site, packs: _Packs) -> None:
    pages = Pages(site, static=True)
    for file, makers in packs.items():
        script = script_of({path: make(site, pages) for path, make in makers.items()})
        with trying_to(f"write {file}"):
            file.write_text(script, encoding="utf-8")


async def _write_in_workers(site: Site, packs: _Packs, workers: int) -> None:
    store, unused = site.store, BuildCache(VersionStore.at(site.store.folder))
    async with LocalPool([unused] * workers) as pool, trio.open_nursery() as nursery:
        for worker in range(workers):
            share = dict(list(packs.items())[worker::workers])
            write = partial(
                _write_share, store.folder, store.division, site.title, site.notices, share
            )
            nursery.start_soon(pool.run, Compute(write))


def _write_share(
    folder: Path, division: Division, title: str, notices: list[str], packs: _Packs
) -> None:
    with Store(folder) as store:
        site = Site(store.of(division), title)
        site.notices = notices
        _write_packs(site, packs)


def _lists(site: Site) -> dict[str, _Maker]:
    """Give what makes each pairing's page, and each page of older matches, by its path."""
    made: dict[str, _Maker] = {}

    def add_older(path: str, number: int, other: int | None) -> None:
        before = None
        while before := site.matches(number, before, other)["next"]:
            made[f"{path}{before}/"] = partial(_list_page, number, other, before)

    for number, entrant in site.standings.entrants.items():
        add_older(f"bots/{number}/", number, None)
        for other in site.standings.results.scores(entrant):
            path = f"bots/{number}/against/{other.id}/"
            made[path] = partial(_list_page, number, other.id, None)
            add_older(path, number, other.id)
    return made


def _list_page(number: int, other: int | None, before: int | None, _: Site, pages: Pages) -> Page:
    if other is None:
        return pages.bot(number, before=before)
    return pages.pairing(number, other, before=before)


def _replays(site: Site) -> dict[str, _Maker]:
    """Give what makes each replay by its path, and what leads to it from its bare id."""
    made: dict[str, _Maker] = {}
    for stored in site.store.matches.stored():
        record = site.shown(stored)
        path, id = site.page_of(stored.number, record), record["id"]
        made.setdefault(f"matches/{quote(id, safe='')}/", partial(_page_by_id, id, path))
        made[path] = partial(_replay_page, stored.number)
    return made


def _replay_page(number: int, site: Site, pages: Pages) -> Page:
    return pages.replay(site.match(number))


def _page_by_id(id: str, path: str, site: Site, pages: Pages) -> Page:
    return pages.match(id) if len(site.find(id)) > 1 else {"movedTo": path}


def _without_modules(script: str, included: set[str]) -> str:
    """Join a script to those that it imports, since a browser loads no module from the disk."""
    if script in included:
        return ""
    included.add(script)
    text = (_STATIC / script).read_text(encoding="utf-8")
    imported = [_without_modules(name, included) for name in _IMPORT.findall(text)]
    return "".join(imported) + re.sub("(?m)^export ", "", _IMPORT.sub("", text))

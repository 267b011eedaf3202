"""`zsir view --static`: writes the public pages as files, for any host or for none."""

import json
import re
import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote

from zsir_arena.common.errors import trying_to
from zsir_arena.common.output import SITE_MARK, claim_folder
from zsir_arena.web.packs import Page, packs_of
from zsir_arena.web.pages import Pages
from zsir_arena.web.site import Site
from zsir_arena.web.view import open_site

_STATIC = Path(__file__).with_name("static")
_OURS = ("matrix", "bots", "matches", "rules", "api", "static", "packs")
_IMPORT = re.compile(r'(?m)^import .*"\./(.+)";\n')


def write_site(
    sources: Sequence[Path], players: int | None, target: int | None, out: Path, division: str = ""
) -> int:
    """Write the site into a new folder or over an earlier one, and give the number of replays."""
    opening = open_site(sources, players, target, own=False, division=division)
    with opening as (site, _), trying_to(f"write in {out}"):
        claim_folder(out, SITE_MARK)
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
    first_paths: list[str] = []
    for first_path, script in packs_of(_lists(site, pages) | _replays(site, pages)):
        save(f"packs/{len(first_paths)}.js", script)
        first_paths.append(first_path)
    save("open.html", pages.render("packed", 0, first_paths=first_paths))


def _lists(site: Site, pages: Pages) -> dict[str, Callable[[], Page]]:
    """Give what makes each pairing's page, and each page of older matches, by its path."""
    made: dict[str, Callable[[], Page]] = {}

    def add_older(path: str, page: Callable[..., Page], number: int, other: int | None) -> None:
        before = None
        while before := site.matches(number, before, other)["next"]:
            made[f"{path}{before}/"] = partial(page, before=before)

    for number, entrant in site.standings.entrants.items():
        add_older(f"bots/{number}/", partial(pages.bot, number), number, None)
        for other in site.standings.results.scores(entrant):
            path = f"bots/{number}/against/{other.id}/"
            made[path] = partial(pages.pairing, number, other.id)
            add_older(path, made[path], number, other.id)
    return made


def _replays(site: Site, pages: Pages) -> dict[str, Callable[[], Page]]:
    """Give what makes each replay by its path, and what leads to it from its bare id."""
    made: dict[str, Callable[[], Page]] = {}

    def replay(number: int) -> Page:
        return pages.replay(site.match(number))

    def by_id(id: str, path: str) -> Page:
        return pages.match(id) if len(site.find(id)) > 1 else {"movedTo": path}

    for stored in site.store.matches.stored():
        record = site.shown(stored)
        path, id = site.page_of(stored.number, record), record["id"]
        made.setdefault(f"matches/{quote(id, safe='')}/", partial(by_id, id, path))
        made[path] = partial(replay, stored.number)
    return made


def _without_modules(script: str, included: set[str]) -> str:
    """Join a script to those that it imports, since a browser loads no module from the disk."""
    if script in included:
        return ""
    included.add(script)
    text = (_STATIC / script).read_text(encoding="utf-8")
    imported = [_without_modules(name, included) for name in _IMPORT.findall(text)]
    return "".join(imported) + re.sub("(?m)^export ", "", _IMPORT.sub("", text))

"""`zsir view --static`: writes the public pages as files, for any host or for none."""

import json
import re
import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from zsir_arena.errors import trying_to
from zsir_arena.output import SITE_MARK, claim_folder
from zsir_arena.web.pages import Pages
from zsir_arena.web.site import Site
from zsir_arena.web.view import open_site

_STATIC = Path(__file__).with_name("static")
_OURS = ("matrix", "bots", "matches", "rules", "api", "static")
_IMPORT = re.compile(r'(?m)^import .*"\./(.+)";\n')


def write_site(sources: Sequence[Path], players: int | None, target: int | None, out: Path) -> int:
    """Into a new folder or over an earlier site. Gives how many replays."""
    with open_site(sources, players, target, own=False) as (site, _), trying_to(f"write in {out}"):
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

    def save_lists(
        path: str, page: Callable[..., str], number: int, other: int | None = None
    ) -> None:
        save(path, page())
        before = None
        while before := site.matches(number, before, other)["next"]:
            save(f"{path}{before}/", page(before=before))

    pages = Pages(site, static=True)
    shutil.copytree(_STATIC, out / "static", ignore=shutil.ignore_patterns("*.js"))
    for script in "replay.js", "rules.js", "find.js":
        save(f"static/{script}", f'"use strict";\n{_without_modules(script, set())}')
    save("./", pages.standings())
    save("rules/", pages.render("rules", 1))
    save("matrix/", pages.matrix())
    save("api/standings", json.dumps(site.summary()))
    for row in pages.blocks():
        for column in pages.blocks():
            save(f"matrix/{row}-{column}/", pages.matrix(row, column))
    for number, entrant in site.standings.entrants.items():
        save_lists(f"bots/{number}/", partial(pages.bot, number), number)
        for other in (other.id for other in site.standings.results.scores(entrant)):
            save_lists(
                f"bots/{number}/against/{other}/",
                partial(pages.pairing, number, other),
                number,
                other,
            )
    for stored in site.store.matches.stored():
        page = site.page_of(stored.number, record := site.shown(stored))
        save(page, pages.replay(stored))
        save(f"api/matches/{stored.number}", site.record(stored.number))
        if (shared := page.partition("~")[0]) == f"matches/{record['id']}" and not (
            out / shared
        ).exists():
            save(f"{shared}/", pages.match(record["id"]))


def _without_modules(script: str, included: set[str]) -> str:
    """After those that it imports. A browser loads no module from the disk."""
    if script in included:
        return ""
    included.add(script)
    text = (_STATIC / script).read_text(encoding="utf-8")
    imported = [_without_modules(name, included) for name in _IMPORT.findall(text)]
    return "".join(imported) + re.sub("(?m)^export ", "", _IMPORT.sub("", text))

"""Writes the public pages as plain files."""

import json
import shutil
from pathlib import Path

from zsir_arena.errors import ArenaError
from zsir_arena.output import SITE_MARK
from zsir_arena.records.writer import encode
from zsir_arena.web.pages import Pages
from zsir_arena.web.site import Site

_OURS = ("matrix", "bots", "matches", "rules", "api", "static")


def write_site(site: Site, out: Path) -> None:
    """Into a new folder, or over an earlier site."""
    try:
        if out.exists() and not (out / SITE_MARK).exists() and any(out.iterdir()):
            raise ArenaError(f"{out} is not empty, and is left as it is. Choose a new folder.")
        out.mkdir(parents=True, exist_ok=True)
        (out / SITE_MARK).touch()
        for folder in _OURS:
            shutil.rmtree(out / folder, ignore_errors=True)
        _write(site, out)
    except OSError as error:
        raise ArenaError(f"cannot write in {out}: {error.strerror}.") from None


def _write(site: Site, out: Path) -> None:
    def save(path: str, text: str) -> None:
        file = out / (f"{path}index.html" if path.endswith("/") else path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")

    pages = Pages(site, static=True)
    shutil.copytree(Path(__file__).with_name("static"), out / "static")
    save("./", pages.standings())
    save("rules/", pages.rules())
    save("matrix/", pages.matrix())
    save("api/standings", json.dumps(site.summary()))
    for row in pages.blocks():
        for column in pages.blocks():
            save(f"matrix/{row}-{column}/", pages.matrix(row, column))
    for number in site.standings.entrants:
        save(f"bots/{number}/", pages.bot(number))
        before = None
        while before := site.matches(number, before)["next"]:
            save(f"bots/{number}/{before}/", pages.bot(number, before))
    for number in range(1, site.standings.stored + 1):
        save(f"matches/{number}/", pages.replay(number))
        save(f"api/matches/{number}", encode(site.record(number)) + "\n")

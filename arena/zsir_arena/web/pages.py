"""A site's pages as HTML. Links are relative, so they work from any folder of any host."""

import json
import re
import secrets

import jinja2

from zsir import PASS, Move
from zsir_arena.bots.built_in import BUILT_IN
from zsir_arena.runs.debug_command import debug_command
from zsir_arena.stats.rated_records import rated_sides
from zsir_arena.store.matches import Stored
from zsir_arena.system import join_command
from zsir_arena.text import count, duration
from zsir_arena.web import charts
from zsir_arena.web.scenes import CALLS, ENDINGS, scenes_of, shortened, spoken
from zsir_arena.web.site import LONGEST_LABEL, NotFound, Site
from zsir_arena.web.wheel import wheel_name

BLOCK = 25  # bots on a side of one page of the matrix
_NAMES = ("acorn", "bell", "heart", "leaf", "seven")

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
TEMPLATES.globals.update(count=count, duration=duration, CALLS=CALLS, ENDINGS=ENDINGS)
TEMPLATES.filters["commas"] = "{:,}".format
TEMPLATES.filters["spoken"] = lambda move: "passing" if move == PASS else spoken(Move(move))
TEMPLATES.filters["percent"] = "{:.0%}".format
TEMPLATES.filters["shortened"] = shortened
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


class Pages:
    def __init__(self, site: Site, static: bool = False, playing: bool = False) -> None:
        self._site = site
        self._modes = {"static": static, "playing": playing}

    def render(self, template: str, depth: int, **values: object) -> str:
        """`depth` is how many folders down the page is."""

        def url(path: str) -> str:
            # Opened from the disk, a folder shows as a listing.
            is_page = self._modes["static"] and not path.rpartition("/")[2]
            return ("../" * depth or "./") + path + "index.html" * is_page

        page = TEMPLATES.get_template(f"{template}.html")
        return page.render(self._modes, site=self._site, url=url, page=template, **values)

    def standings(self) -> str:
        standings = self._site.summary()
        scale = charts.Scale.around([bot["interval"] for bot in standings["ratings"]])
        return self.render("standings", 0, scale=scale, **standings)

    def blocks(self) -> range:
        return range(max(1, -(-len(self._site.standings.rated) // BLOCK)))

    def matrix(self, row: int | None = None, column: int | None = None) -> str:
        at = row or 0, column or 0
        if max(at) not in self.blocks():
            raise NotFound("such part of the matrix")
        table = self._site.head_to_head(*(slice(n * BLOCK, (n + 1) * BLOCK) for n in at))
        table["scores"] = list(table["scores"])
        depth = 1 if row is None else 2
        return self.render("matrix", depth, at=at, blocks=self.blocks(), size=BLOCK, **table)

    def bot(
        self, number: int, before: int | None = None, opponent: int | None = None, only: str = ""
    ) -> str:
        bot, store, history = self._site.bot(number), self._site.store, self._site.history(number)
        return self.render(
            "bot",
            3 if before else 2,
            bot=bot,
            rating=charts.rating_chart(history),
            think=charts.think_chart(store.matches.think_times(number)),
            chosen={"before": before, "opponent": opponent, "only": only},
            **self._site.matches(number, before, opponent, only),
        )

    def pairing(self, number: int, opponent: int, before: int | None = None) -> str:
        site = self._site
        names, entrants = (site.name(number), site.name(opponent)), site.standings.entrants
        score = site.standings.results.scores(entrants[number]).get(entrants[opponent])
        listed = site.matches(number, before, opponent)
        return self.render(
            "pairing",
            5 if before else 4,
            ids=(number, opponent),
            names=names,
            score=score,
            before=before,
            **listed,
        )

    def match(self, key: str, depth: int = 2) -> str:
        """Its replay, or a choice if several runs have that id."""
        first, *others = found = self._site.find(key)
        if not others:
            return self.replay(first)
        records = {stored.number: self._site.shown(stored) for stored in found}
        pages = {self._site.page_of(number, record): record for number, record in records.items()}
        return self.render("namesakes", depth, pages=pages)

    def replay(self, stored: Stored) -> str:
        site, record = self._site, self._site.shown(stored)
        scenes, own = scenes_of(record), site.own
        label = record["id"][:LONGEST_LABEL]
        download = f"match-{re.sub(r'[^0-9A-Za-z_-]', '_', label)}.jsonl"
        if own:
            match, by_run = site.recorded(stored), len(site.store.matches.with_id(record["id"])) > 1
            debug = [
                debug_command(match, seat, by_run, bots=own.bots) for seat in range(match.players)
            ]
        else:
            command = join_command("zsir", "debug", "YOUR-BOT", download, "--match", record["id"])
            debug = [command] * record["players"]
        followed = [seat for seat, name in enumerate(record["seats"]) if name not in BUILT_IN]
        return self.render(
            "replay",
            2,
            match={
                "seats": record["seats"],
                "target": record["target"],
                "scenes": scenes,
                "review": f"../../api/matches/{stored.number}/review" if own else None,
                "debug": debug,
            },
            luck=charts.luck_chart([scene["luck"] for scene in scenes]),
            followed=(followed or [0])[0],
            stored=stored,
            record=record,
            label=label,
            download=download,
            rated=bool(rated_sides(json.loads(stored.line))),
        )

    def join(self, host: str, page: str) -> str:
        """`page` is its own address."""
        if not self._site.joining:
            raise NotFound("ladder to join here")
        return self.render(
            "join",
            1,
            address=self._site.joining.address(host),
            here=page,
            wheel=wheel_name(),
            name=f"{secrets.choice(_NAMES)}-{secrets.randbelow(9000) + 1000}",
        )

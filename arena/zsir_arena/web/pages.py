"""A site's pages as HTML. Links are relative, so they work from any folder of any host."""

import json

import jinja2

from zsir import PASS, Move
from zsir_arena.bots.built_in import BUILT_IN
from zsir_arena.stats.rated_records import rated_sides
from zsir_arena.system import join_command
from zsir_arena.text import count, duration
from zsir_arena.web import charts
from zsir_arena.web.scenes import scenes_of, spoken
from zsir_arena.web.site import NotFound, Site

BLOCK = 25  # bots on a side of one page of the matrix

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
TEMPLATES.globals.update(count=count, duration=duration)
TEMPLATES.filters["commas"] = "{:,}".format
TEMPLATES.filters["spoken"] = lambda move: "passing" if move == PASS else spoken(Move(move))
TEMPLATES.filters["percent"] = "{:.0%}".format
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


class Pages:
    def __init__(self, site: Site, static: bool = False, playing: bool = False) -> None:
        self._site = site
        self._modes = {"static": static, "playing": playing}

    def render(self, template: str, depth: int, **values: object) -> str:
        """`depth` is how many folders down the page is."""
        page = TEMPLATES.get_template(f"{template}.html")
        root = "../" * depth or "./"
        return page.render(self._modes, site=self._site, root=root, page=template, **values)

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

    def replay(self, number: int) -> str:
        stored = self._site.match(number)
        record, rated = self._site.shown(stored), bool(rated_sides(json.loads(stored.line)))
        file = self._site.own_file or f"match-{number}.jsonl"
        scenes = scenes_of(record)
        match = {
            "seats": record["seats"],
            "target": record["target"],
            "scenes": scenes,
            "review": f"../../api/matches/{number}/review" if self._site.own_file else None,
            "debug": join_command("zsir", "debug", "YOUR-BOT", file, "--match", record["id"]),
        }
        own = [seat for seat, name in enumerate(record["seats"]) if name not in BUILT_IN]
        luck = charts.luck_chart([scene["luck"] for scene in scenes])
        facts = {"number": number, "record": record, "sides": stored.sides, "rated": rated}
        return self.render("replay", 2, match=match, luck=luck, followed=(own or [0])[0], **facts)

    def join(self, host: str) -> str:
        if not self._site.joining:
            raise NotFound("ladder to join here")
        return self.render("join", 1, address=self._site.joining.address(host))

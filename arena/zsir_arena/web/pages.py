"""Renders a site's pages. Links are relative, so they work from any folder of any host."""

import json
import math
import re
import secrets
from collections.abc import Collection, Sequence
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup, escape

from zsir import PASS, Move
from zsir_arena.bots.built_in import BUILT_IN
from zsir_arena.common.system import as_arguments, join_command
from zsir_arena.common.text import count, duration, iso_time, size
from zsir_arena.ladder.challenges import can_be_challenged, has_challenges
from zsir_arena.records.format import Record
from zsir_arena.records.recorded_match import RecordedMatch
from zsir_arena.records.writer import encode
from zsir_arena.scheduling.debug_command import debug_command
from zsir_arena.stats.standings import NOT_TOLD_APART
from zsir_arena.store.final_json import remarks_on
from zsir_arena.store.matches import Stored
from zsir_arena.web import charts
from zsir_arena.web.addresses import NotFound, division_path
from zsir_arena.web.api import BotDetails
from zsir_arena.web.scenes import CALLS, ENDINGS, Scene, isolated, scenes_of, shortened, spoken
from zsir_arena.web.site import LONGEST_LABEL, Site
from zsir_arena.web.wheel import wheel_name

BLOCK = 25  # bots on a side of one page of the matrix
PACKED = re.compile(r"matches/.+/|bots/\d+/.+/")
"""The paths that a static site keeps in packs, and shows in its open.html."""
_NAMES = ("acorn", "bell", "heart", "leaf", "seven")

_ISO_TIME = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d):\d\d\+00:00")


def in_local_time(text: str) -> Markup:
    """Mark each time in a text, so that the browser shows it in the reader's own zone."""
    marked = r'<local-time datetime="\g<0>">\1 \2 UTC</local-time>'
    return Markup(_ISO_TIME.sub(marked, str(escape(text))))


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
TEMPLATES.globals.update(division_path=division_path, BUILT_INS=list(BUILT_IN))
TEMPLATES.globals.update(NOT_TOLD_APART=NOT_TOLD_APART)
TEMPLATES.globals.update(count=count, duration=duration, CALLS=CALLS, ENDINGS=ENDINGS)
TEMPLATES.filters["commas"] = "{:,}".format
TEMPLATES.filters["spoken"] = lambda move: "passing" if move == PASS else spoken(Move(move))
TEMPLATES.filters["percent"] = "{:.0%}".format
TEMPLATES.filters["isolated"] = isolated
TEMPLATES.filters["shortened"] = shortened
TEMPLATES.filters["iso_time"] = iso_time
TEMPLATES.filters["in_local_time"] = in_local_time
TEMPLATES.filters["size"] = size
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def suggested_name() -> str:
    """Suggest a bot's name that is unlikely to be taken."""
    return f"{secrets.choice(_NAMES)}-{secrets.randbelow(9000) + 1000}"


def _by_key(scenes: list[Scene]) -> dict[str, list[object]]:
    """Give a list for each key, which is much smaller than the keys again in each scene."""
    keys = dict.fromkeys(key for scene in scenes for key in scene)
    return {key: [scene.get(key) for scene in scenes] for key in keys}


class Pages:
    def __init__(
        self, site: Site, static: bool = False, playing: bool = False, of_accounts: bool = False
    ) -> None:
        """The pages `of_accounts` are at a ladder's root, even if it has several divisions."""
        self._of_accounts = of_accounts
        self._site = site
        self._static = static
        self._playing = playing

    def render(self, template: str, depth: int, packed: bool = False, **values: object) -> str:
        """Render a page that is `depth` folders down. A packed one is shown at the root."""
        static = self._static
        in_a_division = len(self._site.divisions) > 1 and not self._of_accounts
        at_the_root = depth == 0 or (packed and static)
        root = "./" if at_the_root else "../" * depth

        def url(path: str) -> str:
            if static and PACKED.fullmatch(path):
                return f"{root}open.html?page={path}"
            if static and not path.rpartition("/")[2]:
                return f"{root}{path}index.html"  # from the disk, a folder shows as a listing
            return root + path

        def ladder_url(path: str) -> str:
            """Link to what belongs to the whole ladder, and not to one division."""
            return f"{root}../../{path}" if in_a_division else root + path

        page = TEMPLATES.get_template(f"{template}.html")
        return page.render(
            static=static,
            playing=self._playing,
            site=self._site,
            url=url,
            ladder_url=ladder_url,
            in_a_division=in_a_division,
            page=template.rpartition("/")[2],
            **values,
        )

    def standings(self) -> str:
        standings = self._site.summary()
        scale = charts.Scale.around([bot["interval"] for bot in standings["ratings"]])
        final = standings.get("final")
        remarks = remarks_on(final) if final else []
        return self.render("standings", 0, scale=scale, remarks=remarks, **standings)

    def blocks(self) -> range:
        return range(max(1, math.ceil(len(self._site.standings.rated) / BLOCK)))

    def matrix(self, row: int | None = None, column: int | None = None) -> str:
        at = row or 0, column or 0
        if max(at) not in self.blocks():
            raise NotFound("such part of the matrix")
        rows, columns = (slice(block * BLOCK, (block + 1) * BLOCK) for block in at)
        table = self._site.head_to_head(rows, columns)
        return self.render(
            "matrix",
            1 if row is None else 2,
            at=at,
            blocks=self.blocks(),
            size=BLOCK,
            rows=table["rows"],
            columns=table["columns"],
            scores=list(table["scores"]),
        )

    def bot(
        self,
        number: int,
        before: int | None = None,
        opponent: int | None = None,
        only: str = "",
        host: str = "",
    ) -> str:
        bot, store, history = self._site.bot(number), self._site.store, self._site.history(number)
        return self.render(
            "bot",
            3 if before else 2,
            packed=bool(before),
            bot=bot,
            logs=self._logs_command(bot, host),
            challenge=self._challenge_form(number),
            rating=charts.rating_chart(history),
            think=charts.think_chart(store.matches.think_times(number)),
            chosen={"before": before, "opponent": opponent, "only": only},
            **self._site.matches(number, before, opponent, only),
        )

    def _challenge_form(self, number: int) -> str:
        """Give the path of the form that challenges this version, if it can be challenged."""
        site = self._site
        rival, division = site.standings.entrants[number], site.store.division
        if not site.joining or not has_challenges(division) or not can_be_challenged(rival):
            return ""
        query = urlencode({"division": division.name, "rival": rival.name})
        return f"me/?{query}#challenge-{division.id}"

    def _logs_command(self, bot: BotDetails, host: str) -> str:
        """Give the command by which a ladder's entrant reads this version's output."""
        if not self._site.joining:
            return ""
        command = ["zsir", "bot", "logs", "--server", self._site.joining.address(host)]
        if len(self._site.divisions) > 1:
            command += ["--division", self._site.store.division.name]
        place = next(version["place"] for version in bot["versions"] if version["id"] == bot["id"])
        if bot["version"]:
            command += ["--version", bot["version"] + (f"#{place}" if place else "")]
        return join_command(
            *command, *as_arguments([self._site.standings.entrants[bot["id"]].name])
        )

    def pairing(self, number: int, opponent: int, before: int | None = None) -> str:
        site = self._site
        names, entrants = (site.name(number), site.name(opponent)), site.standings.entrants
        score = site.standings.results.scores(entrants[number]).get(entrants[opponent])
        listed = site.matches(number, before, opponent)
        return self.render(
            "pairing",
            5 if before else 4,
            packed=True,
            ids=(number, opponent),
            names=names,
            score=score,
            before=before,
            **listed,
        )

    def match(self, key: str, depth: int = 2) -> str:
        """Render a match's replay, or a choice if several runs have a match of that id."""
        found = self._site.find(key)
        if len(found) == 1:
            return self.replay(found[0])
        records = {stored.number: self._site.shown(stored) for stored in found}
        pages = {self._site.page_of(number, record): record for number, record in records.items()}
        return self.render("namesakes", depth, packed=True, pages=pages)

    def replay(self, stored: Stored, own_seats: Collection[int] = (), depth: int = 2) -> str:
        """Render a replay for the public, or with what is private to some seats."""
        site, record = self._site, self._site.shown(stored, own_seats)
        own = site.recorded(stored) if site.own else None
        badge = "" if site.is_rated(json.loads(stored.line)) else "not counted"
        return self._replay(record, own, stored.lineup, badge, depth)

    def replay_of_another_format(self, match: RecordedMatch) -> str:
        return self._replay(match.record, match, None, "another format")

    def replay_of_a_challenge(self, record: Record, depth: int) -> str:
        return self._replay(record, None, None, "challenge", depth)

    def _replay(
        self,
        record: Record,
        own: RecordedMatch | None,
        lineup: Sequence[int] | None,
        badge: str,
        depth: int = 2,
    ) -> str:
        """The `lineup` has the versions that played, if they have pages here."""
        site, seats = self._site, range(record["players"])
        label = record["id"][:LONGEST_LABEL]
        download = f"match-{re.sub(r'[^0-9A-Za-z_-]', '_', label)}.jsonl"
        if own and site.own:
            by_run = not lineup or len(site.store.matches.with_id(record["id"])) > 1
            debug = [debug_command(own, seat, by_run, bots=site.own.bots) for seat in seats]
        else:
            command = join_command("zsir", "debug", "YOUR-BOT", download, "--match", record["id"])
            debug = [command] * len(seats)
        versions = [lineup[seat % len(lineup)] for seat in seats] if lineup else []
        followed = [seat for seat, name in enumerate(record["seats"]) if name not in BUILT_IN]
        return self.render(
            "replay",
            depth,
            packed=True,
            match={
                "seats": record["seats"],
                "target": record["target"],
                "scenes": _by_key(scenes_of(record)),
                "review": bool(own),
                "debug": debug,
                "record": encode(record),
            },
            followed=followed[0] if followed else 0,
            versions=versions,
            reports=[self._report(version, seat) for seat, version in enumerate(versions)],
            record=record,
            label=label,
            download=download,
            badge=badge,
        )

    def _report(self, version: int, seat: int) -> str:
        query = f"?partner={seat // 2 + 1}" if self._site.partners(version) else ""
        return f"bots/{version}/review/{query}"

    def join(self, host: str, page: str) -> str:
        """Render the page that says how to join. `page` is that page's own address."""
        if not self._site.joining:
            raise NotFound("ladder to join here")
        return self.render(
            "join",
            1,
            address=self._site.joining.address(host),
            here=page,
            wheel=wheel_name(),
            name=suggested_name(),
        )

"""Every page on small and large screens, for those who cannot see them, and in Firefox."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from kit.bots import write, write_bot
from kit.commands import eventually, need
from kit.deals import foreign_record
from kit.ladder import Served
from kit.table import HURRY, TURN, play_until

pytestmark = pytest.mark.slow

SIZES = [(320, 568), (375, 553), (568, 320), (667, 375), (768, 1024), (1366, 633)]
LONG = [f"the-{side}-of-a-very-long-name-for-a-bot-{side}" for side in ("one", "other")]
OUT_OF_VIEW = """(selector) => [...document.querySelectorAll(selector)].filter((e) => {
    const box = e.getBoundingClientRect();
    return box.width && (box.bottom > innerHeight + 1 || box.right > innerWidth || box.left < 0);
}).map((e) => e.id || e.textContent)"""
COVERED = """() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1
        && a.top < b.bottom - 1 && b.top < a.bottom - 1;
    const texts = all("#table :is(.call, .plate, .led, .worth > *)");
    return texts.filter((text) => all("#table :is(.card, .stock, .worth b)").some((other) =>
        other !== text && meet(text.getBoundingClientRect(), other.getBoundingClientRect())
    )).map((text) => text.className + text.textContent);
}"""


HARD_TO_READ = """() => [...document.querySelectorAll("body *")].filter((e) => {
    const text = [...e.childNodes].find((node) => node.nodeType === 3 && node.data.trim());
    if (!text || !e.checkVisibility() || e.closest(".scroll, .unseen, .card text")) return false;
    const range = document.createRange();
    range.selectNode(text);
    const lines = new Set([...range.getClientRects()].map((box) => box.top)).size;
    const edge = e.closest(".flush")?.getBoundingClientRect().right ?? Infinity;
    return parseFloat(getComputedStyle(e).fontSize) < 10
        || e.getBoundingClientRect().right > edge + 1
        || (e.matches(".match-id a, .version") && lines > 1);
}).map((e) => e.outerHTML)"""


def each_size(page):
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, (page.url, width)
        yield width, height


def test_all_that_a_turn_needs_is_in_view(open_site, hurried):
    page, needed = hurried, "#prompt, .buttons > *, #calls > *, .hand > *, .figure"
    page.goto(open_site("play", f"{LONG[0]}=greedy", "--players=4"))
    for end in "#hint", "#pass", "#again":
        while page.locator(f"{TURN}, #again:visible").first.wait_for() or not page.is_visible(end):
            page.locator(f"{TURN}, #again:visible").first.dispatch_event("click")
        for size in each_size(page):
            assert page.evaluate(OUT_OF_VIEW, needed) == [], size


def test_nothing_covers_a_card_and_the_narration_is_on_screen(open_site, page):
    def longest(deal, rng):
        move = max(deal.legal, key=deal.trick.is_captured_by)
        return move.with_call("no-grease")

    records = (foreign_record(seed, LONG * 2, choose=longest) for seed in range(100))
    record = max(
        records, key=lambda r: sum(move[0] == "7" for move in r["deals"][0]["moves"].split()[:8])
    )
    page.goto(open_site("view", write("m.jsonl", json.dumps(record))) + f"matches/{record['id']}/")
    page.emulate_media(reduced_motion="reduce")
    for size in each_size(page):
        page.keyboard.press("Home")
        for _ in range(9):
            page.keyboard.press("ArrowRight")
            assert page.evaluate(COVERED) == [], size
        page.keyboard.press("End")
        assert (
            page.evaluate(OUT_OF_VIEW, "#said, .deal-result, #outcome, #score *, .controls > *")
            == []
        ), size


def test_ids_points_and_small_text_can_be_read_on_a_phone(records, open_site, page):
    long = [foreign_record(seed, LONG) | {"id": f"{10**7 + seed}", "target": 1} for seed in (1, 2)]
    long[1] |= {"rated": False}
    urls = (
        open_site("view", "m.jsonl"),
        open_site("view", write("n.jsonl", "\n".join(map(json.dumps, long)))),
    )
    for width in 320, 360:
        page.set_viewport_size({"width": width, "height": 640})
        for url in urls:
            for path in "", "bots/1/", "bots/2/", "bots/1/against/2/":
                page.goto(url + path)
                assert page.evaluate(HARD_TO_READ) == [], (page.url, width)
    page.get_by_role("link", name="▶").first.click()
    page.locator("#scrub").fill("1")
    page.locator(".value").first.wait_for(timeout=60_000)
    for size in each_size(page):
        assert page.evaluate(HARD_TO_READ) == [], size


@pytest.fixture
def axe(cache):
    need("npm")
    folder = cache.mkdir("axe")
    if not (script := folder / "node_modules/axe-core/axe.min.js").exists():
        subprocess.run(["npm", "install", "--prefix", folder, "axe-core@4.14.1"], check=True)
    return script.read_text()


def test_every_page_fits_and_is_accessible(zsir, open_site, start_zsir, hurried, axe):
    page = hurried

    def check(url=None):
        if url:
            page.goto(url)
        page.evaluate(axe)
        for scheme, size in ("light", SIZES[-1]), ("dark", SIZES[0]):
            page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            page.set_viewport_size({"width": size[0], "height": size[1]})
            assert page.evaluate("document.documentElement.scrollWidth") <= size[0], page.url
            assert page.evaluate(HARD_TO_READ) == [], page.url
            found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
            serious = [v for v in found if v["impact"] in ("serious", "critical")]
            assert [(v["id"], v["nodes"][0]["html"]) for v in serious] == [], (page.url, scheme)

    write_bot(f"d/{LONG[0]}/bot.py", "assert match % 4", top="print('hello')", stateless=True)
    write("d/broken/bot.py", "import zsir, helper")
    rivals = "greedy", f"{LONG[1]}=random"
    zsir("tournament", *rivals, "--class=d", "--dir=t", "--matches=8", "--trusted", "--budget=20s")
    zsir("export", "t", "--feedback=pages", "--deals=3")
    for name in LONG[0], "broken":
        check(Path(f"pages/{name}.html").absolute().as_uri())
    url = open_site("view", "t")
    for path in "", "matrix/", "bots/3/", "bots/4/", "bots/1/against/2/", "rules/":
        check(url + path)
    assert "failed: did not start" in page.request.get(url).text()

    for seed, run in enumerate("ab"):
        options = "--players=4", "--matches=2", f"--seed={seed}", f"--out={run}"
        zsir("match", "random", "greedy", *options)
    url = open_site("view", "a", "b")
    check(url + "matches/0/")
    page.get_by_role("link", name="▶").first.click()
    page.locator("#scrub").fill("2")
    page.locator(".value").first.wait_for()
    check()
    page.locator("#report").click()
    page.locator("#settled").wait_for()
    check()

    page.goto(open_site("play", write_bot("shaky.py", "assert first"), "--players=4"))
    page.locator("#hint").click()
    page.locator(".value").first.wait_for()
    check()
    play_until(page)
    check()
    divisions = {"solo": {}, "pairs": {"players": 4}}
    ladder = Served(
        start_zsir, "--trusted", built_ins=["random"], most_matches=1, divisions=divisions
    )
    for path in "", "join/", "matrix/", "sign-in/":
        check(ladder.url + path)
    check(ladder.invitation())
    organiser = ladder.person(LONG[0], organiser=True)
    organiser.enter("broken", b"import helper", "solo")
    number = organiser.enter(LONG[1], division="solo")
    ladder.person(LONG[1], organiser.team_link()).token()
    ladder.await_matches(LONG[1])
    cookies = organiser.http.cookies.items()
    page.context.add_cookies([{"name": k, "value": v, "url": ladder.url} for k, v in cookies])
    for path in "me/", "me/team/", f"me/bots/{number}/", "organiser/":
        check(ladder.url + path)
    page.route("**/nowhere", lambda route: route.fulfill(response=route.fetch(), status=200))
    check(ladder.url + "nowhere")


@pytest.fixture
def firefox(here):
    """Driven by Mozilla's own client: Playwright needs a newer Firefox than Debian's."""
    need("firefox-esr")
    browser = Marionette(
        bin=shutil.which("firefox-esr"), headless=True, port=0, gecko_log=str(here / "firefox.log")
    )
    browser.start_session()
    browser.timeout.implicit = 30
    yield browser
    browser.cleanup()


@pytest.mark.cold
def test_a_replay_and_the_table_in_firefox(firefox, open_site, zsir):
    def first(selector):
        return firefox.find_element("css selector", selector)

    def script(body, selector):
        """In one step, since cards are drawn anew at any time."""
        found = "const found = document.querySelectorAll(arguments[0]), [first] = found;"
        return firefox.execute_script(found + body, [selector])

    firefox.navigate(open_site("play", "greedy"))
    firefox.execute_script(HURRY, sandbox=None)
    buttons = ".hand button:enabled, :is(#pass, #next-deal, #again):not([hidden])"
    eventually(lambda: script("return first?.id === 'again' || first?.click()", buttons))
    first("#replay").send_keys(Keys.ENTER)
    first(cards := ".replay-page .bottom .card")
    assert script("return first.getBoundingClientRect().width", cards) > 50
    assert script("return found.length", ".hand [data-card]") == 8
    first("body").send_keys(Keys.END)
    eventually(lambda: "won the match" in first("#outcome").text)

    zsir("view", "runs", "--static=www")
    firefox.navigate(Path("www/open.html").absolute().as_uri() + "?page=matches/0/#move-2")
    eventually(lambda: script("return first?.textContent === 'Move 2'", "#link"))

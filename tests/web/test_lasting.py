"""Links that last, and open pages that keep up with their records."""

import json
import sys

import pytest
from playwright.sync_api import expect

from kit.bots import write, write_stdio_bot
from kit.commands import eventually, fetch
from kit.deals import foreign_record
from kit.ladder import Served

pytestmark = pytest.mark.slow


def lines(seeds, seats="ab", **keys):
    return "".join(json.dumps(foreign_record(seed, seats) | keys) + "\n" for seed in seeds)


@pytest.mark.parametrize("keys", [{"run": "0123456789abcdef"}, {}, {"id": "odd/id"}])
def test_a_copied_link_outlasts_other_runs_and_formats(open_site, page, keys):
    keys = {"id": "0"} | keys
    write("runs/2/matches.jsonl", lines([0], **keys))
    page.goto(url := open_site("view", "runs"))
    page.get_by_label("Find a match").fill(keys["id"])
    page.keyboard.press("Enter")
    page.locator("#seat").select_option("1")
    for _ in range(3):
        page.get_by_label("One move on").click()
    link = page.url.removeprefix(url)

    def check(url):
        page.goto("about:blank")
        page.goto(url + link)
        expect(page.locator("#link")).to_have_text("Move 3")
        expect(page.locator("#seat")).to_have_value("1")
        expect(page.locator("#mistakes")).to_contain_text("istake", timeout=60_000)
        assert json.loads(page.locator("#match").text_content())["scenes"] == scenes

    scenes = json.loads(page.locator("#match").text_content())["scenes"]
    write("runs/1/matches.jsonl", lines([1], id=keys["id"], run="another"))
    eventually(lambda: json.loads(fetch(url + "api/standings")[1])["matches"] == 2)
    check(url)
    write("runs/3/matches.jsonl", lines([2], "abab", id=keys["id"], run="four"))
    check(open_site("view", "runs"))
    expect(page.locator("h1")).to_contain_text("another format")


def test_a_replaced_file_and_another_format_reach_an_open_page(open_site, page):
    file = write("m.jsonl", lines(range(3)))
    page.goto(url := open_site("view", file))
    names, notices = page.locator(".standings tbody th"), page.locator("#notices")

    def shows(*wanted):
        eventually(lambda: sorted(names.all_inner_texts()) == list(wanted))

    file.write_text(lines(range(3, 9), "cd"))
    shows("c", "d")
    expect(notices).to_contain_text("m.jsonl was replaced")
    with file.open("a") as more:
        more.write(lines([9], "cdcd"))
    expect(notices).to_contain_text("--players 4 --target 1", timeout=60_000)
    write("new.jsonl", lines([1], "efef")).replace(file)
    shows("e", "f")
    expect(page.locator(".lede")).to_contain_text("1 match · 4 players")
    assert "Review of e" in fetch(url + "bots/1/review/")[1]
    file.unlink()
    shows()
    write(file, lines([2], "gh"))
    shows("g", "h")


def test_a_bots_page_keeps_up_and_its_command_works(start_zsir, page, as_holder, spawn):
    ladder = Served(start_zsir, "--trusted", built_ins=[])
    anna, bela = ladder.account("anna"), ladder.account("bela")
    bot = write_stdio_bot("mine", top="print('built', file=sys.stderr)")
    write("mine/bot.toml", 'run = "bot.py"\nprotocol = "stdio"\n[params]\ndepth = 1')
    for depth in 2, 3:
        as_holder(anna, "submit", f"my bot={bot},depth={depth}", *ladder.access)
    eventually(lambda: fetch(ladder.url + "bots/2/")[0] == 200)
    page.goto(ladder.url + "bots/2/")
    expect(page.locator(".lede")).to_have_text("This version has no rating.")
    assert [text[8:] for text in page.locator(".version").all_inner_texts()] == ["#2", "#1"]
    page.get_by_label("Show").select_option("losses")
    as_holder(bela, "submit", write_stdio_bot("other"), *ladder.access)
    expect(page.locator(".figures")).to_contain_text("Rating", timeout=60_000)
    expect(page.locator(".matches")).to_contain_text("other")
    expect(page.get_by_label("Show")).to_have_value("losses")

    write_stdio_bot("mine", top="import missing_helper")
    as_holder(anna, "submit", f"my bot={bot}", *ladder.access, status=1)
    eventually(lambda: fetch(ladder.url + "bots/4/")[0] == 200)
    page.goto(ladder.url + "bots/4/")
    command = page.locator(".command code").inner_text().replace("zsir", "$PYTHON -m zsir_arena", 1)
    pasted = spawn("sh", "-c", command, env={"PYTHON": sys.executable, "ZSIR_TOKEN": anna})
    assert "missing_helper" in pasted.finish().out

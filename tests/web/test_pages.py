import json
import re
import threading
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from kit.bots import write_stdio_bot
from kit.commands import fetch
from kit.ladder import Served
from kit.packs import static_texts, unpacked
from zsir_arena.records.replay import replay
from zsir_arena.stats.luck import luck_of_matches


def test_a_replay_steps_to_an_end_that_agrees_with_the_record(records, open_site, page):
    url, record = open_site("view", "m.jsonl"), records[0]
    page.goto(url + "matches/0/")
    dealt = page.locator(".bottom .hand [data-card]").evaluate_all(
        "c => c.map(e => e.dataset.card)"
    )
    assert dealt == record["deals"][0]["deck"].split()[0:8:2]
    page.get_by_label("One move on").click()
    moves = sum(len(deal["moves"].split()) for deal in record["deals"])
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(page.locator("#link")).to_have_text("Move 4")
    steps = moves + len(record["deals"]) - 5
    page.locator("#forward").evaluate(f"b => {{ for (let n = 0; n < {steps}; n++) b.click() }}")
    expect(page.locator("#outcome")).to_have_text(
        f"{record['seats'][record['winner']]} won the match."
    )
    totals = [sum(deal["game_points"][side] for deal in record["deals"]) for side in (0, 1)]
    scores = zip(record["deals"][-1]["card_points"], totals, strict=True)
    assert page.locator("#score .figure b").all_inner_texts() == [
        str(n) for row in scores for n in row
    ]
    assert page.url.endswith(f"#move-{moves}")
    (luck,) = luck_of_matches([record])
    lucky = f"+{abs(luck):.2f} to {record['seats'][luck < 0]}"
    expect(page.locator("#lucky")).to_have_text(lucky)

    mover = ["greedy", "YOUR-BOT"][list(replay(record))[2].seat]
    page.goto(url + "matches/0/#move-3")
    expect(page.locator("#debug")).to_have_text(
        f"zsir debug {mover} {Path.cwd()}/m.jsonl --match 0 --move 3"
    )
    expect(page.locator("h1 small")).to_have_text("match 0")
    page.locator("#seat").select_option("1")
    expect(page.locator(".top .hand [data-card]")).to_have_count(0)
    expect(page.locator("#luck")).to_be_hidden()
    page.locator("#scrub").fill("7")
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#link")).to_have_text("Move 9")


def test_hostile_text_stays_text_and_the_filters_work(records, open_site, page):
    url, hostile = open_site("view", "m.jsonl"), records[-1]["seats"][1]
    page.goto(url)
    page.get_by_role("link", name=hostile).click()
    expect(page.locator("h1")).to_contain_text(hostile)
    page.get_by_role("link", name=re.compile(r"▶\s30")).click()
    expect(page.locator(".top .name")).to_have_text(hostile)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#note")).to_have_text(f"hush {hostile}")
    page.keyboard.press("End")
    expect(page.locator("#said")).to_have_text(f"<img src…'></script> forfeited: {hostile}.")
    page.get_by_role("link", name="Head to head").click()
    expect(page.locator(".matrix tbody")).to_contain_text(hostile)

    page.get_by_role("link", name="greedy").click()
    replays = page.get_by_role("link", name="▶")
    expect(replays).to_have_count(25)
    page.get_by_role("link", name="Older").click()
    expect(replays).to_have_count(6)
    page.get_by_label("Against").select_option("2")
    page.get_by_label("Show").select_option("losses")
    page.get_by_role("button", name="Filter").click()
    expect(replays).to_have_count(sum(r["seats"][1] == "a" and r["winner"] for r in records))


def test_the_api_and_unknown_ids(records, open_site, zsir):
    url = open_site("view", "m.jsonl")
    served = json.loads(fetch(url + "api/standings")[1])["ratings"]
    rated = zsir("rate", "m.jsonl", "--json").json["ratings"]
    assert [{key: bot[key] for key in rated[0]} for bot in served] == rated
    table = json.loads(fetch(url + "api/head-to-head")[1])
    names = [bot["name"] for bot in served]
    assert [bot["name"] for bot in table["rows"] + table["columns"]] == names * 2
    won = Counter((r["seats"][r["winner"]], r["seats"][1 - r["winner"]]) for r in records)
    assert table["scores"] == [[[won[a, b], won[b, a]] for b in names] for a in names]
    assert json.loads(fetch(url + "api/matches/2")[1]) == records[1]
    assert len(fetch(url + "api/bots/1/records")[1].splitlines()) == 31
    assert json.loads(fetch(url + "api/bots/4/matches?only=forfeits")[1])["matches"][0]["id"] == 31
    for path in ("matches/99/", "bots/x/", f"bots/{10**30}/", "matrix/9-9/", "join/", "a/b/c"):
        status, text = fetch(url + path)
        assert (status, "Not in this deck" in text) == (404, True)
    assert fetch(url + "api/bots/99") == (404, '{"error":"There is no bot 99."}')
    assert fetch(url + "api/records", Host="rebound.example")[0] == 403


def test_a_static_site_works_from_the_disk_and_from_any_host(records, zsir, page, here):
    zsir("view", "m.jsonl", "--static=www/cup")
    files = [file for file in Path("www").rglob("*") if file.is_file()]
    packs = sum(file.stat().st_size for file in files if file.parent.name == "packs")
    assert packs < sum(map(len, unpacked("www/cup").values())) / 5
    assert len(files) < len(records)
    pages = static_texts("www/cup")
    packed = unpacked("www/cup")
    assert [place for place, text in pages.items() if "hush" in text] == []
    for place, text in pages.items():
        folder = Path("www/cup") if place in packed else place.parent
        if text.startswith("<!doctype"):
            for link, query in re.findall(r'(?:href|src)="([^"#?]+)(?:\?page=([^"#]+))?', text):
                assert (folder / link).exists(), (place, link)
                assert not query or query in packed, (place, query)
    handler = partial(SimpleHTTPRequestHandler, directory=here / "www")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        for start in (
            f"http://127.0.0.1:{host.server_port}/cup/",
            f"file://{here}/www/cup/index.html",
        ):
            page.goto(start)
            for link in "greedy", "Older", re.compile(r"▶\s1$"):
                page.get_by_role("link", name=link).click()
            page.locator(".hand .card").first.wait_for()
            page.keyboard.press("ArrowRight")
            expect(page.locator(".pile [data-card]")).to_have_count(1)
            page.reload()
            expect(page.locator("#link")).to_have_text("Move 1")
            with page.expect_download() as saving:
                page.get_by_role("link", name="Download the record").click()
            assert saving.value.suggested_filename == "match-1.jsonl"
            assert json.loads(saving.value.path().read_text()) == records[1]
            page.get_by_role("link", name="Rules").click()
            expect(page.locator(".example .card")).to_have_count(12)
            page.get_by_role("link", name="Head to head").click()
            page.locator("tr", has=page.get_by_role("link", name="greedy")).locator(
                "td a"
            ).first.click()
            expect(page.locator(".matches")).to_be_visible()
            opponents = page.locator("tbody td:nth-child(2)").all_inner_texts()
            assert opponents in (["a"] * 15, ["b"] * 15)
            page.get_by_role("link", name="Standings").click()
            page.get_by_label("Find a match").fill("17")
            page.keyboard.press("Enter")
            expect(page.locator("h1 small")).to_have_text("match 17")
            page.go_back()
            page.get_by_label("Find a match").fill("99")
            page.keyboard.press("Enter")
            expect(page.get_by_role("status")).to_have_text("There is no such match.")
        host.shutdown()
    assert "is not empty" in zsir("view", "m.jsonl", "--static=www", status=1).err


@pytest.mark.slow
def test_an_empty_ladder_looks_intended_and_then_fills_in_live(start_zsir, page):
    ladder = Served(start_zsir, "--trusted", built_ins=["random"], most_matches=1)
    page.goto(ladder.url)
    expect(page.get_by_role("link", name="Enter the first bot")).to_be_visible()
    assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    env = {"ZSIR_TOKEN": ladder.account("anna")}
    start_zsir("connect", write_stdio_bot("late"), *ladder.access, env=env)
    expect(page.locator("tbody th", has_text="late")).to_contain_text("online", timeout=60_000)


@pytest.mark.slow
def test_a_replay_and_a_report_show_what_the_review_found(zsir, open_site, page):
    zsir("match", "random", "sampler", "--matches=3", "--seed=1", "--out=m.jsonl")
    review = zsir("review", "m.jsonl", "--bot=random", "--json").json
    worst = review["worst"][0]
    page.goto(open_site("view", "m.jsonl"))
    page.get_by_role("link", name="random").click()
    page.get_by_role("link", name="Review its decisions").click()
    expect(page.locator(".figures")).to_contain_text(
        f"{review['cost_per_deal']:.3f}", timeout=60_000
    )
    expect(page.locator("tbody th").first).to_contain_text(review["situations"][0]["situation"][1:])
    page.get_by_role("link", name="▶").first.click()
    expect(page.locator("#verdict")).to_contain_text(f"A mistake: {worst['situation']}")
    shown = [int(text[:-1]) / 100 for text in page.locator(".value").all_inner_texts()]
    assert shown == pytest.approx(list(worst["values"].values()), abs=0.0051)

    marks, visited = page.locator(".mark").count(), []
    for _ in range(marks):
        page.get_by_role("button", name="Next mistake").click()
        expect(page.locator("#verdict")).to_contain_text("A mistake")
        visited.append(page.locator("#link").inner_text())
    assert (len(set(visited)), visited[-1]) == (marks, f"Move {worst['move']}")
    page.locator("#seat").select_option("1")
    expect(page.locator(".value")).to_have_count(0)
    page.locator("#scrub").fill("2")
    expect(page.locator("#values")).to_contain_text("Its own values: ")

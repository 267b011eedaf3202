import json
import os
import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from kit.bots import write
from kit.commands import ROOT, eventually, fetch, verified
from kit.table import play_until, press
from zsir_arena import read_records
from zsir_arena.records.replay import replay
from zsir_arena.review.decision import has_a_choice

MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


@pytest.mark.parametrize("players", [2, 4])
def test_a_whole_deal_by_clicking(open_site, page, hurried, players):
    url = open_site("play", "greedy", f"--players={players}")
    page.goto(url)
    choices = page.locator(".hand button:enabled, #pass:visible, #replay:visible")
    clicked, told = [], []
    while True:
        choices.first.wait_for()
        told.append(fetch(url + "table/state")[1])
        if page.locator("#replay").is_visible():
            break
        if len(clicked) == 2:
            before = page.locator("#log").inner_text()
            page.reload()
            expect(page.locator("#log")).to_have_text(before, use_inner_text=True)
        if players == 4 and not clicked:
            page.get_by_label("no grease").check()
        card = re.search(r'data-card="(..)"', choices.first.inner_html())
        clicked.append(card[1] if card else "pass")
        choices.first.click(delay=15)

    (record,) = verified(*Path().glob("runs/*/matches.jsonl"))
    own = [step for step in replay(record) if step.seat == 0]
    assert [step.move for step in own] == clicked
    assert own[0].move.call == ("no-grease" if players == 4 else None)
    moves = record["deals"][0]["moves"].split()
    for step, state in zip(own, told, strict=False):
        may_know = {move[:2] for move in moves[: step.number - 1]} | set(step.hand)
        assert set(re.findall(r'"([789TUOKA][alhb])"', state)) <= may_know

    page.get_by_role("link", name="Replay").click(delay=15)
    expect(page.locator(".hand [data-card]")).to_have_count(4 * players)
    page.get_by_role("link", name="Table", exact=True).click()
    page.get_by_role("button", name="Play again").press("Enter")
    expect(page.locator(".hand button:enabled")).to_have_count(4)
    page.keyboard.press("1")
    eventually(lambda: "You played" in fetch(url + "table/state")[1])


def test_only_this_page_can_move_and_only_legally(open_site):
    url = open_site("play", "random")
    assert urlsplit(url).path == "/"
    state = json.loads(fetch(url + "table/state")[1])

    def post(move, **headers):
        body = json.dumps({"stamp": state["stamp"], "move": move}).encode()
        return fetch(url + "table/move", body, **{"Content_Type": "application/json"} | headers)

    card = state["legal"][0]
    assert post(card, Origin="http://elsewhere.example")[0] == 403
    assert post(card, Content_Type="text/plain")[0] == 403
    assert post(card, Host="rebound.example", Origin="http://rebound.example")[0] == 403
    assert post(None)[0] == 400
    assert [post(move)[1] for move in ("pass", card, card)] == [
        '{"made":false}',
        '{"made":true}',
        '{"made":false}',
    ]
    assert fetch(url + "api/matches/1")[0] == 404


@pytest.mark.slow
def test_beyond_loopback_only_the_printed_link_opens_a_table(open_site, page, hurried):
    links = [open_site("play", "random", "--web=0.0.0.0:0") for _ in range(2)]
    (host, secret), (other_host, other_secret) = (
        (f"http://127.0.0.1:{urlsplit(link).port}", urlsplit(link).path) for link in links
    )
    for link in host + secret, other_host + other_secret, host + secret.rstrip("/"):
        page.goto(link)
        expect(page.locator(".hand button:enabled")).to_have_count(4)
    page.reload()
    play_until(page)
    press(page.locator("#replay"))
    expect(page.locator(".hand [data-card]")).to_have_count(8)
    page.get_by_role("link", name="Rules").click()
    expect(page).to_have_title(re.compile("Rules"))

    for path in (
        "",
        "table/state",
        "matches/0/",
        "matches/?id=0",
        "api/records",
        "rules",
        "static/play.js",
    ):
        assert fetch(host + secret + path)[0] == 200
        for wrong in "/", other_secret, secret[:-2] + "/", "/%C3%AD/":
            status, text = fetch(host + wrong + path)
            assert status == 403
            assert "link that zsir play printed" in text
    assert fetch(host + "/table/again", b"{}", Content_Type="application/json")[0] == 403


def test_the_table_loads_whatever_the_system_says_of_media_types(open_site, page, monkeypatch):
    wrong = "[mimetypes.add_type('text/plain', end) for end in ('.js', '.css', '.svg')]"
    write("system/sitecustomize.py", f"import mimetypes; {wrong}")
    monkeypatch.setenv("PYTHONPATH", str(Path("system").resolve()), prepend=os.pathsep)
    url = open_site("play", "random")
    page.goto(url)
    expect(page.locator(".hand button:enabled")).to_have_count(4)
    for file in (ROOT / "arena/zsir_arena/web/static").iterdir():
        served = page.request.get(f"{url}static/{file.name}").headers["content-type"]
        assert served.partition(";")[0] == MEDIA_TYPES[file.suffix]


@pytest.mark.slow
def test_a_hint_and_a_review_of_my_play(open_site, page, hurried):
    url = open_site("play", "greedy", "--players=4")
    page.goto(url)
    page.get_by_role("button", name="Hint").click()
    expect(page.locator(".bottom .value")).to_have_count(4)
    expect(page.locator("#prompt")).to_contain_text("The champion chooses the ")
    play_until(page)
    press(page.get_by_role("link", name="Review my play"))
    expect(page.locator("#mistakes")).to_contain_text("istake")
    (record,) = verified(*Path().glob("runs/*/matches.jsonl"))
    assert record["notes"] == {"1": "after a hint"}
    page.get_by_role("link", name="All its matches").click()
    expect(page.locator("h1")).to_have_text("Review of You")
    (match,) = read_records(*Path().glob("runs/*/matches.jsonl"))
    own = sum(view.seat == 0 and has_a_choice(view) for view, _ in match.turns())
    expect(page.locator(".figures dd").nth(1)).to_have_text(str(own), timeout=60_000)

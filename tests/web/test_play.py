import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from kit.commands import eventually, fetch, verified
from zsir_arena.records.replay import replay


@pytest.mark.parametrize("players", [2, 4])
def test_a_whole_deal_by_clicking(open_site, page, players):
    url = open_site("play", "greedy", f"--players={players}")
    page.add_init_script("const later = setTimeout; setTimeout = (run, ms) => later(run, ms / 50)")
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
            page.get_by_text("no grease").click()
        card = re.search(r'data-card="(..)"', choices.first.inner_html())
        clicked.append(card[1] if card else "pass")
        choices.first.click()

    (record,) = verified(*Path().glob("runs/*/matches.jsonl"))
    own = [step for step in replay(record) if step.seat == 0]
    assert [step.move for step in own] == clicked
    assert own[0].move.call == ("no-grease" if players == 4 else None)
    moves = record["deals"][0]["moves"].split()
    for step, state in zip(own, told, strict=False):
        may_know = {move[:2] for move in moves[: step.number - 1]} | set(step.hand)
        assert set(re.findall(r'"([789TUOKA][alhb])"', state)) <= may_know

    page.get_by_role("link", name="See the replay").click()
    expect(page.locator(".hand [data-card]")).to_have_count(4 * players)
    page.get_by_role("link", name="Table", exact=True).click()
    page.get_by_role("button", name="Play again").press("Enter")
    expect(page.locator(".hand button:enabled")).to_have_count(4)
    page.keyboard.press("1")
    eventually(lambda: "You played" in fetch(url + "table/state")[1])


def test_only_this_page_can_move_and_only_legally(open_site):
    url = open_site("play", "random")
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

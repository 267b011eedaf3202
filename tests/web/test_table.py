"""A person's table in real use: cut connections, bots under repair, keys and fingers."""

import json
import signal
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from kit.bots import write, write_bot
from kit.commands import eventually, fetch, verified
from kit.network import Relay
from kit.table import TURN, play_until, press

pytestmark = pytest.mark.slow


def played():
    return verified(*Path().glob("runs/*/matches.jsonl"))


def test_a_move_made_during_a_cut_is_made_once(open_site, page):
    url = open_site("play", "greedy")
    with Relay(target := urlsplit(url).netloc) as relay:
        page.goto(f"http://{relay.address}/")
        page.locator(TURN).first.wait_for()
        relay.target = None
        relay.cut()
        page.locator(TURN).first.click()
        expect(page.locator("#prompt")).to_contain_text("your choice is kept")
        time.sleep(1.5)
        relay.target = target
        page.locator(TURN).first.wait_for()
        assert fetch(url + "table/state")[1].count("You played") == 1

        def lose_the_answer(route):
            route.fetch()
            route.abort()

        page.route("**/table/move", lose_the_answer, times=1)
        with page.expect_response("**/table/move") as again:
            press(page.locator(TURN).first)
        assert again.value.json() == {"made": False}
        page.locator(TURN).first.wait_for()
        state = fetch(url + "table/state")[1]
        assert state.count("You played") + state.count("You passed") == 2


def test_a_bot_is_mended_broken_and_changed_between_matches(open_site, hurried, spawn):
    page, prompt = hurried, hurried.locator("#prompt")

    def change_and_play(act, build="true"):
        write_bot("mine/bot.py", act)
        write("mine/bot.toml", f'build = "{build}"\nrun = "bot.py"')
        press(page.locator("#again"))

    write_bot("mine/bot.py", "1 / 0")
    page.goto(open_site("play", "mine"))
    play_until(page)
    expect(prompt).to_have_text("mine forfeited: it crashed. You won the match by forfeit.")
    expect(page.locator("#error")).to_contain_text("ZeroDivisionError")
    assert "Traceback" in Path(page.locator("#log-path").inner_text().split(" is ")[1]).read_text()

    change_and_play("pass", build="echo no such luck; false")
    expect(page.locator("#error")).to_contain_text("no such luck")
    for note in "mended", "changed":
        change_and_play(f"return view.legal[0].with_note('{note}')")
        page.locator(TURN).first.wait_for()
        play_until(page)
        assert set(played()[-1]["notes"].values()) == {note}

    change_and_play("time.sleep(600)")
    play_until(page, "#end")
    expect(prompt).to_contain_text("mine is taking long")
    press(page.locator("#end"))
    expect(prompt).to_contain_text("mine forfeited: it ran out of time.")
    write_bot("mine/bot.py")
    command = page.locator("#debug").inner_text().replace("zsir", "$PYTHON -m zsir_arena", 1)
    debugged = spawn("sh", "-c", command, cwd="/", env={"PYTHON": sys.executable})
    assert "was forfeited, now" in debugged.finish().out

    open_site.process.process.send_signal(signal.SIGINT)
    assert "has 4 matches. To see: zsir view runs/" in open_site.process.finish(130).err
    expect(prompt).to_contain_text("Is zsir play still running?")


def test_keys_choose_calls_alike_and_a_deals_end_outlasts_a_reload(open_site, hurried):
    page = hurried
    page.goto(open_site("play", "greedy", "--players=4", "--target=5"))
    page.locator(TURN).first.wait_for()
    page.get_by_label("no call").focus()
    for _ in range(2):
        page.locator(TURN).first.wait_for()
        page.keyboard.press("ArrowRight")
        expect(page.get_by_label("grease", exact=True)).to_be_checked()
        expect(page.locator("#meaning")).to_contain_text("put an ace or a ten on it")
        page.keyboard.press("p" if page.locator("#pass").is_visible() else "1")
        expect(page.get_by_label("no call")).to_be_focused()
    assert page.locator(".plate").all_text_contents()[1::2] == ["1greedy", "3greedy"]
    expect(page.locator("#log")).to_contain_text("greedy (seat ")

    play_until(page, "#next-deal")
    page.keyboard.press("Enter")  # a second one, after the last card
    time.sleep(0.3)  # fifteen seconds, to this page
    expect(page.locator(".deal-result")).to_contain_text("won the deal")
    expect(page.locator("#score")).to_contain_text("Deal 1")
    page.reload()
    expect(page.locator(".deal-result")).to_contain_text("won the deal")
    expect(page.locator("#score")).to_contain_text("Deal 1")
    press(page.locator("#next-deal"))
    expect(page.locator("#score")).to_contain_text("Deal 2")
    page.reload()
    expect(page.locator("#score")).to_contain_text("Deal 2")


def test_a_second_tap_or_key_chooses_nothing(open_site, hurried):
    page = hurried
    write_bot("mine.py", "assert match")
    page.goto(open_site("play", "mine.py", "--players=4"))
    play_until(page)
    # The pause after a choice lasts until the test ends it, however slow this machine is.
    page.evaluate("""{
        const soon = setTimeout;
        window.setTimeout = (run, ms) => ms == 450 ? (window.endPause = run) : soon(run, ms);
    }; 0""")
    page.locator("#again").click()
    expect(page.locator(".hand button")).to_have_count(4)
    page.locator(".hand button").first.click(force=True)
    page.keyboard.press("1")
    expect(page.locator(TURN)).to_have_count(0)
    page.evaluate("endPause()")
    expect(page.locator(TURN)).to_have_count(4)
    assert "You played" not in fetch(page.url + "table/state")[1]


def places(page, selector):
    """Each one's place across the screen. A card that may be played is lifted a little."""
    script = "all => all.map(e => e.getBoundingClientRect()).map(box => [box.x, box.width])"
    return page.locator(selector).evaluate_all(script)


def play_to_a_choice_of_passing(page):
    while True:
        page.locator(f"{TURN}, #again:visible").first.wait_for()
        if page.locator("#prompt").inner_text() == "Capture again, or pass.":
            return
        page.locator(f"{TURN}, #again:visible").first.dispatch_event("click")


def test_no_control_moves_under_a_finger_and_a_hints_pass_passes(open_site, hurried):
    page = hurried
    page.set_viewport_size({"width": 320, "height": 568})
    page.goto(url := open_site("play", "greedy"))
    play_to_a_choice_of_passing(page)

    def layout():
        boxes = [page.locator(part).bounding_box() for part in ("#table", "#hint", "#pass")]
        return boxes, places(page, ".hand button:has([data-card])")

    before, passes = layout(), fetch(url + "table/state")[1].count("You passed")
    table, hint, _ = before[0]
    for _ in range(2):
        page.mouse.click(hint["x"] + hint["width"] / 2, hint["y"] + hint["height"] / 2)
        expect(page.locator("#prompt")).to_contain_text("The champion chooses")
        assert layout() == before
    assert fetch(url + "table/state")[1].count("You passed") == passes
    tile = page.locator(".hand button:has(.passing)")
    assert tile.bounding_box()["x"] + tile.bounding_box()["width"] <= 320
    tile.click()
    eventually(lambda: fetch(url + "table/state")[1].count("You passed") == passes + 1)
    play_until(page)
    assert page.locator("#table").bounding_box() == table


def test_a_second_enter_keeps_the_result(open_site, hurried):
    page = hurried
    page.goto(url := open_site("play", "greedy"))
    choices = page.locator(f"{TURN}, #again:visible")
    while choices.first.wait_for() or not page.is_visible("#again"):
        press(choices.first)
    page.keyboard.press("Enter")
    expect(page.locator("#prompt")).to_be_focused()
    expect(page.locator("#prompt")).to_contain_text("won the match")
    assert json.loads(fetch(url + "table/state")[1])["over"]


@pytest.mark.parametrize(
    ("bot", "file", "renamed"),
    [("mine.py",) * 3, ("mine", "mine/bot.py", "mine"), ("mine", "mine/bot.py", "mine/bot.py")],
)
def test_a_bot_that_has_gone_is_a_message(open_site, hurried, bot, file, renamed):
    page = hurried
    write_bot(file, "assert match")
    page.goto(open_site("play", bot))
    play_until(page)
    Path(renamed).rename("elsewhere")
    press(page.locator("#again"))
    expect(page.locator("#prompt")).to_contain_text("A bot cannot play")
    expect(page.locator("#error")).to_contain_text("mine")
    Path("elsewhere").rename(renamed)
    press(page.locator("#again"))
    expect(page.locator(TURN)).to_have_count(4)


def test_a_hint_that_was_followed_is_what_the_review_prefers(open_site, hurried):
    page = hurried
    page.goto(open_site("play", "greedy"))
    hinted = []
    while page.locator("#hint:visible, #again:visible").wait_for() or page.is_visible("#hint"):
        press(page.locator("#hint"))
        best = page.locator(".held:has(.best) button").first
        best.wait_for()
        hinted.append(page.locator(".value").all_inner_texts())
        press(best)
    page.set_viewport_size({"width": 320, "height": 568})
    press(page.locator("#review"))
    expect(page.locator("#mistakes")).to_have_text("No mistakes", timeout=60_000)
    assert page.evaluate("scrollY") == 0, "the review opens at the trick"
    (record,) = played()
    decisions = json.loads(fetch(page.url.partition("#")[0] + "review")[1])["decisions"]
    compared = [
        (decisions[n], shown)
        for n, shown in zip(record["notes"], hinted, strict=True)
        if n in decisions
    ]
    assert compared
    for decision, shown in compared:
        assert decision["better"] == decision["played"]
        assert sorted(int(text[:-1]) / 100 for text in shown) == pytest.approx(
            sorted(decision["values"].values()), abs=0.0051
        )


def test_a_slow_hint_is_waited_for(open_site, page, patched):
    patched("""
import os, trio
from zsir_arena.review.judge import Judge
hint = Judge.hint
async def slow(judge, turn):
    while not os.path.exists("go"):
        await trio.sleep(0.05)
    return await hint(judge, turn)
Judge.hint = slow
""")
    page.goto(open_site("play", "greedy"))
    page.locator("#hint").click()
    for _ in range(4):  # longer than the browser waits for any one answer
        assert page.wait_for_event("response", lambda r: r.url.endswith("/hint")).ok
        assert page.locator("#prompt").inner_text() == "The champion is thinking…"
    write("go", "")
    expect(page.locator("#prompt")).to_contain_text("The champion chooses", timeout=60_000)

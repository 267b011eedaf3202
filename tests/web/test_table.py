"""A person's table in real use: cut connections, bots under repair, keys and fingers."""

import signal
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from kit.bots import write, write_bot
from kit.commands import fetch, verified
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


def test_keys_choose_calls_alike_and_a_deals_end_waits(open_site, hurried):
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
    expect(page.locator("#next-deal")).to_be_focused()
    time.sleep(0.3)  # fifteen seconds, to this page
    expect(page.locator(".deal-result")).to_contain_text("won the deal")
    expect(page.locator("#score")).to_contain_text("Deal 1")
    page.keyboard.press("Enter")
    expect(page.locator("#score")).to_contain_text("Deal 2")


def test_a_second_tap_chooses_nothing(open_site, page):
    write_bot("mine.py", "assert match")
    page.goto(open_site("play", "mine.py", "--players=4"))
    play_until(page)
    # Time stands still, so however slow this machine is, the next click is a second tap.
    page.evaluate(
        "{ const later = setTimeout; setTimeout = (f, ms) => ms == 450 || later(f, ms) }; 0"
    )
    page.locator("#again").click()
    page.get_by_label("no beat").click()
    page.locator(TURN).first.click()
    expect(page.get_by_label("no call")).to_be_checked()
    assert "You played" not in fetch(page.url + "table/state")[1]

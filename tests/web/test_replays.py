"""Replays in real use: several files, files that grow, links and keys."""

import json
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from kit.bots import write, write_bot
from kit.commands import eventually, fetch
from kit.deals import foreign_record
from zsir_arena.web.scenes import scenes_of


def matches(url):
    return json.loads(fetch(url + "api/standings")[1])["matches"]


@pytest.mark.slow
def test_runs_are_viewed_together_and_followed(open_site, page):
    def line(seed, run, id, seats=("a", "b")):
        return json.dumps(foreign_record(seed, seats) | {"run": run, "id": id}) + "\n"

    write("runs/1/matches.jsonl", line(9, "four", "0", "abab"))
    write("runs/2/matches.jsonl", line(0, "one", "0") + line(1, "one", "odd/../id"))
    later = line(2, "two", "0", ["a", "Győző"]).replace("\\u0151", "ő").encode()
    cut = later.index("ő".encode()) + 1
    (growing := write("runs/3/matches.jsonl", "")).write_bytes(later[:cut])
    url = open_site("view", "runs")
    assert "For the others: --players 4 --target 1" in open_site.process.err
    page.goto(url + "matrix/")
    expect(page.locator(".matrix tbody tr")).to_have_count(2)
    with growing.open("ab") as file:
        file.write(later[cut:])
    write("runs/4/matches.jsonl", line(3, "three", "7") + "no record\n")
    expect(page.locator(".matrix tbody")).to_contain_text("Győző", timeout=30_000)
    eventually(lambda: matches(url) == 4)
    open_site.process.expect("No longer following it: runs/4/matches.jsonl, line 2")

    page.goto(url + "matches/0/")
    page.get_by_role("link", name="a v Győző").click()
    page.wait_for_url("**/matches/0~two/")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#debug")).to_contain_text("runs/3/matches.jsonl --match 0 --run two")
    for id, saved_as in ("7", "match-7.jsonl"), ("odd/../id", "match-odd____id.jsonl"):
        page.goto(url)
        page.get_by_label("Find a match").fill(id)
        page.keyboard.press("Enter")
        expect(page.locator("h1 small")).to_have_text(f"match {id}")
        expect(page.get_by_text("Download the record")).to_have_attribute("download", saved_as)

    page.wait_for_load_state()
    open_site.process.stop()
    expect(page.get_by_role("alert")).to_contain_text("does not answer", timeout=30_000)
    Path("runs/5").mkdir()
    assert matches(open_site("view", "runs/2", "runs/3/matches.jsonl", "runs/5")) == 3
    assert "runs/5 holds no run's matches.jsonl" in open_site.process.err
    Path("runs/4/matches.jsonl").unlink()
    page.goto(open_site("view", "runs", "--match=0", "--run=four"))
    expect(page.locator(".plate")).to_have_count(4)


@pytest.mark.slow
def test_a_link_carries_the_view_and_a_seat_sees_only_its_own(zsir, open_site, page, spawn):
    act = "if view.deal_number: return view.unseen[0] if match else 1 / 0"
    write("bots/mine/bot.toml", 'run = "bot.py"\n[params]\ndepth = 3')
    bot = write_bot("bots/mine/bot.py", act).parent
    run = zsir("match", "greedy", bot, "--matches=2", "--target=5", "--seed=1", "--json")
    url = open_site("view", run.json["records"])
    page.goto(url + "matches/0/")
    expect(page.locator("#params")).to_contain_text("mine: depth=3")
    expect(page.locator("#score")).to_contain_text("Forfeit at move")
    page.keyboard.press("End")
    expect(page.locator("#error")).to_contain_text("ZeroDivisionError")

    page.goto(url + "matches/1/#deal-2")
    expect(page.locator("#said")).to_contain_text("Deal 2. First lead")
    page.locator("#seat").focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".deal-result")).to_contain_text("won the deal")
    page.keyboard.press("ArrowRight")
    assert page.url.endswith("#deal-2&seat=0")
    page.reload()
    expect(page.locator("#score")).to_contain_text("Deal 2")
    expect(page.locator(".top .hand [data-card]")).to_have_count(0)
    page.keyboard.press("End")
    expect(page.locator("#said")).to_have_text("mine forfeited: it gave an illegal answer.")
    assert "were legal" not in page.locator(".game").inner_html()
    page.locator("#seat").select_option("1")
    expect(page.locator("#said")).to_contain_text("were legal")
    command = page.locator("#debug").inner_text().replace("zsir", "$PYTHON -m zsir_arena", 1)
    debugged = spawn("sh", "-c", command, cwd="/", env={"PYTHON": sys.executable}).finish()
    assert "now forfeits" in debugged.out

    page.keyboard.press("Home")
    page.get_by_label("One move on").click()
    expect(page.locator(".pile:has(.led) [data-card]")).to_have_count(1)
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Pause")
    page.goto(url)
    page.get_by_role("link", name="greedy").click()
    expect(page.locator("tbody").first).to_contain_text("won as the opponent crashed")
    expect(page.locator(".opponents tbody")).to_contain_text("mine")
    expect(page.locator(".versions tbody")).to_contain_text("fixed")
    assert Path(run.json["records"]).read_text().count("ZeroDivisionError") == 1


def test_no_control_takes_input_before_its_script_has_come(records, open_site, page):
    held = []
    page.route("**/replay.js", lambda route: held.append(route))
    page.goto(open_site("view", "m.jsonl") + "matches/0/", wait_until="commit")
    page.locator("#match").wait_for(state="attached")
    controls = page.locator("main :is(button, input, select):visible")
    assert [control.is_enabled() for control in controls.all()] == [False] * 7
    eventually(lambda: page.evaluate("0") or held)[0].continue_()
    page.locator("#scrub").fill("2")
    expect(page.locator("#link")).to_have_text("Move 2")


@pytest.mark.parametrize(
    ("points", "award", "words"),
    [
        (40, 1, "at 40 each, by taking the last trick: 1 game point"),
        (60, 1, "by 60 points to 20: 1 game point"),
        (80, 2, "with all 80 points: 2 game points"),
        (80, 3, "with every trick: 3 game points"),
    ],
)
def test_a_deals_end_says_why_it_scored_so(points, award, words):
    def fits(record):
        (deal,) = record["deals"]
        return (max(deal["card_points"]), max(deal["game_points"])) == (points, award)

    record = next(filter(fits, map(foreign_record, range(100_000))))
    assert scenes_of(record)[-1]["result"].endswith(f"won the deal {words}.")


def test_slips_with_a_folder_of_runs(zsir):
    zsir("match", write_bot("mine.py"), "greedy", "--matches=2", "--seed=1")
    (run,) = Path("runs").glob("*/run.json")
    assert "with 2 replays" in zsir("view", *Path("runs").glob("[!.]*"), "--static=a").out
    assert "line 1" in zsir("view", run, "--static=b", status=1).message
    assert "no --match" in zsir("view", "runs", "--static=b", "--match=1", status=2).message
    assert "--judge" in zsir("view", "runs", "--static=b", "--judge=sampler", status=2).message
    assert "is not one run" in zsir("review", "runs", status=2).message
    low, high = zsir("review", run.parent, "--bot=mine", "--json").json["cost_interval"]
    assert -0.1 < low < high < 2
    zsir("tournament", "greedy", "random", "--dir=t", "--matches=2")
    assert "only matches of 2" in zsir("view", "t", "--players=4", "--static=b", status=2).message

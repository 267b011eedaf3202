"""Reviews in the browser: whose they are, what they say, and judges that take long."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from kit.bots import write, write_bot
from kit.deals import foreign_record

pytestmark = pytest.mark.slow

SEVENS_ARE_BAD = "return view.legal[0].with_values({m: (m.rank != '7') / 2 for m in view.legal})"
SHORT_LIMITS = """
from zsir_arena.review import judge
from zsir_arena.web import server, slow_answers
server.STALL_SECONDS, slow_answers.WAIT_SECONDS = 3, 0.2
"""


def view(open_site, seats, act=SEVENS_ARE_BAD, matches=4):
    write("m.jsonl", "\n".join(json.dumps(foreign_record(seed, seats)) for seed in range(matches)))
    return open_site("view", "m.jsonl", f"--judge={write_bot('judge.py', act, stateless=True)}")


@pytest.mark.parametrize(("seats", "reviewed"), [("ab", "b"), ("abac", "c"), ("abac", "b")])
def test_a_worst_move_opens_the_review_of_the_bot_that_made_it(
    open_site, page, zsir, seats, reviewed
):
    page.goto(view(open_site, seats) + "bots/2/")
    own = zsir("review", "m.jsonl", f"--bot={reviewed}", "--judge=judge.py", "--json").json
    page.get_by_role("link", name=re.compile(f"Review (its decisions|{reviewed})")).click()
    for _ in "from its page", "from a replay":
        expect(page.locator("#settled h1")).to_have_text(f"Review of {reviewed}", timeout=60_000)
        expect(page.locator(".figures dd").nth(1)).to_have_text(str(own["decisions"]))
        page.get_by_role("link", name="▶").first.click()
        expect(page.locator("#followed option:checked")).to_have_text(reviewed)
        expect(page.locator("#mistakes")).to_have_text(re.compile(r"\d+ mistake"))
        expect(page.locator("#said")).to_contain_text(f"{reviewed} played the seven")
        page.get_by_role("link", name="All its matches").click()


def test_the_dearest_habit_has_an_example_and_its_words_are_explained(open_site, page):
    page.goto(view(open_site, "ab", matches=12) + "bots/1/review/")
    page.locator("#settled").wait_for(timeout=60_000)
    habits = page.locator(".costs").first.locator("tbody th")
    names = [text.splitlines()[0].lower() for text in habits.all_inner_texts()]
    habits.first.get_by_role("link", name="See an example").click()
    expect(page.locator("#verdict")).to_contain_text(f"A mistake: {names[0]}.")
    page.get_by_role("link", name="a review\N{RIGHT SINGLE QUOTATION MARK}s words").click()
    rules = page.locator("article").inner_text().lower()
    ordinary = {"by", "that", "more", "opponents", "8", "9", "going"}
    for word in set(re.findall(r"\w+", " ".join(names))) - ordinary:
        assert word.removesuffix("ing") in rules


def test_two_chances_that_look_alike_are_not_set_against_each_other(open_site, page):
    act = SEVENS_ARE_BAD.replace("/ 2", "/ 500 + 0.58")
    page.goto(view(open_site, "ab", act) + "bots/1/review/")
    page.locator("#settled").wait_for(timeout=60_000)
    expect(page.get_by_role("link", name="▶")).to_have_count(0)
    page.goto(page.url + "../../../matches/0/")
    expect(page.locator("#mistakes")).to_have_text("No mistakes")
    verdicts = set()
    for _ in range(32):
        page.keyboard.press("ArrowRight")
        verdicts.add(page.locator("#verdict").text_content())
    assert verdicts - {""} == {"The judge agrees: 58% to win.", "As good as any move: 58% to win."}


def test_a_judge_may_take_longer_than_a_connection_lasts(open_site, page, patched):
    patched(SHORT_LIMITS)
    act = f"import os\nwhile not os.path.exists({str(Path('go').absolute())!r}): time.sleep(0.05)\n"
    page.goto(view(open_site, "ab", act + SEVENS_ARE_BAD) + "matches/0/")
    for _ in range(20):  # four seconds or more
        assert page.wait_for_event("response", lambda r: r.url.endswith("/review")).ok
    expect(page.locator("#mistakes")).to_have_text("Still judging…")
    write("go", "")
    expect(page.locator("#mistakes")).to_contain_text("istake", timeout=60_000)


def test_a_judge_that_hangs_is_an_error(open_site, page, patched):
    patched(SHORT_LIMITS + "judge._PATIENCE_SECONDS = 4")
    page.goto(view(open_site, "ab", "time.sleep(600)") + "matches/0/")
    expect(page.locator("#mistakes")).to_contain_text("judge failed as the judge", timeout=60_000)

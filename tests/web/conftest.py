import json
import shutil

import pytest
from playwright.sync_api import sync_playwright

from kit.commands import eventually, need
from kit.deals import foreign_record

HOSTILE = "<img src=x onerror=document.title='hacked'></script>"


@pytest.fixture
def page():
    """Any error in its console, or request to another host, fails the test."""
    need("chromium")
    troubles = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.on("console", lambda line: line.type == "error" and troubles.append(line.text))
        page.on("pageerror", troubles.append)
        page.on("request", lambda sent: "//127.0.0.1:" in sent.url or troubles.append(sent.url))
        yield page
        browser.close()
    assert troubles == []


@pytest.fixture
def open_site(start_zsir):
    def start(*arguments):
        process = start_zsir(*arguments)
        process.expect("Open that")
        return eventually(lambda: process.out.strip())

    return start


@pytest.fixture
def records(here):
    """Thirty plain matches, and then a forfeit in which every text is hostile."""
    records = [foreign_record(seed, ["greedy", "ab"[seed % 2]], 5) for seed in range(30)]
    forfeit = foreign_record(30, ["greedy", HOSTILE], 5)
    first = forfeit["deals"][0]
    first |= {"moves": first["moves"][:2], "card_points": [0, 0], "game_points": [0, 0]}
    forfeit |= {"deals": [first], "ending": "crash", "winner": 0, "params": [{}, {"hush": 1}]}
    forfeit |= {"fault": {"seat": 1, "reason": HOSTILE}, "notes": {"1": f"hush {HOSTILE}"}}
    records.append(forfeit)
    (here / "m.jsonl").write_text("\n".join(map(json.dumps, records)))
    return records

import json
import os
import re
import shutil
from textwrap import indent

import pytest
from playwright.sync_api import sync_playwright

from kit.bots import write
from kit.commands import eventually, need
from kit.deals import foreign_record
from kit.table import HURRY

SHELL = "chromium-headless-shell"
HOSTILE = "<img src=x onerror=document.title='hacked'></script>"


@pytest.fixture(scope="module")
def browser():
    # The headless shell takes half the processor time of the whole browser.
    program = SHELL if shutil.which(SHELL) else "chromium"
    need(program)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=shutil.which(program))
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    """Any error in its console, or request to another host, fails the test. A cut connection is
    the test's own doing."""
    troubles, page = [], browser.new_page()
    own = re.compile(r"https?://127\.0\.0\.1:|file:|data:|blob:")
    page.on("console", lambda line: line.type == "error" and troubles.append(line.text))
    page.on("pageerror", lambda error: troubles.append(str(error)))
    page.on("request", lambda sent: own.match(sent.url) or troubles.append(sent.url))
    yield page
    page.close()
    assert [trouble for trouble in troubles if "net::ERR_" not in trouble] == []


@pytest.fixture
def hurried(page):
    """The page, with its pauses a fiftieth as long."""
    page.add_init_script(HURRY)
    return page


@pytest.fixture
def open_site(start_zsir):
    def start(*arguments):
        process = start_zsir(*arguments)
        process.expect("Open that")
        start.process = process
        return eventually(lambda: process.out.strip())

    return start


@pytest.fixture
def patched(here, monkeypatch):
    """Gives the commands that are started afterwards other limits, or another function."""

    def patch(code):
        start = "import sys\nif {'view', 'play'} & set(sys.orig_argv):\n"
        write("patch/sitecustomize.py", start + indent(code, "    "))
        monkeypatch.setenv("PYTHONPATH", str(here / "patch"), prepend=os.pathsep)

    return patch


@pytest.fixture
def records(here):
    """Thirty plain matches, and then a forfeit in which every text is hostile."""
    records = [foreign_record(seed, ["greedy", "ab"[seed % 2]], 5) for seed in range(30)]
    forfeit = foreign_record(30, ["greedy", HOSTILE], 5)
    first = forfeit["deals"][0]
    first |= {"moves": first["moves"][:2], "card_points": [0, 0], "game_points": [0, 0]}
    forfeit |= {"deals": [first], "ending": "crash", "winner": 0, "params": [{}, {"hush": 1}]}
    forfeit |= {
        "fault": {"seat": 1, "reason": HOSTILE, "error": "hush"},
        "notes": {"1": f"hush {HOSTILE}"},
    }
    records.append(forfeit)
    (here / "m.jsonl").write_text("\n".join(map(json.dumps, records)))
    return records

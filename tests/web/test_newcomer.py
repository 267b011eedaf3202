"""A ladder where entrants serve themselves, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from kit.bots import write
from kit.commands import PATIENCE
from kit.ladder import Served
from kit.visitor import PASSWORD

expect.set_options(timeout=PATIENCE * 1000)
FEW_MATCHES = 'built_ins = ["random"]\nmost_matches = 2\n'


def sign_up(page, link, login):
    """By the keyboard alone."""
    page.goto(link)
    page.get_by_label("User name").focus()
    page.keyboard.type(login)
    page.keyboard.press("Tab")
    page.keyboard.type(f"{PASSWORD}\n")
    expect(page.get_by_role("heading", name="My page")).to_be_visible()


def upload(page, region, file, name=""):
    section = page.get_by_role("region", name=region, exact=True)
    section.get_by_label("A zip or").set_input_files(file)
    section.get_by_label("Public name").fill(name)
    section.get_by_role("button", name="Upload").dblclick()
    return section


@pytest.mark.slow
def test_from_one_link_to_a_rated_bot_in_two_divisions(zsir, start_zsir, page, browser, here):
    write("l/ladder.toml", f"{FEW_MATCHES}[divisions.solo]\n[divisions.pairs]\nplayers = 4\n")
    Served(start_zsir)
    link = zsir("user", "invite", "--dir=l").out.strip()

    page.set_viewport_size({"width": 360, "height": 700})
    sign_up(page, link, "anna")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the Python starter").first.click()
    download.value.save_as(starter := here / download.value.suggested_filename)
    for division in "solo", "pairs":
        with page.expect_navigation():
            upload(page, division, starter, "acorn")
    for division in "solo", "pairs":
        section = page.get_by_role("region", name=division, exact=True)
        expect(section.get_by_role("row", name=re.compile(r"acorn.* \d+ match"))).to_be_visible()
        expect(section).to_contain_text("1 of 20 new versions")
    expect(page.get_by_text(re.compile(r"built and run with python\s3"))).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.get_by_role("link", name="Team and tokens").click()
    page.get_by_role("button", name="Make a link").click()
    mate = browser.new_page()
    sign_up(mate, page.locator("[data-link]").inner_text(), "bela")
    expect(mate.get_by_role("link", name="acorn")).to_have_count(2)
    mate.get_by_role("link", name="acorn").last.click()
    mate.get_by_role("link", name="▶").first.click()
    expect(mate.get_by_role("button", name="Play")).to_be_enabled()
    mate.get_by_role("link", name="Standings").click()
    mate.get_by_role("link", name="pairs").click()
    expect(mate.get_by_text("4 players")).to_be_visible()
    mate.get_by_role("link", name="My page").click()
    expect(mate.get_by_role("heading", name="My page")).to_be_visible()
    mate.close()

"""The docs' commands and code are run, and their links followed."""

import importlib.util
import re
import subprocess
import sys

import pytest

from kit.bots import write
from kit.commands import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(
    r'^```(sh|python|toml(?= file))(?: file=(\S+)| expect="(.*?)")?\n(.*?)^```', re.M | re.S
)


@pytest.mark.parametrize(
    "page",
    ["docs/writing-a-bot.md", "docs/rl.md", "docs/library.md", "docs/teaching.md", "README.md"],
)
@pytest.mark.slow
def test_following_a_page(here, page):
    blocks = BLOCK.findall((ROOT / page).read_text())
    assert blocks
    for language, file, expected, code in blocks:
        if file:
            write(file, code)
            continue
        if "import pandas" in code and not importlib.util.find_spec("pandas"):
            compile(code, page, "exec")  # pandas is no dependency, so it runs only where installed
            continue
        code = re.sub("(?m)^pip install .*", "", code)  # test_install.py does that
        command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, code + done.stdout + done.stderr
        assert expected in done.stdout
        assert "forfeited" not in done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]

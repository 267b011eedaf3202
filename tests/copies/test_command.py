import json
from pathlib import Path

import pytest

from kit.bots import write, write_bot
from kit.commands import ROOT, need
from zsir_arena.bots.cache import BuildCache
from zsir_arena.bots.load import Loader
from zsir_arena.bots.spec import read_spec
from zsir_arena.copies import asking
from zsir_arena.copies.report import CopiesReport
from zsir_arena.copies.results import odd_results
from zsir_arena.copies.turns import TURNS, choose_turns
from zsir_arena.store.store import Store
from zsir_arena.workers.kept_bots import open_kept_bots


@pytest.mark.slow
def test_a_class_in_the_sandbox(zsir):
    need("bwrap")
    starter = (ROOT / "example_bots/python/bot.py").read_text()
    bots = [
        write("wrapper.py", "import zsir.bots.champion as c, zsir\nzsir.run(c.act)"),
        write("starter1.py", starter),
        write("starter2.py", starter),
        write_bot("high.py", "print('asked'); return max(view.legal)"),
        write_bot("port.py", "return sorted(view.legal)[-1]"),
        write_bot("low.py", "return min(view.legal)"),
        write_bot("crash.py", "raise ValueError"),
        write_bot("hang.py", "time.sleep(1000)"),
    ]
    zsir("tournament", *bots, "--dir=cup", "--matches=1", "--move-time=50ms", "--reserve=100ms")

    def kept():
        with Store(Path("cup")) as store:
            versions = store.bots.versions()
            return versions, [store.bots.log(v.id) for v in versions], store.matches.count()

    before = kept()
    data = json.loads(zsir("copies", "cup", "--json").out)
    report = CopiesReport.from_dict(data)
    assert json.loads(json.dumps(report.as_dict())) == data
    assert [pair.bots for pair in report.pairs] == [("wrapper", "champion"), ("high", "port")]
    assert report.starters == ["starter1", "starter2"]
    assert [bot.bot for bot in report.not_compared] == ["crash", "hang"]
    assert kept() == before


def test_an_empty_ladder(zsir):
    zsir("user", "add", "ada", "--dir=l")
    assert zsir("copies", "l", "--trusted").out == "No pair stands out among 0 bots.\n"
    assert "no division 'x'" in zsir("copies", "l", "--division=x", status=1).err
    assert "holds no tournament or ladder" in zsir("copies", "elsewhere", status=1).err
    with Store(Path("l")) as store:
        assert odd_results(store) == []


async def test_a_bot_that_hangs_keeps_its_earlier_answers(here, monkeypatch):
    monkeypatch.setattr(asking, "_LONGEST_JOB_SECONDS", 1.5)
    with Store(here / "s", create=True) as store:
        matches = choose_turns(store.folder, store.division)
    assert sum(match.turns for match in matches) >= TURNS
    write_bot("bot.py", "if match == 1: time.sleep(1000)")
    with Loader() as loader:
        programs = await loader.load([read_spec("bot.py")])
        async with open_kept_bots(BuildCache.of(here / "c", True, 0)) as bots, bots.apart():
            asked = await asking.AskTurns(tuple(programs), matches).run(bots, print)
    assert list(map(len, asked.moves)) == [matches[0].turns, 0]

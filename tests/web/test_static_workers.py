import pytest

from kit.packs import unpacked
from zsir_arena.web import packs, static_site


@pytest.mark.slow
def test_workers_write_the_site_that_one_process_would(zsir, monkeypatch):
    zsir("match", "greedy", "random", "--matches=30", "--out=m.jsonl", "--no-adjust")
    monkeypatch.setattr(packs, "_PAGES_IN_A_PACK", 10)
    zsir("view", "m.jsonl", "--static=alone")
    monkeypatch.setattr(static_site, "_PACKS_WORTH_A_WORKER", 1)
    monkeypatch.setattr(static_site, "cores", lambda: 2)
    zsir("view", "m.jsonl", "--static=shared")
    assert unpacked("shared") == unpacked("alone")

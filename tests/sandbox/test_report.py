"""What `zsir match` and `zsir check` say of a sandboxed bot's memory and start."""

from kit.bots import write_stdio_bot
from zsir_arena.common.system import cores

MIB = 2**20
SPIKE = "len(b'x' * 60 * 2**20)"


def test_a_bot_that_dies_at_its_first_turn_is_measured(zsir):
    write_stdio_bot("brief", "os._exit(1)", top=f"{SPIKE}; time.sleep(0.1)")
    write_stdio_bot("lean")
    options = "--sandbox", "--memory=200MiB", "--matches=2", "--out=m.jsonl"
    result = zsir("match", "brief", "lean", *options, "--json").json
    assert result["peak_memory"]["brief"] > 60 * MIB > result["peak_memory"]["lean"] > MIB
    assert result["start_seconds"]["brief"] >= 0.1
    assert result["limits"] == {"memory": 200 * MIB, "start_seconds": 30}
    shown = zsir("match", "--resume=m.jsonl").out
    assert f"{result['peak_memory']['brief'] / 200 / MIB:.0%}" in shown.partition("peak memory")[2]


def test_a_workers_table_counts(zsir):
    """A bot that does not get match 0 is at the second table, or else there is no such table."""
    choose = f"""
    if not seen:
        seen.append(table)
        time.sleep(0.5) if table["matchId"] == "0" else {SPIKE}
    elif seen[0]["matchId"] == "0":
        time.sleep(0.02)
    """
    write_stdio_bot("mine", choose, top="seen = []")
    result = zsir("match", "mine", "mine", "--sandbox", "--matches=60", "--jobs=2", "--json").json
    assert (result["peak_memory"]["mine"] > 60 * MIB) == (cores() > 1)


def test_check_measures_every_launch(zsir):
    write_stdio_bot("mine", f"if turn['seat'] == 3: {SPIKE}")
    result = zsir("check", "mine", "--sandbox", "--json").json
    assert result["passed"]
    assert result["peak_memory"]["mine"] > 60 * MIB
    assert 0 < result["start_seconds"]["mine"] < result["limits"]["start_seconds"]

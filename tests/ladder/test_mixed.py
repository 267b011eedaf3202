"""A mixed division, with hosted and remote bots."""

import json
import time
from pathlib import Path

import pytest

from kit.bots import write, write_stdio_bot
from kit.commands import eventually, stored
from kit.ladder import Served
from kit.network import Relay
from zsir_arena.common.errors import ArenaError
from zsir_arena.ladder.config import load_config
from zsir_arena.records.format import time_of
from zsir_arena.store.store import Store


@pytest.mark.slow
def test_no_table_lets_anybody_see_a_second_hand(zsir, start_zsir, as_holder, here):
    settings = {"mixed": True, "built_ins": ["random", "greedy"], "settled_within": 1}
    ladder = Served(start_zsir, "--trusted", **settings)
    tokens = {name: ladder.account(name) for name in "abc"}
    listen = f"open('{here}/heard', 'a').write(line)"
    write_stdio_bot(
        "bot",
        f"assert not os.path.exists('{here}/' + json.loads(os.environ['ZSIR_PARAMS'])['n'])",
        listen,
    )
    write("bot/bot.toml", Path("bot/bot.toml").read_text() + '\n[params]\nn = ""\n')

    def submit(name):
        as_holder(tokens[name[0]], "submit", f"{name}=bot,n={name}", *ladder.access)

    def listed():
        return {v["name"]: v for v in zsir("bot", "list", "--dir=l", "--json").json["versions"]}

    def played_since(moment):
        with Store(Path("l")) as store:
            records = list(map(json.loads, store.matches.records()))
        return {name for r in records if time_of(r) > moment for name in r["seats"]}

    submit("a-hosted")
    eventually(lambda: listed()["a-hosted"]["activity"] == "no opponent")
    submit("c-hosted")
    with Relay(ladder.address) as relay:
        for name in "a-remote", "b-remote":
            bot, server = f"{name}=bot,n={name}", f"--server={relay.address}"
            start_zsir("connect", bot, server, env={"ZSIR_TOKEN": tokens[name[0]]})
        for name in "a-remote", "b-remote":
            ladder.await_matches(name)
        relay.cut()
        cut = time.time()
        eventually(lambda: {"a-remote", "b-remote"} <= played_since(cut))
        assert {record["ending"] for record in stored("l")} == {"played"}
        write("c-hosted", "")
        eventually(lambda: listed()["c-hosted"]["activity"].startswith("paused"))
    ladder.process.stop()

    for seats in (record["seats"] for record in stored("l")):
        assert len({name.partition("-")[0] for name in seats}) == 4
        assert sum(name.endswith("remote") for name in seats) <= 1
    assert [name for name, version in listed().items() if version["reason"]] == ["c-hosted"]
    heard = [line for line in Path("heard").read_text().splitlines() if "welcome" not in line]
    assert heard
    assert not [line for line in heard if "greedy" in line or "-hosted" in line]
    Path("all.jsonl").write_text(zsir("export", "l").out)
    for rated in zsir("rate", "all.jsonl", "--json").json["ratings"]:
        assert rated["rating"] == listed()[rated["name"]]["rating"]


def test_mixed_means_four_players(here):
    write("ladder.toml", "[divisions.a]\nmixed = true")
    assert load_config(here).by_division()["a"].format.players == 4
    write("ladder.toml", "players = 2\n[divisions.a]\nmixed = true")
    with pytest.raises(ArenaError, match="needs players = 4"):
        load_config(here)

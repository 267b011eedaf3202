"""`zsir tournament --top`, and the engine under it."""

import json
from collections import Counter
from pathlib import Path
from random import Random

import pytest
import trio

from kit.bots import write_stdio_bot
from kit.commands import eventually, stored
from kit.deals import foreign_record
from zsir_arena.common.errors import ArenasFault
from zsir_arena.common.format import Format
from zsir_arena.common.identity import Entrant
from zsir_arena.referee.match import Result
from zsir_arena.stats.duel import share_of
from zsir_arena.stats.luck import luck_of_matches
from zsir_arena.store.standings import Standings
from zsir_arena.store.store import Store
from zsir_arena.store.voiding import void_matches
from zsir_arena.tournament.final import FinalRounds, References
from zsir_arena.web.pages import Pages
from zsir_arena.web.site import Site
from zsir_arena.workers.jobs import Build, Compute, Played

STRENGTHS = {"a": 900, "b": 600, "c": 300, "d": 0, "e": -300, "mark": 2000}


class Pool:
    """Its bots win by their strengths. It cancels its `scope` after `most` matches."""

    size = 2

    def __init__(self, held=(), most=None):
        self.scope, self.played, self.planned = trio.CancelScope(), 0, 0
        self._held, self._most, self._rng = held, most, Random(0)

    async def run(self, job, report=None):
        await trio.lowlevel.checkpoint()
        if isinstance(job, Compute):
            self.planned += 1
            return job.function()
        names = [entrant.name for entrant in job.entrants]
        if isinstance(job, Build):
            if names[0] in self._held:
                raise ArenasFault(names[0], "found no room on the disk")
            return ""
        for number in job.job.numbers:
            won = self._rng.random() < share_of(STRENGTHS[names[0]] - STRENGTHS[names[1]])
            record = foreign_record(number, names) | {"fault": None, "winner": 0 if won else 1}
            report((Result(record, []), 0.0))
            self.played += 1
            if self.played == self._most:
                self.scope.cancel()
            await trio.lowlevel.checkpoint()
        return Played()


@pytest.fixture
def store(here):
    with Store(here, create=True, kind="tournament") as store:
        store.keep_format(Format())
        for name in reversed(STRENGTHS):
            bot = store.bots.add_bot(Entrant(name))
            store.bots.make_current(store.bots.add_version(bot, Entrant(name, name)))
        yield store


async def play(store, pool):
    mark, *field = store.bots.versions()
    references = References([mark], 120)
    final = FinalRounds(store, pool, pool, field, Format(), 2, 10, True, [].append, references)
    with pool.scope:
        return await final.play_out()


def ranks(store):
    return [(row.rank, row.name) for row in Standings(store).rated.values()]


async def test_references_are_played_by_all_and_take_no_place(store):
    pool = Pool()
    assert await play(store, pool) is True
    assert pool.planned
    assert ranks(store) == [*enumerate("abcde", 1), (None, "mark")]
    standings = Standings(store)
    met = standings.results.scores(store.bots.named("mark"))
    assert [score.matches for score in met.values()] == [120] * 5
    assert all(map(standings.has_finished_the_final, standings.rated))
    without_a = standings.ranks(lambda entrant: entrant.name != "a")
    assert [(e.name, rank) for e, (rank, _) in without_a.items()][:2] == [("b", 1), ("c", 2)]


async def test_a_cancelled_final_has_a_result_and_goes_on_from_there(store):
    assert await play(store, Pool(most=70)) is None
    cut_short = Standings(store)
    assert cut_short.final.unsettled == [1, 2]
    assert not any(cut_short.has_finished_the_final(e) for e in cut_short.rated if e.name != "mark")
    assert await play(store, Pool())
    assert Standings(store).final.unsettled == []
    assert await play(store, again := Pool())
    assert again.played == 0


async def test_an_exclusion_replays_what_it_must(store):
    await play(store, first := Pool())
    store.bots.set_state(store.bots.named("b").bot, "excluded")
    assert await play(store, second := Pool())
    assert ranks(store)[:4] == list(enumerate("acde", 1))
    assert second.played < first.played / 4


async def test_the_only_bot_that_can_play_is_first(store):
    for name in "bcde":
        store.bots.set_state(store.bots.named(name).bot, "retired")
    assert await play(store, Pool())
    assert ranks(store) == [(1, "a"), (None, "mark")]
    assert "a is first, as it is the only bot" in Pages(Site(store, "Final")).standings()


async def test_a_held_bot_keeps_the_final_open(store):
    assert await play(store, Pool(held="a")) is False
    assert Standings(store).final.unsettled == [1, 2]
    assert await play(store, Pool()) is True
    assert ranks(store)[:2] == [(1, "a"), (2, "b")]


async def test_the_page_and_the_api_say_why_the_places_stand(store):
    await play(store, Pool())
    site = Site(store, "Final")
    first = json.loads(json.dumps(site.summary()))["final"]["places"][0]
    assert (first["name"], first["verdict"], first["confidence"]) == ("a", "settled", 0.95)
    assert [result["shown"] for result in first["against"]] == ["better"] * len(first["against"])
    page = Pages(site).standings()
    assert "The first 2 places are settled, with a joint confidence of 95%." in page
    assert f"{first['against'][0]['adjusted']:.1%}" in page


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--top=1", "--matches=10"], "--matches does not go with --top"),
        (["--top=1", "--gauntlet=greedy"], "--gauntlet does not go with --top"),
        (["--top=1", "--all-versions"], "--all-versions does not go with --top"),
        (["--margin=5"], "--margin needs --top"),
        (["--top=1", "--margin=0"], "--margin is from 1 to"),
        (["--top=1", "--margin=nan"], "--margin is from 1 to"),
    ],
)
def test_options_that_make_no_sense_are_refused(zsir, options, words):
    assert words in zsir("tournament", "greedy", "random", "--dir=t", *options, status=2).message
    assert not Path("t").exists()


@pytest.mark.slow
def test_a_real_final_keeps_each_matchs_luck_and_can_become_a_round_robin(zsir):
    write_stdio_bot("cheat", "move = 'nonsense'")
    bots = "random", "greedy", "cheat"
    result = zsir("tournament", *bots, "--dir=t", "--top=5", "--margin=20", "--trusted").out
    assert "The first 2 places are settled" in result
    assert "cheat   forfeited" in result
    zsir("bot", "retire", "cheat", "--dir=t")
    result = zsir("tournament", "--dir=t", "--json").json
    assert [row["name"] for row in result["ratings"]] == ["greedy", "random", "cheat"]
    assert (result["final"]["top"], result["final"]["margin"]) == (5, 20)

    records = stored("t")
    assert max(Counter(record["deals"][0]["deck"] for record in records).values()) == 1
    with Store(Path("t")) as store:
        duels = store.matches.wins.duels()
        # A forfeit keeps its luck, or a bot could choose which of its luck counts.
        luck = sum(duel.luck for duel in duels.values())
        assert luck == pytest.approx(sum(luck_of_matches(records)), abs=1e-3)
        void_matches(store, None, None, undo=False)
        assert Standings(store).final.unsettled == [1, 2]
        void_matches(store, None, None, undo=True)
        assert store.matches.wins.duels() == {p: pytest.approx(duel) for p, duel in duels.items()}

    assert "--forget top" in zsir("tournament", "--dir=t", "--matches=4", status=2).message
    assert (
        "final" not in zsir("tournament", "--dir=t", "--forget=top", "--matches=4", "--json").json
    )


@pytest.mark.slow
def test_it_resumes_after_a_kill_and_stops_at_its_budget(zsir, start_zsir):
    for name in "one", "two":
        write_stdio_bot(name, f"name = '{name}'", stateless=True)
    running = start_zsir(
        "tournament", "one", "two", "--dir=t", "--top=1", "--margin=1", "--trusted"
    )
    eventually(lambda: Path("t/cache").exists() and len(stored("t")) > 30)
    running.process.kill()
    running.process.wait()
    before = [record["id"] for record in stored("t")]
    stopped = zsir("tournament", "--dir=t", "--budget=2s")
    assert "Place 1 is not settled." in stopped.out
    assert "To go on: zsir tournament --dir t" in stopped.err
    ids = [record["id"] for record in stored("t")]
    assert ids[: len(before)] == before
    assert len(set(ids)) == len(ids)


@pytest.mark.slow
def test_a_dry_run_gives_a_finals_figures(zsir):
    said = zsir(
        "tournament", "greedy", "random", "--dir=t", "--top=1", "--dry-run", "--trusted"
    ).err
    assert "A final of 2 bots takes about" in said
    assert "would play" not in said

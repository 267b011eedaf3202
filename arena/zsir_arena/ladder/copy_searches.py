"""Searches a division for copies on the ladder's tables, when its organiser or its final asks."""

from dataclasses import replace

import trio

from zsir_arena.common.errors import ArenaError, first_error
from zsir_arena.copies.saved import asked_for, end_search
from zsir_arena.copies.search import find_copies
from zsir_arena.ladder.config import config_of
from zsir_arena.ladder.machine import Machine
from zsir_arena.store.store import Store
from zsir_arena.workers.pool import LocalPool

_WEIGHT = 0.5
_LOOK_SECONDS = 1.0


async def search_when_asked(site: Store, machine: Machine) -> None:
    while True:
        for number in await trio.to_thread.run_sync(asked_for, site):
            division = await trio.to_thread.run_sync(site.divisions.get, number)
            await _search(site.of(division), machine)
        await trio.sleep(_LOOK_SECONDS)


async def _search(store: Store, machine: Machine) -> None:
    tables = machine.tables.share(_WEIGHT, config_of(store.division).memory_bytes)
    report = None
    try:
        # It has a worker of its own, since one entrant's source can keep that busy for a minute.
        async with LocalPool([replace(machine.cache, sandbox=None)], nice=True) as computing:
            report = await find_copies(store, tables, computing)
    except* ArenaError as raised:
        why = str(first_error(raised))
        machine.monitor.log("search for copies failed", division=store.division.name, why=why)
    finally:
        machine.tables.shares.remove(tables)
    await trio.to_thread.run_sync(end_search, store, report)

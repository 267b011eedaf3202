"""From the sandbox's options to a workshop."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from zsir_arena.cli import options
from zsir_arena.cli.running import run_to_end
from zsir_arena.errors import ArenaError
from zsir_arena.hosting.finding import find_bot, read_spec
from zsir_arena.hosting.program import Bot
from zsir_arena.hosting.sandbox.sandbox import Sandbox
from zsir_arena.hosting.sandbox.walls import Limits
from zsir_arena.hosting.system import python_in
from zsir_arena.hosting.workshop import Entry, Workshop
from zsir_arena.ladder.intake import from_spec
from zsir_arena.quantities import LARGEST_BOT
from zsir_arena.work.crew import on_cores


def make_workshop(folder: Path, trusted: bool, memory: int, base_env: Path | None) -> Workshop:
    python = str(python_in(base_env.absolute())) if base_env else sys.executable
    if not Path(python).is_file():
        raise ArenaError(f"{base_env} is not a Python environment: there is no {python}.")
    sandbox = None if trusted else Sandbox(python, Limits(memory=memory))
    return Workshop(folder.absolute(), sandbox, python)


def confine(specs: Sequence[str], memory: int, tables: int) -> tuple[list[Bot], list[Workshop]]:
    """For `zsir match --sandbox`: the bots, built from snapshots, and a workshop for each table."""
    workshop = make_workshop(Path("runs", "cache"), False, memory, None)
    bots: list[Bot] = []
    limit = options.read_size("--max-size", LARGEST_BOT)

    async def build() -> None:
        assert workshop.sandbox
        await workshop.sandbox.prove()
        for spec in specs:
            if (parts := read_spec(spec)) and parts.word == "remote":
                bots.append(find_bot(spec))
                continue
            arrival = from_spec(spec, limit, workshop.stock)
            if arrival.failure:
                raise ArenaError(f"{spec}: {arrival.failure}.")
            built_in = arrival.origin if arrival.kind == "built-in" else ""
            entry = Entry(arrival.names[0], arrival.hash, json.loads(arrival.params), built_in)
            bots.append(await workshop.program(entry))

    run_to_end(build).exit()
    return bots, on_cores(workshop, tables)

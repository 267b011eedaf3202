"""The built-in bots as programs."""

import sys
from pathlib import Path

import zsir.bots
from zsir_arena.identity import Entrant
from zsir_arena.launch.program import Program, content_hash

# Each with the modules that decide its play, and so its version.
BUILT_IN = {"random": ["random"], "greedy": ["greedy"], "sampler": ["sampler", "greedy"]}


def built_in(which: str, name: str = "", python: str = sys.executable) -> Program:
    folder = Path(zsir.bots.__file__).parent
    hash = content_hash({f"{module}.py": folder / f"{module}.py" for module in BUILT_IN[which]})
    entrant = Entrant(name or which, hash, kind="built-in", origin=which)
    # -P keeps this folder's random.py from hiding the standard library's.
    return Program(entrant, (python, "-P", "-m", f"zsir.bots.{which}"), folder)

"""The built-in bots as programs."""

import sys
from pathlib import Path

import zsir.bots
from zsir_arena.common.identity import Entrant
from zsir_arena.launch.program import Program, content_hash, digest

# Each with the files that decide its play, and so its version.
BUILT_IN = {
    "random": ["random.py"],
    "greedy": ["greedy.py"],
    "sampler": ["sampler.py", "greedy.py"],
    "champion": ["champion.py", "champion.wasm"],
}
RESERVED = ("random", "greedy", "sampler")
"""No other bot gets these names. One that is called champion keeps its name."""


def built_in(which: str, name: str = "", python: str = sys.executable) -> Program:
    folder = Path(zsir.bots.__file__).parent
    hash = content_hash({file: digest(folder / file) for file in BUILT_IN[which]})
    entrant = Entrant(name or which, hash, kind="built-in", origin=which)
    # -P keeps this folder's random.py from hiding the standard library's.
    return Program(entrant, (python, "-P", "-m", f"zsir.bots.{which}"), folder)

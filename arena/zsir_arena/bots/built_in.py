"""The built-in bots as programs."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import zsir.bots
from zsir_arena.bots.params import read_params
from zsir_arena.common.errors import UsageError
from zsir_arena.common.identity import Entrant, canonical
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
_CHAMPIONS_GUESSES = 512


def built_in_params(which: str, settings: Sequence[str]) -> dict[str, Any]:
    """Read the parameters that follow a built-in. Only the champion has one."""
    if settings and which != "champion":
        raise UsageError(f"the built-in {which} has no parameters, so not {settings[0]}.")
    params = read_params(settings)
    for key, value in params.items():
        if key != "guesses":
            raise UsageError(
                f"the built-in champion's one parameter is guesses, not {key}. "
                "The copy that zsir new champion makes has more."
            )
        if type(value) is not int or not 0 <= value <= _CHAMPIONS_GUESSES:
            raise UsageError(
                f"the built-in champion's guesses are a whole number from 0 to "
                f"{_CHAMPIONS_GUESSES}, not {settings[0].partition('=')[2]!r}."
            )
    return params


def built_in(
    which: str, name: str = "", params: Mapping[str, Any] = {}, python: str = sys.executable
) -> Program:
    """Any parameters are part of its own name, so that it is never taken for the real one."""
    folder = Path(zsir.bots.__file__).parent
    hash = content_hash({file: digest(folder / file) for file in BUILT_IN[which]})
    name = name or ",".join([which, *(f"{key}={value}" for key, value in params.items())])
    entrant = Entrant(name, hash, canonical(params), kind="built-in", origin=which)
    # -P keeps this folder's random.py from hiding the standard library's.
    return Program(entrant, (python, "-P", "-m", f"zsir.bots.{which}"), folder, dict(params))

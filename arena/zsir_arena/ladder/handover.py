"""Writes out the versions that were current at a deadline, for a tournament."""

import re
from pathlib import Path

from zsir_arena.errors import ArenaError
from zsir_arena.hosting.names import Names
from zsir_arena.ladder.registry import Entered
from zsir_arena.ladder.store import Store


def write_bots(store: Store, out: Path, moment: float) -> list[tuple[Entered, Path]]:
    """A zip each. Remote bots have no code here, and excluded ones have no place."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ArenaError(f"{out} is not empty, and is left as it is. Choose a new folder.")
    names, written = Names(), []
    try:
        out.mkdir(parents=True, exist_ok=True)
        for entered in store.registry.current_at(moment):
            if entered.kind == "hosted" and entered.hash and not entered.excluded:
                stem = names.claim(re.sub(r"^[.-]|[^\w .,+-]", "_", entered.name)[:60], entered.id)
                path = out / f"{stem}.zip"
                path.write_bytes(store.registry.snapshot(entered.hash))
                written.append((entered, path))
    except OSError as error:
        for path in out.glob("*.zip"):  # some of the bots could pass for all of them
            path.unlink()
        raise ArenaError(f"cannot write in {out}: {error.strerror}.") from None
    return written

"""The bot in an author's folder."""

import os
from collections.abc import Callable
from pathlib import Path

from zsir_arena.hosting.building import build_if_changed, command_line
from zsir_arena.hosting.manifest import Manifest
from zsir_arena.hosting.names import tidy_name
from zsir_arena.hosting.program import Program, content_hash
from zsir_arena.hosting.python import interpreter_for
from zsir_arena.hosting.sources import files_in


def run_command(manifest: Manifest, folder: Path, python: Callable[[], str]) -> tuple[str, ...]:
    """A manifest's "python" is whichever interpreter the bot should run on."""
    first, *rest = manifest.run
    if first in ("python", "python3", "py"):
        return python(), *rest
    if first.lower().endswith(".py"):
        return python(), first, *rest
    own = Path(first).name != first or os.path.isfile(folder / first)
    return str(folder / first) if own else first, *rest


def from_folder(folder: Path, manifest: Manifest, say: Callable[[str], None]) -> Program:
    name = manifest.name or tidy_name(folder.name)
    if manifest.build:
        sources = build_if_changed(name, folder, command_line(manifest.build), manifest.run, say)
    else:
        # With no build, what it runs may be all that changes: target/release/my-bot, say.
        named = [folder / word for word in manifest.run if not Path(word).is_absolute()]
        sources = sorted(filter(os.path.isfile, {*files_in(folder), *named}))
    return Program(
        name,
        run_command(manifest, folder, lambda: interpreter_for(folder)),
        folder,
        tuple(sources),
        content_hash(sources, folder),
        dict(manifest.params),
        stdio=manifest.protocol == "stdio",
    )

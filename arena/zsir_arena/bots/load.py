"""Turns a command's BOT arguments into labelled bots for a table."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from zsir_arena.bots.built_in import BUILT_IN, built_in
from zsir_arena.bots.params import read_params
from zsir_arena.bots.python import interpreter_for, is_script
from zsir_arena.bots.spec import Spec, by_path
from zsir_arena.errors import Unfit
from zsir_arena.identity import Entrant, canonical, tell_apart, with_params
from zsir_arena.launch.program import Bot, Program, digest, entrant_of, renamed
from zsir_arena.quantities import LARGEST_BOT, read_size

if TYPE_CHECKING:
    from zsir_arena.bots.cache import BuildCache
    from zsir_arena.bots.finder import BotFiles

CACHE = Path("runs", "cache")


async def load_bots(specs: Sequence[Spec], sandboxed: "BuildCache | None" = None) -> list[Bot]:
    """By seat. The same bot twice on one side is one entrant, and on both sides two."""
    bots = {spec: await _load(spec, sandboxed) for spec in dict.fromkeys(specs)}
    # A built-in keeps its name, since ratings are pinned by it. A remote bot may name itself.
    seats = sorted(enumerate(specs), key=lambda seat: seat[1].word not in BUILT_IN)
    names = {(spec, at % 2): name for at, spec in seats if (name := entrant_of(bots[spec]).name)}
    labels = tell_apart(
        names,
        *(partial(_by_path, depth) for depth in (1, 2, 3)),
        lambda own, label, namesakes: with_params(
            entrant_of(bots[own[0]]), label, [entrant_of(bots[spec]) for spec, _ in namesakes]
        ),
    )
    return [renamed(bots[spec], labels.get((spec, at % 2), "")) for at, spec in enumerate(specs)]


def _by_path(depth: int, seat: tuple[Spec, int], label: str, namesakes: object) -> str:
    return by_path(depth)(seat[0], label, namesakes)


async def _load(spec: Spec, sandboxed: "BuildCache | None") -> Bot:
    if spec.word == "remote":
        return Entrant(spec.name, params=canonical(read_params(spec.settings)), kind="remote")
    if spec.word:
        return built_in(spec.word, spec.name)
    # Slow to load, and built-ins need none of it.
    from zsir_arena.bots.cache import BuildCache
    from zsir_arena.bots.finder import files_of, files_of_command, is_zip, locate
    from zsir_arena.bots.snapshot import naming, take_snapshot

    with naming(spec):
        if spec.command or not spec.path:
            path = None
        else:
            path = locate(spec.path, handed_in=bool(sandboxed))
        if sandboxed or (path and is_zip(path)):
            cache = sandboxed or BuildCache(CACHE.absolute())
            entrant = take_snapshot(spec, read_size("", LARGEST_BOT), cache.keep_snapshot)
            if entrant.failure:
                raise Unfit(entrant.failure)
            return await cache.program(entrant)
        files = files_of(path, False) if path else files_of_command(spec.command, False)
        return await _in_place(spec, files)


async def _in_place(spec: Spec, files: "BotFiles") -> Program:
    from zsir_arena.bots.build import build_in_place
    from zsir_arena.bots.files import VENDORED
    from zsir_arena.bots.finder import files_of

    folder, manifest, params = files.folder, files.manifest, files.params(spec)
    if manifest.build:
        await build_in_place(spec.name or manifest.name or folder.name, folder, manifest)
        files = files_of(folder, handed_in=False)
    # A bot that only appends to a log, or to a file that its command names, is still itself.
    sources = {
        file: digest(file)
        for name, file in files.kept.items()
        if isinstance(file, Path) and not name.startswith(VENDORED) and file.suffix != ".log"
        if not spec.command or file == spec.path or is_script(file)
    }
    stdio = manifest.protocol == "stdio"
    python = partial(interpreter_for, folder, () if stdio else sources)
    command = spec.command or manifest.model_copy(update={"run": files.run}).command_in(
        folder, python
    )
    return Program(files.entrant(spec), command, folder, params, stdio, sources=sources)

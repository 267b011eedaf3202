"""Packs a bot with its dependencies, since it will be built and run with no network."""

import re
import sys
import tempfile
from codecs import BOM_UTF8
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path

from zsir_arena.bots.archives import is_ours, open_up, pack_zip, unpack_zip
from zsir_arena.bots.build import run_step
from zsir_arena.bots.files import IGNORE_FILE
from zsir_arena.bots.finder import BotFiles, files_of
from zsir_arena.bots.manifest import Manifest, file_named, write_manifest
from zsir_arena.bots.requirements import REQUIREMENTS, read_requirements
from zsir_arena.bots.snapshot import naming, open_bot
from zsir_arena.bots.spec import Spec, spec_of_path
from zsir_arena.errors import ArenaError, UsageError
from zsir_arena.identity import Entrant
from zsir_arena.interrupts import run_to_end
from zsir_arena.output import writing_whole
from zsir_arena.text import say

# What these build runs on any machine, so it is built here. Other code is built by the arena.
_PORTABLE = ("package.json", "pom.xml", "build.gradle", "build.gradle.kts")


def list_files(spec: Spec) -> BotFiles | None:
    """What of it would be packed, unless it is a built-in or remote."""
    if spec.word:
        return None
    with naming(spec), open_bot(spec, sys.maxsize, handed_in=False) as files:
        return files


def pack(spec: Spec, limit: int, report: Callable[[BotFiles], None]) -> tuple[Entrant, bytes]:
    """The author's folder is left as it is. `report` is told what is in and what is out."""
    if spec.word:
        raise UsageError(f"{spec.word} has no files to pack: give a folder, a zip or a file.")
    with naming(spec), tempfile.TemporaryDirectory() as scratch:
        with open_bot(spec, limit, handed_in=False) as files:
            archive, entrant = pack_zip(files.kept, limit), files.entrant(spec)
        report(files)
        unpack_zip(BytesIO(archive), folder := Path(scratch), limit)
        open_up(folder)
        if listed := file_named(folder, REQUIREMENTS):
            read_requirements(listed)
        bundle = partial(_bundle, entrant.name, folder, files.manifest)
        if files.manifest.build and run_to_end(bundle):
            if (ignore_file := folder / IGNORE_FILE).exists():  # which must not drop the bundle
                kept = re.findall(rb"(?m)^!.*", ignore_file.read_bytes().removeprefix(BOM_UTF8))
                ignore_file.write_bytes(b"\n".join(kept))
            archive = pack_zip(files_of(folder, handed_in=False).kept, limit)
    return entrant, archive


def write_pack(
    path: Path, out: Path | None, limit: int, report: Callable[[BotFiles], None]
) -> Path:
    """Beside the bot, unless `out` says where."""
    whole = path.resolve()
    out = out or whole.with_name(f"{whole.name if whole.is_dir() else whole.stem}.zip")
    if out.exists() and not is_ours(out):
        raise ArenaError(f"{out} already exists, and zsir did not pack it. Choose another --out.")
    _, archive = pack(spec_of_path(whole), limit, report)
    with writing_whole(out) as draft:
        draft.write_bytes(archive)
    return out


async def _bundle(name: str, folder: Path, manifest: Manifest) -> bool:
    """Whether there was anything to add."""

    async def step(command: str) -> None:
        say(f"Packing {name}: {command}")
        await run_step(name, command, folder)

    if any((folder / marker).exists() for marker in _PORTABLE):
        await step(manifest.build_command)
        if (folder / "node_modules").is_dir():
            await step("npm prune --omit=dev --no-audit --no-fund")
        write_manifest(folder, manifest.model_copy(update={"build": None}))
    elif (folder / "vendor").exists():
        return False
    elif (folder / "go.mod").exists():
        await step("go mod vendor")
    elif (folder / "Cargo.toml").exists():
        (folder / ".cargo").mkdir(exist_ok=True)
        with (folder / ".cargo" / "config.toml").open("a") as config:
            config.write("\n")
        await step("cargo vendor >> .cargo/config.toml")
    else:
        return False
    return True

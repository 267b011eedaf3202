"""Packs a bot with its dependencies, since it will be built and run with no network."""

import re
import tempfile
from codecs import BOM_UTF8
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from zsir_arena.bots.archives import is_ours, pack_zip
from zsir_arena.bots.build import run_step
from zsir_arena.bots.files import IGNORE_FILE
from zsir_arena.bots.finder import version_at
from zsir_arena.bots.manifest import Manifest, file_named, write_manifest
from zsir_arena.bots.placing import place
from zsir_arena.bots.requirements import REQUIREMENTS, read_requirements
from zsir_arena.bots.resolver import Resolver, entrant_of, naming
from zsir_arena.bots.spec import Spec
from zsir_arena.bots.version import Version
from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.common.identity import Entrant
from zsir_arena.common.interrupts import run_to_end
from zsir_arena.common.notices import say
from zsir_arena.common.output import writing_whole

# What these build runs on any machine, so it is built here. Other code is built by the arena.
_PORTABLE = ("package.json", "pom.xml", "build.gradle", "build.gradle.kts")


def list_files(spec: Spec) -> Version | None:
    """Give the version that would be packed, unless the bot is a built-in or remote."""
    if spec.word:
        return None
    with naming(spec), ExitStack() as held:
        resolver = Resolver(held)
        return resolver.version(resolver.pin(spec))


def pack(
    spec: Spec, limit: int, report: Callable[[Version], None], with_settings: bool = False
) -> tuple[Entrant, bytes]:
    """The author's folder is left as it is. `report` is told what is in and what is out.

    If it is packed `with_settings`, a name and parameters that it was given go into its bot.toml.
    """
    if spec.word:
        raise UsageError(f"{spec.word} has no files to pack: give a folder, a zip or a file.")
    with naming(spec), ExitStack() as held:
        resolver = Resolver(held, limit=limit)
        pinned = resolver.pin(spec)
        version = resolver.version(pinned)
        entrant = entrant_of(pinned, version)
        if pinned.version and not spec.name:  # it goes by its bot's name, without the hash
            entrant = entrant._replace(name=entrant.name.rpartition("@")[0])
        report(version)
        folder = Path(held.enter_context(tempfile.TemporaryDirectory()))
        place(version, folder, version.names)
        if listed := file_named(folder, REQUIREMENTS):
            read_requirements(listed)
        manifest, is_changed = version.manifest, False
        if with_settings and (spec.name or spec.settings):
            given = {"name": spec.name or manifest.name, "params": version.params(spec.settings)}
            manifest, is_changed = manifest.model_copy(update=given), True
            write_manifest(folder, manifest)
        if manifest.build and run_to_end(partial(_bundle, entrant.name, folder, manifest)):
            is_changed = True
            ignore_file = folder / IGNORE_FILE
            if ignore_file.exists():  # which must not drop the bundle
                kept = re.findall(rb"(?m)^!.*", ignore_file.read_bytes().removeprefix(BOM_UTF8))
                ignore_file.write_bytes(b"\n".join(kept))
        return entrant, pack_zip(version_at(folder, False, limit) if is_changed else version)


def write_pack(spec: Spec, out: Path | None, limit: int, report: Callable[[Version], None]) -> Path:
    """Write the bot's zip beside it, unless `out` says where."""
    if not out:
        whole = spec.path.resolve() if spec.path else Path(spec.name_by_path()).absolute()
        stem = whole.name if whole.is_dir() else whole.stem
        out = whole.with_name(f"{stem}@{spec.version}.zip" if spec.version else f"{stem}.zip")
    if out.exists() and not is_ours(out):
        raise ArenaError(f"{out} already exists, and zsir did not pack it. Choose another --out.")
    _, archive = pack(spec, limit, report, with_settings=True)
    with writing_whole(out) as draft:
        draft.write_bytes(archive)
    return out


async def _bundle(name: str, folder: Path, manifest: Manifest) -> bool:
    """Add the bot's dependencies to its folder, and say whether there were any to add."""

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

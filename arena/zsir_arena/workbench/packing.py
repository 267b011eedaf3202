"""Packs a bot with its dependencies, since it will be built and run with no network."""

import tempfile
from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path

import tomli_w

from zsir_arena.errors import ArenaError
from zsir_arena.hosting.archives import Unfit, unpack_zip
from zsir_arena.hosting.building import command_line, run_step
from zsir_arena.hosting.manifest import MANIFEST, Manifest, file_named
from zsir_arena.hosting.names import check_name
from zsir_arena.hosting.requirements import REQUIREMENTS, read_requirements
from zsir_arena.hosting.snapshots import Snapshot, take_snapshot

# What these build runs on any machine, so it is built here. Other code is built by the arena.
_PORTABLE = ("package.json", "pom.xml", "build.gradle", "build.gradle.kts")


def pack(
    path: Path,
    limit: int,
    say: Callable[[str], None],
    name: str = "",
    settings: Sequence[str] = (),
    salt: str = "",
) -> Snapshot:
    """A name and parameters go into the packed manifest. The author's folder is left as it is.

    So does the `salt`, with parameters: or they could be guessed from the version, which is public.
    """
    try:
        snapshot = take_snapshot(path, limit)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            unpack_zip(BytesIO(snapshot.archive), folder, limit)
            if listed := file_named(folder, REQUIREMENTS):
                read_requirements(listed)
            manifest = snapshot.manifest
            changes: dict[str, object] = {"name": check_name(name)} if name else {}
            if settings:
                changes["params"] = snapshot.params(settings, path / MANIFEST)
            if manifest.build and _bundle(manifest.name or path.name, folder, manifest, say):
                changes["build"] = None
            if changes:
                keys = manifest.model_copy(update=changes).model_dump(exclude_defaults=True)
                written = file_named(folder, MANIFEST) or folder / MANIFEST
                comment = f"# {salt}\n" if settings else ""
                written.write_bytes((tomli_w.dumps(keys) + comment).encode())
            return take_snapshot(folder, limit)
    except Unfit as unfit:
        raise ArenaError(f"{path}: {unfit}.") from None


def _bundle(name: str, folder: Path, manifest: Manifest, say: Callable[[str], None]) -> bool:
    """Whether it is now built."""

    def step(command: str) -> None:
        say(f"Packing {name}: {command}")
        run_step(name, folder, command)

    if any((folder / marker).exists() for marker in _PORTABLE):
        step(command_line(manifest.build or ""))
        if (folder / "node_modules").is_dir():
            step("npm prune --omit=dev --no-audit --no-fund")
        return True
    if (folder / "vendor").exists():
        return False
    if (folder / "go.mod").exists():
        step("go mod vendor")
    elif (folder / "Cargo.toml").exists():
        (folder / ".cargo").mkdir(exist_ok=True)
        with (folder / ".cargo" / "config.toml").open("a") as config:
            config.write("\n")
        step("cargo vendor >> .cargo/config.toml")
    return False

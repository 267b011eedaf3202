"""Installs a Python bot's requirements.txt, without running any code that it names."""

import hashlib
import json
import os
import re
import shutil
import sys
import zipfile
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import trio
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from zsir_arena.bots.archives import open_up
from zsir_arena.bots.files import read_lines
from zsir_arena.bots.version_store import VersionStore
from zsir_arena.errors import Unfit
from zsir_arena.identity import Entrant
from zsir_arena.launch.process import ProcessIO, run_unsandboxed
from zsir_arena.launch.program import Program
from zsir_arena.text import size

REQUIREMENTS = "requirements.txt"
LARGEST_INSTALL = 4 * 10**9
"""Bytes for one bot's wheels and what they unpack to, together."""
_BLOCK = 4096  # what even an empty file costs
_WATCH_SECONDS = 0.1
_LARGEST_FILE = 100_000
# The SDK, and what pip freeze lists on Windows or macOS but does not exist for Linux.
_NOT_INSTALLED = re.compile("zsir|pywin32|pypiwin32|pywinpty|windows-curses|pyobjc.*|pkg-resources")
_FILE_ENDINGS = (".whl", ".zip", ".tar", ".gz", ".tgz", ".bz2", ".tbz", ".xz", ".txz", ".lz")


def read_requirements(path: Path) -> list[str]:
    """Names and versions only: a URL, a path or an option could make pip fetch or run anything."""
    wanted, comment = set(), ""
    for number, line in enumerate(read_lines(path, _LARGEST_FILE, REQUIREMENTS), 1):
        text = re.sub(r"(^|\s)#.*", "", line).strip()
        # The arena provides its own SDK. pip freeze names an editable one only in a comment.
        editable = comment if text.startswith("-e") else ""
        comment = "" if text else comment + line
        if not text or "zsir-arena" in canonicalize_name(text + editable):
            continue
        try:
            # Under conda, pip freeze gives the folder that a package was built in.
            requirement = Requirement(re.sub(r"\s*@ file:///\S+(?<!\.whl)$", "", text))
        except InvalidRequirement:
            requirement = None
        if not requirement or requirement.url or _could_be_a_file(requirement):
            raise Unfit(
                f"{REQUIREMENTS}, line {number}: only names and versions are allowed, "
                f"not {text!r:.80}; take that line out, or write it as name==1.0"
            )
        if not _NOT_INSTALLED.fullmatch(canonicalize_name(requirement.name)):
            wanted.add(str(requirement))
    return sorted(wanted)


def _could_be_a_file(requirement: Requirement) -> bool:
    return (
        requirement.name.lower().endswith(_FILE_ENDINGS)
        or any(clause.operator == "===" for clause in requirement.specifier)  # takes any text
    )


async def install(wanted: list[str], python: str, store: VersionStore, held: ExitStack) -> Path:
    """Give a folder with what `python`'s own environment lacks of these, and keep it `held`."""
    name = hashlib.sha256(json.dumps([python, wanted]).encode()).hexdigest()[:16]
    folder = store.packages / name
    await trio.to_thread.run_sync(store.hold, folder, held)
    if folder.exists():
        return folder
    store.packages.mkdir(exist_ok=True)
    with store.scratch() as scratch:
        plan, wheels, made = (Path(scratch, name) for name in ("plan.json", "wheels", "made"))
        pip = partial(_pip, python, scratch)
        await pip("install", "--dry-run", f"--report={plan}", "--", *wanted)
        lacking = json.loads(plan.read_bytes())["install"]
        if any(package.get("is_direct") for package in lacking):
            raise Unfit(f"a package in {REQUIREMENTS} depends on a URL")
        pins = ["{name}=={version}".format_map(package["metadata"]) for package in lacking]
        made.mkdir()
        if pins:
            await pip("download", "--no-deps", f"--dest={wheels}", "--", *pins)
            if trouble := await trio.to_thread.run_sync(_too_large_unpacked, wheels):
                raise Unfit(trouble)
            local = "--no-index", f"--find-links={wheels.as_uri()}"
            await pip("install", "--no-deps", *local, f"--target={made}", "--", *pins)
        open_up(made)
        if not folder.exists():  # another worker may have been quicker
            made.rename(folder)
    return folder


async def _pip(python: str, scratch: Path, verb: str, *arguments: str) -> None:
    """All that it writes is in `scratch`, and it is stopped if that grows too large."""
    pip = sys.executable, "-P", "-m", "pip", "--python", python, "--disable-pip-version-check"
    options = "--quiet", "--no-input", "--no-cache-dir", "--only-binary=:all:"
    program = Program(Entrant("pip"), (*pip, verb, *options, *arguments), scratch)
    said, ended, trouble = bytearray(), None, None
    async with run_unsandboxed(
        program, ProcessIO({"TMPDIR": str(scratch)}, said.extend)
    ) as running:
        while not ended and not trouble:
            with trio.move_on_after(_WATCH_SECONDS):
                ended = await running.ended()
            trouble = await trio.to_thread.run_sync(_too_large, scratch)
    if trouble:
        raise Unfit(trouble)
    if ended and not ended.clean:
        lines = said.decode(errors="replace").splitlines()
        errors = [line for line in lines if line.startswith("ERROR")] or ["pip failed"]
        cure = "list only what the bot imports, and leave the versions out"
        raise Unfit(f"{REQUIREMENTS} cannot be met with wheels: {errors[-1]:.300}; {cure}")


def _too_large_unpacked(wheels: Path) -> str | None:
    """By the sizes that they state, beyond which zipfile unpacks nothing."""
    sizes: list[int] = []
    for wheel in wheels.iterdir():
        try:
            with zipfile.ZipFile(wheel) as archive:
                sizes += [member.file_size for member in archive.infolist()]
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            return f"{REQUIREMENTS} cannot be met with wheels: {wheel.name} is damaged"
    return _too_large(wheels, coming=sum(sizes) + _BLOCK * len(sizes))


def _too_large(folder: Path, coming: int = 0) -> str | None:
    used = 0
    for parent, folders, files in os.walk(folder):
        for name in (*folders, *files):
            with suppress(OSError):  # pip has moved it
                used += _BLOCK + os.lstat(Path(parent, name)).st_size
    if used + coming > LARGEST_INSTALL:
        return (
            f"the packages in {REQUIREMENTS} are over the limit of {size(LARGEST_INSTALL)}, "
            "downloaded and unpacked; the organiser can provide large ones with --base-env"
        )
    # It leaves as much free as it takes, so that several at once cannot fill the disk either.
    if used + coming > shutil.disk_usage(folder).free - coming:
        return f"the arena's disk has too little room for the packages in {REQUIREMENTS}"
    return None

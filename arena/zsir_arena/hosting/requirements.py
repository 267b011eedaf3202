"""Installs a Python bot's requirements.txt, without running any code that it names."""

import hashlib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import trio
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from zsir_arena.hosting.archives import Unfit, open_up

REQUIREMENTS = "requirements.txt"
_LARGEST_FILE = 100_000
_FILE_ENDINGS = (".whl", ".zip", ".tar", ".gz", ".tgz", ".bz2", ".tbz", ".xz", ".txz", ".lz")


def read_requirements(path: Path) -> list[str]:
    """Names and versions only: a URL, a path or an option could make pip fetch or run anything."""
    if path.stat().st_size > _LARGEST_FILE:
        raise Unfit(f"{REQUIREMENTS} is over the limit of {_LARGEST_FILE:,} bytes")
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise Unfit(f"{REQUIREMENTS} is not UTF-8 text; save it as UTF-8") from None
    wanted = set()
    for number, line in enumerate(lines, 1):
        text = re.sub(r"(^|\s)#.*", "", line).strip()
        # The arena provides its own SDK, however the author came by theirs.
        if not text or "zsir-arena" in canonicalize_name(text):
            continue
        try:
            requirement = Requirement(text)
        except InvalidRequirement:
            requirement = None
        if not requirement or requirement.url or _could_be_a_file(requirement):
            raise Unfit(
                f"{REQUIREMENTS}, line {number}: only names and versions are allowed, "
                f"not {text!r:.80}"
            )
        if canonicalize_name(requirement.name) != "zsir":
            wanted.add(str(requirement))
    return sorted(wanted)


def _could_be_a_file(requirement: Requirement) -> bool:
    return (
        requirement.name.lower().endswith(_FILE_ENDINGS)
        or any(clause.operator == "===" for clause in requirement.specifier)  # takes any text
    )


async def install(wanted: list[str], python: str, cache: Path) -> Path:
    """A folder with what `python`'s own environment lacks of these."""
    folder = cache / hashlib.sha256(json.dumps([python, wanted]).encode()).hexdigest()[:16]
    if folder.exists():
        return folder
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        plan, made = Path(scratch, "plan.json"), Path(scratch, "made")
        await _pip(python, scratch, "--dry-run", f"--report={plan}", "--", *wanted)
        lacking = json.loads(plan.read_bytes())["install"]
        if any(package.get("is_direct") for package in lacking):
            raise Unfit(f"a package in {REQUIREMENTS} depends on a URL")
        pins = ["{name}=={version}".format_map(package["metadata"]) for package in lacking]
        made.mkdir()
        if pins:
            await _pip(python, scratch, "--no-deps", f"--target={made}", "--", *pins)
        open_up(made)
        if not folder.exists():  # another worker may have been quicker
            made.rename(folder)
    return folder


async def _pip(python: str, empty_folder: str, *arguments: str) -> None:
    pip = [sys.executable, "-P", "-m", "pip", "--python", python, "--disable-pip-version-check"]
    done = await trio.run_process(
        [*pip, "install", "--quiet", "--no-input", "--only-binary=:all:", *arguments],
        cwd=empty_folder,
        stdin=subprocess.DEVNULL,
        capture_stdout=True,
        stderr=subprocess.STDOUT,
        check=False,
    )
    if done.returncode:
        lines = done.stdout.decode(errors="replace").splitlines()
        errors = [line for line in lines if line.startswith("ERROR")] or ["pip failed"]
        raise Unfit(f"{REQUIREMENTS} cannot be met with wheels: {errors[-1]:.300}")

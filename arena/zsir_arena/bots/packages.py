"""Installs the packages that a Python bot requires, without running any code of theirs.

A list from `pip freeze` pins what its author's Python and index had. Where this machine cannot get
that, the bot gets the nearest that it can, with a remark.
"""

import hashlib
import json
import zipfile
from contextlib import ExitStack
from importlib.metadata import distributions
from pathlib import Path

import trio
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from zsir_arena.bots.archives import open_up
from zsir_arena.bots.build_folder import remove_path
from zsir_arena.bots.pip import BLOCK, Pip, PipCannotWork, TooLarge, Unmet, size_fault
from zsir_arena.bots.requirements import REQUIREMENTS
from zsir_arena.bots.version_store import VersionStore
from zsir_arena.common.errors import Unfit
from zsir_arena.common.system import probe
from zsir_arena.common.text import listed

_REMARK = ".zsir-remark"
_MOST_SINGLE_CHANGES = 10  # each takes a run of pip, so after these all versions are left open


async def install(wanted: list[str], python: str, store: VersionStore, held: ExitStack) -> Path:
    """Give a folder with what `python`'s own environment lacks of these, and keep it `held`."""
    name = hashlib.sha256(json.dumps([python, wanted]).encode()).hexdigest()[:16]
    folder = store.packages / name
    await trio.to_thread.run_sync(store.hold, folder, held)
    if folder.exists():
        return folder
    store.packages.mkdir(exist_ok=True)
    with store.scratch() as scratch:
        made, asked = scratch / "made", list(map(Requirement, wanted))
        await _install_nearest(Pip(python, scratch), asked, scratch)
        remark = await trio.to_thread.run_sync(_what_it_got_instead, asked, python, made)
        (made / _REMARK).write_text(remark, "utf-8")
        open_up(made)
        if not folder.exists():  # another worker may have been quicker
            made.rename(folder)
    return folder


def remark_on(packages: Path | None) -> str:
    """Say what a bot got in the place of what it asked for, if anything."""
    return (
        (packages / _REMARK).read_text("utf-8")
        if packages and (packages / _REMARK).exists()
        else ""
    )


async def _install_nearest(pip: Pip, asked: list[Requirement], scratch: Path) -> None:
    wanted, changes = asked, 0
    while True:
        try:
            await _install(pip, list(map(str, wanted)), scratch)
            return
        except Unmet as unmet:
            nearer = _loosened(wanted, unmet) if changes < _MOST_SINGLE_CHANGES else wanted
            if nearer == wanted:
                nearer = list(map(_unpinned, wanted))
            if nearer == wanted:
                nearer = _loosened(wanted, unmet)
            if nearer == wanted:
                cure = "list only the packages that the bot imports"
                raise Unfit(
                    f"{REQUIREMENTS} cannot be met with wheels: {unmet!s:.300}; {cure}"
                ) from None
        except TooLarge as error:
            if not any("+" in str(one.specifier) for one in asked):
                raise
            # Its author had a smaller build, such as +cpu. The base environment may have one.
            nearer = list(map(_unpinned, wanted))
            if nearer == wanted:
                raise PipCannotWork(f"its index lacks the smaller builds, and {error}") from None
        wanted, changes = nearer, changes + 1


def _loosened(wanted: list[Requirement], unmet: Unmet) -> list[Requirement]:
    """Ask for less of the package that was not found: any build, any version, or none at all."""
    nearer = []
    for one in wanted:
        if canonicalize_name(one.name) != canonicalize_name(unmet.package):
            nearer.append(one)
        elif "+" in str(one.specifier):
            public = ",".join(str(clause).partition("+")[0] for clause in one.specifier)
            nearer.append(_with_versions(one, public))
        elif one.specifier:
            nearer.append(_unpinned(one))
        elif not unmet.is_for_another_python:  # as what replaces a module that Python dropped is
            nearer.append(one)
    return nearer


def _unpinned(requirement: Requirement) -> Requirement:
    return _with_versions(requirement, "")


def _with_versions(requirement: Requirement, versions: str) -> Requirement:
    changed = Requirement(str(requirement))
    changed.specifier = SpecifierSet(versions)
    return changed


async def _install(pip: Pip, wanted: list[str], scratch: Path) -> None:
    plan, wheels, made = (scratch / name for name in ("plan.json", "wheels", "made"))
    for earlier in wheels, made:
        remove_path(earlier)
    made.mkdir()
    if not wanted:
        return
    await pip.resolve(wanted, plan)
    lacking = json.loads(plan.read_bytes())["install"]
    if any(package.get("is_direct") for package in lacking):
        raise Unfit(f"a package in {REQUIREMENTS} depends on a URL")
    if pins := ["{name}=={version}".format_map(package["metadata"]) for package in lacking]:
        await pip.run("download", "--no-deps", f"--dest={wheels}", "--", *pins)
        await trio.to_thread.run_sync(_refuse_too_large_unpacked, wheels)
        local = "--no-index", f"--find-links={wheels.as_uri()}"
        await pip.run("install", "--no-deps", *local, f"--target={made}", "--", *pins)


def _refuse_too_large_unpacked(wheels: Path) -> None:
    """It goes by the sizes that they state, beyond which zipfile unpacks nothing."""
    sizes: list[int] = []
    for wheel in wheels.iterdir():
        try:
            with zipfile.ZipFile(wheel) as archive:
                sizes += [member.file_size for member in archive.infolist()]
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise PipCannotWork(f"its index gave a damaged {wheel.name}") from None
    if error := size_fault(wheels, coming=sum(sizes) + BLOCK * len(sizes)):
        raise error


def _what_it_got_instead(asked: list[Requirement], python: str, made: Path) -> str:
    own_path = probe(python, "-E", "-P", "-c", "import json, sys; print(json.dumps(sys.path))")
    found = distributions(path=[str(made), *json.loads(own_path.stdout)])
    versions = {canonicalize_name(one.name or ""): one.version for one in reversed(list(found))}
    others = []
    for one in asked:
        version = versions.get(canonicalize_name(one.name))
        if version and not one.specifier.contains(version, prereleases=True):
            others.append(f"{one.name} {version} for {one}")
        elif not version and not one.marker:
            others.append(f"nothing for {one}")
    return f"it got {listed(others, most=10)}" if others else ""

"""Writes out the bots that were current in a store at a deadline, as zips."""

import io
import json
import os
import re
import sys
import tempfile
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from zsir_arena.bots.archives import is_zip, pack_zip, unpack_zip
from zsir_arena.bots.finder import manifest_of, version_at
from zsir_arena.bots.manifest import write_manifest
from zsir_arena.bots.spec import Spec
from zsir_arena.common.errors import ArenaError, trying_to
from zsir_arena.common.identity import Entrant, HandedIn, Student
from zsir_arena.common.labels import tell_apart
from zsir_arena.common.text import listed
from zsir_arena.launch.program import digest
from zsir_arena.scheduling.options import OptionValues, TournamentOptions, values_of
from zsir_arena.store.enrolment import FromRoster
from zsir_arena.store.store import Store
from zsir_arena.store.students import Students, students_of

_OWNERS = ".zsir-owners.json"  # hidden, so that a shell's * gives only the bots
_STUDENTS = ".zsir-students.json"
_OPTIONS = ".zsir-options.json"
# A file that comes with bots sets nothing else. In particular it never turns the sandbox off.
_EXPORTED = (
    "players",
    "mixed",
    "target",
    "move_time",
    "reserve",
    "batch",
    "memory",
    "max_size",
    "base_env",
)
_OPTION_VALUES = TypeAdapter(dict[str, bool | int | str])
_BY_ZIP = TypeAdapter(dict[str, HandedIn])


class _StudentsFile(NamedTuple):
    by_zip: dict[str, list[Student]]
    everybody: list[Student]


_STUDENTS_FILE = TypeAdapter(_StudentsFile)


def write_bots(store: Store, out: Path, moment: float) -> dict[Entrant, Path]:
    """Write a zip for each hosted bot that was current at that moment and is not excluded."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ArenaError(f"{out} is not empty, and is left as it is. Choose a new folder.")
    uploads = [upload for upload in store.uploads.waiting() if upload.division == store.division.id]
    if waiting := [upload for upload in uploads if upload.time <= moment]:
        names = listed([f"{upload.name} ({upload.owner})" for upload in waiting], most=20)
        raise ArenaError(
            f"nothing is exported, as these ended their upload in time and have not been checked "
            f"yet: {names}. Let the ladder run until they have been, and export again. "
            "Its log says why one is held."
        )
    current = [e for e in store.bots.current_at(moment) if e.kind == "hosted" and e.hash]
    stems = {e: re.sub(r"^[.-]|[^\w .,+-]", "_", e.name)[:60] for e in current if not e.excluded}
    written = {entrant: out / f"{stem}.zip" for entrant, stem in tell_apart(stems).items()}
    try:
        out.mkdir(parents=True, exist_ok=True)
        for entrant, path in written.items():
            path.write_bytes(_as_entered(entrant, store.bots.snapshot(entrant.hash)))
        owners = {_key(path): store.bots.handed_in(entrant) for entrant, path in written.items()}
        _write_students(students_of(store, moment), written, out / _STUDENTS)
        (out / _OPTIONS).write_text(json.dumps(final_options(store)))
        (out / _OWNERS).write_bytes(json.dumps(owners).encode())
    except OSError as error:
        for path in out.glob("*.zip"):  # some of the bots could pass for all of them
            path.unlink()
        raise ArenaError(f"cannot write in {out}: {error.strerror}.") from None
    return written


def _write_students(students: Students, zips: dict[Entrant, Path], file: Path) -> None:
    if students.everybody:
        by_zip = {_key(path): students.by_bot.get(e.bot, []) for e, path in zips.items()}
        file.touch(0o600)
        file.write_bytes(_STUDENTS_FILE.dump_json(_StudentsFile(by_zip, students.everybody)))


def exported_students(specs: Iterable[Spec]) -> FromRoster:
    """Give the people from a roster who came with these zips, if `write_bots` wrote any of them."""
    zips = {spec: spec.path for spec in specs if spec.path and is_zip(spec.path)}
    students = FromRoster({}, [])
    for file in sorted({path.with_name(_STUDENTS) for path in zips.values()}):
        if not file.is_file():
            continue
        try:
            with trying_to(f"read {file}"):
                by_zip, everybody = _STUDENTS_FILE.validate_json(file.read_bytes())
        except ValidationError:
            raise ArenaError(f"{file} is damaged. Export the bots again.") from None
        students.everybody.extend(everybody)
        for spec, path in zips.items():
            if path.parent == file.parent and path.is_file() and _key(path) in by_zip:
                students.by_spec[spec] = by_zip[_key(path)]
    return students


def final_options(store: Store) -> OptionValues:
    """Give the options of a tournament in which a store's bots play as they did there."""
    if not store.format:
        return {}
    kept = store.options | store.division.settings
    options = values_of(store.format) | {"mixed": store.format.mixed}
    options |= {name: kept[name] for name in ("memory", "max_size") if name in kept}
    options["batch"] = kept.get("batch", False)  # a ladder asks for one turn at a time
    if kept.get("base_env"):
        options["base_env"] = os.path.abspath(store.folder / kept["base_env"])
    return options


def exported_options(specs: Iterable[Spec]) -> OptionValues:
    """Give the `final_options` that came with these zips, if `write_bots` wrote any of them."""
    folders = {spec.path.parent for spec in specs if spec.path and is_zip(spec.path)}
    found = {
        folder: _read_options(folder / _OPTIONS)
        for folder in folders
        if (folder / _OPTIONS).is_file()
    }
    if not found:
        return {}
    first, *others = found.values()
    if any(options != first for options in others):
        raise ArenaError(
            f"the bots in {listed(sorted(map(str, found)))} played under different settings. "
            f"Delete the {_OPTIONS} in each folder whose settings this tournament is not to have."
        )
    return first


def _read_options(file: Path) -> OptionValues:
    try:
        written = _OPTION_VALUES.validate_json(file.read_bytes())
        options = TournamentOptions.from_saved(written)
    except ValueError:
        raise ArenaError(f"{file} is damaged. Export the bots again.") from None
    return {name: getattr(options, name) for name in _EXPORTED if name in written}


def with_its_owner(spec: Spec) -> Spec:
    """Add the owner of a zip that `write_bots` wrote, from a list that no author can write."""
    if not spec.path or not is_zip(spec.path):
        return spec
    owners = spec.path.with_name(_OWNERS)
    if not owners.is_file():
        return spec
    try:
        known = _BY_ZIP.validate_json(owners.read_bytes()).get(_key(spec.path))
    except ValidationError:
        raise ArenaError(f"{owners} is damaged. Export the bots again.") from None
    if not known:
        return spec
    # An earlier release noted no account, but only a ladder's bots had no source.
    account = known.account or ("" if known.source else known.owner)
    source = known.source or spec.path.name
    return spec._replace(handed_in=known._replace(source=source, account=account))


def _key(path: Path) -> str:
    return f"{unicodedata.normalize('NFC', path.name)} {digest(path)}"


def _as_entered(entrant: Entrant, archive: bytes) -> bytes:
    """Give the bot's zip, with the name and the parameters that it was entered under."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        unpack_zip(io.BytesIO(archive), folder, sys.maxsize)
        manifest = manifest_of(folder)
        given = {"name": manifest.name and entrant.name, "params": manifest.params | entrant.values}
        if manifest.model_dump() == manifest.model_dump() | given:
            return archive
        write_manifest(folder, manifest.model_copy(update=given))
        return pack_zip(version_at(folder, True, sys.maxsize))

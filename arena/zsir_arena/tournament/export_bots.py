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
from typing import Any

from pydantic import TypeAdapter, ValidationError

from zsir_arena.bots.archives import is_zip, pack_zip, unpack_zip
from zsir_arena.bots.finder import manifest_of, version_at
from zsir_arena.bots.manifest import write_manifest
from zsir_arena.bots.spec import Spec
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.identity import Entrant, HandedIn
from zsir_arena.common.labels import tell_apart
from zsir_arena.common.text import listed
from zsir_arena.launch.program import digest
from zsir_arena.store.store import Store

_OWNERS = ".zsir-owners.json"  # hidden, so that a shell's * gives only the bots
_OPTIONS = ".zsir-options.json"
_OPTION_VALUES = TypeAdapter(dict[str, bool | int | str])
_BY_ZIP = TypeAdapter(dict[str, HandedIn])


def write_bots(store: Store, out: Path, moment: float) -> dict[Entrant, Path]:
    """A zip each. Remote bots have no code here, and excluded ones have no place."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ArenaError(f"{out} is not empty, and is left as it is. Choose a new folder.")
    if waiting := [upload for upload in store.uploads.waiting() if upload.time <= moment]:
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
        (out / _OPTIONS).write_text(json.dumps(final_options(store)))
        (out / _OWNERS).write_bytes(json.dumps(owners).encode())
    except OSError as error:
        for path in out.glob("*.zip"):  # some of the bots could pass for all of them
            path.unlink()
        raise ArenaError(f"cannot write in {out}: {error.strerror}.") from None
    return written


def final_options(store: Store) -> dict[str, Any]:
    """Give the options of a tournament in which a store's bots play as they did there."""
    if not (format := store.format):
        return {}
    kept = store.options
    options: dict[str, Any] = {key: kept[key] for key in ("memory", "max_size") if key in kept}
    options |= {"players": format.players, "target": format.target}
    options["move_time"] = f"{format.clock.move_time_ms}ms"
    options["reserve"] = f"{format.clock.reserve_ms}ms"
    options["batch"] = kept.get("batch", False)  # a ladder asks for one turn at a time
    if kept.get("base_env"):
        options["base_env"] = os.path.abspath(store.folder / kept["base_env"])
    return options


def exported_options(specs: Iterable[Spec]) -> dict[str, Any]:
    """Give the `final_options` that came with these zips, if `write_bots` wrote any of them."""
    found = {}
    for folder in {spec.path.parent for spec in specs if spec.path and is_zip(spec.path)}:
        if (file := folder / _OPTIONS).is_file():
            try:
                found[folder] = _OPTION_VALUES.validate_json(file.read_bytes())
            except ValidationError:
                raise ArenaError(f"{file} is damaged. Export the bots again.") from None
    first, *others = found.values() or [{}]
    if any(options != first for options in others):
        raise ArenaError(
            f"the bots in {listed(sorted(map(str, found)))} played under different settings. "
            f"Delete the {_OPTIONS} in each folder whose settings this tournament is not to have."
        )
    return first


def with_its_owner(spec: Spec) -> Spec:
    """A zip that `write_bots` wrote is known by the list beside it, which no author can write."""
    if (
        not spec.path
        or not is_zip(spec.path)
        or not (owners := spec.path.with_name(_OWNERS)).is_file()
    ):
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
    """With the name and the parameters that it was given, where its manifest says otherwise."""
    with tempfile.TemporaryDirectory() as scratch:
        unpack_zip(io.BytesIO(archive), folder := Path(scratch), sys.maxsize)
        manifest = manifest_of(folder)
        given = {"name": manifest.name and entrant.name, "params": manifest.params | entrant.values}
        if manifest.model_dump() == manifest.model_dump() | given:
            return archive
        write_manifest(folder, manifest.model_copy(update=given))
        return pack_zip(version_at(folder, True, sys.maxsize))

"""Writes out the bots that were current in a store at a deadline, as zips."""

import io
import json
import re
import sys
import tempfile
import unicodedata
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from zsir_arena.bots.archives import is_zip, pack_zip, unpack_zip
from zsir_arena.bots.finder import manifest_of, version_at
from zsir_arena.bots.manifest import write_manifest
from zsir_arena.bots.spec import Spec
from zsir_arena.errors import ArenaError
from zsir_arena.identity import Entrant, HandedIn
from zsir_arena.labels import tell_apart
from zsir_arena.launch.program import digest
from zsir_arena.store.store import Store

_OWNERS = ".zsir-owners.json"  # hidden, so that a shell's * gives only the bots
_BY_ZIP = TypeAdapter(dict[str, HandedIn])


def write_bots(store: Store, out: Path, moment: float) -> dict[Entrant, Path]:
    """A zip each. Remote bots have no code here, and excluded ones have no place."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ArenaError(f"{out} is not empty, and is left as it is. Choose a new folder.")
    current = [e for e in store.bots.current_at(moment) if e.kind == "hosted" and e.hash]
    stems = {e: re.sub(r"^[.-]|[^\w .,+-]", "_", e.name)[:60] for e in current if not e.excluded}
    written = {entrant: out / f"{stem}.zip" for entrant, stem in tell_apart(stems).items()}
    try:
        out.mkdir(parents=True, exist_ok=True)
        for entrant, path in written.items():
            path.write_bytes(_as_entered(entrant, store.bots.snapshot(entrant.hash)))
        owners = {_key(path): store.bots.handed_in(entrant) for entrant, path in written.items()}
        (out / _OWNERS).write_bytes(json.dumps(owners).encode())
    except OSError as error:
        for path in out.glob("*.zip"):  # some of the bots could pass for all of them
            path.unlink()
        raise ArenaError(f"cannot write in {out}: {error.strerror}.") from None
    return written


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
    return (
        spec._replace(handed_in=known._replace(source=known.source or spec.path.name))
        if known
        else spec
    )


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

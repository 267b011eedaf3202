"""Exports from a store: its standings as CSV, and the bots that were current at a deadline."""

import csv
import io
import re
import sys
import tempfile
from pathlib import Path

from zsir_arena.bots.archives import pack_zip, unpack_zip
from zsir_arena.bots.finder import files_of, manifest_of
from zsir_arena.bots.manifest import write_manifest
from zsir_arena.errors import ArenaError
from zsir_arena.identity import Entrant, tell_apart
from zsir_arena.store.standings import Standings
from zsir_arena.store.store import Store


def standings_csv(standings: Standings) -> str:
    """Replaced versions have no row, so that a look-up by id or name finds the one that counts."""
    ranked = [entrant for entrant in standings.rated if entrant.latest]
    built_ins = sorted((e for e in ranked if e.kind == "built-in"), key=lambda e: e.bot)

    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    texts = ["id", "name", "version", "status", "reason"]
    figures = ["rank", "rating", "rating_low", "rating_high", "matches", "forfeits"]
    against = [_as_text(f"vs_{entrant.name}") for entrant in built_ins]
    writer.writerow([*texts, *figures, *against, "group", "kind"])
    for entrant in (*ranked, *standings.unrated):
        words = entrant.roster_id, entrant.name, entrant.hash, entrant.status, entrant.failure
        numbers: list[object] = ["", "", "", "", 0, 0]
        if standing := standings.rated.get(entrant):
            ratings = map(round, (standing.rating, *standing.interval))
            numbers = [standing.rank, *ratings, standing.matches, standing.forfeits]
        scores = [standings.between(entrant, other) for other in built_ins]
        shares = [f"{score.share:.3f}" if score.matches else "" for score in scores]
        group = standing.group if standing else ""
        writer.writerow([*map(_as_text, words), *numbers, *shares, group, entrant.kind])
    return file.getvalue()


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    cell = " ".join(cell.split())
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell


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
    except OSError as error:
        for path in out.glob("*.zip"):  # some of the bots could pass for all of them
            path.unlink()
        raise ArenaError(f"cannot write in {out}: {error.strerror}.") from None
    return written


def _as_entered(entrant: Entrant, archive: bytes) -> bytes:
    """With the name and the parameters that it was given, where its manifest says otherwise."""
    with tempfile.TemporaryDirectory() as scratch:
        unpack_zip(io.BytesIO(archive), folder := Path(scratch), sys.maxsize)
        manifest = manifest_of(folder)
        given = {"name": manifest.name and entrant.name, "params": manifest.params | entrant.values}
        if manifest.model_dump() == manifest.model_dump() | given:
            return archive
        write_manifest(folder, manifest.model_copy(update=given))
        return pack_zip(files_of(folder, handed_in=True).kept, sys.maxsize)

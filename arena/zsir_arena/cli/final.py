"""The command `zsir final`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import options
from zsir_arena.cli.copies import pairs_in_words
from zsir_arena.cli.standings_table import show_tournament
from zsir_arena.cli.terminal import show, show_json
from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.ladder.final_review import FinalReview, review_final
from zsir_arena.ladder.organiser import NeedsReview, Organiser
from zsir_arena.store.store import Store

_PHASES = {
    "final": "The final is still being played, for as long as the ladder runs.",
    "final ended": "The final has ended. Only you can see this, until you give --publish.",
    "published": "The final is published.",
}


def final(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A ladder.")],
    division: options.Division = "",
    publish: Annotated[bool, typer.Option("--publish", help="Show it to everybody.")] = False,
    reviewed: Annotated[
        bool, typer.Option("--reviewed", help="With --publish: you have looked at its doubts.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="With --publish: hide it again.")] = False,
    as_json: options.Json = False,
) -> None:
    """Show a ladder's final to its organiser, or publish it."""
    if (reviewed or undo) and not publish:
        raise UsageError("--reviewed and --undo go with --publish.")
    with Store(folder, division=division) as site:
        store = site.before_its_final() if division else _only_with_a_deadline(site)
        if undo:
            Organiser(store).take_back_publication()
        elif publish:
            try:
                Organiser(store).publish(reviewed)
            except NeedsReview as needed:
                how = "See the details without --publish. To publish it as it is, add --reviewed."
                raise ArenaError(f"{needed} {how}") from None
        _show(folder, review_final(store), as_json)


def _only_with_a_deadline(site: Store) -> Store:
    """The first open division is seldom the one that is meant, as that may be the next season."""
    closing = [d for d in site.divisions.all() if d.closes and not d.final_of]
    closed = [division for division in closing if not division.is_open and not division.is_to_come]
    meant = closed or closing or [site.division]
    if len(meant) > 1:
        names = ", ".join(division.name for division in meant)
        raise UsageError(f"whose final? Give --division with one of these: {names}.")
    return site.of(meant[0])


def _show(folder: Path, review: FinalReview, as_json: bool) -> None:
    if as_json:
        pairs = list(map(asdict, review.pairs))
        show_json(review.standings.as_dict() | {"phase": review.season.phase, "pairs": pairs})
        return
    show_tournament(folder, False, review.standings, review.season.final or "")
    if review.pairs:
        show("\nThese pairs have a bot of the last round, and deserve a look:\n")
        show("\n".join(pairs_in_words(review.pairs)))
    show("\n".join(["", *review.doubts, _PHASES[review.season.phase]]))

"""zsir pack"""

from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import options
from zsir_arena.cli.terminal import say, show
from zsir_arena.errors import ArenaError
from zsir_arena.files import writing_whole
from zsir_arena.quantities import LARGEST_BOT
from zsir_arena.text import size


def pack(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="The bot.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="[default: FOLDER.zip, beside it]")
    ] = None,
    max_size: options.MaxSize = LARGEST_BOT,
) -> None:
    """Zip a bot with its dependencies.

    It is then ready for a tournament, where there is no network.
    """
    from zsir_arena.hosting.archives import is_ours
    from zsir_arena.workbench import packing

    limit, whole = options.read_size("--max-size", max_size), folder.resolve()
    out = out or whole.with_name(f"{whole.name if whole.is_dir() else whole.stem}.zip")
    if out.exists() and not is_ours(out):
        raise ArenaError(f"{out} already exists, and zsir did not pack it. Choose another --out.")
    archive = packing.pack(whole, limit, say).archive
    with writing_whole(out) as draft:
        draft.write_bytes(archive)
    show(f"Wrote {out} ({size(len(archive))}).")

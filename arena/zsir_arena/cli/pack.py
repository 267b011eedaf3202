"""The command `zsir pack`."""

from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.authoring.pack import write_pack
from zsir_arena.bots.spec import read_spec
from zsir_arena.cli import options
from zsir_arena.cli.file_list import show_files
from zsir_arena.cli.terminal import show
from zsir_arena.common.quantities import LARGEST_BOT, read_size
from zsir_arena.common.text import size


def pack(
    bot: options.BotWithFiles,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="[default: BOT.zip, beside it]")
    ] = None,
    max_size: options.MaxSize = LARGEST_BOT,
) -> None:
    """Zip a bot with its dependencies, and list its files.

    It is then ready for a tournament, where there is no network.
    """
    out = write_pack(read_spec(bot), out, read_size("--max-size", max_size), show_files)
    show(f"Wrote {out} ({size(out.stat().st_size)}).")

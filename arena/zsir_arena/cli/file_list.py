"""Prints which files are in a bot's version, and which are left out."""

from itertools import groupby

from zsir_arena.bots.version import Version
from zsir_arena.cli.terminal import columns, show
from zsir_arena.common.text import count

_MOST_FILES_LISTED = 20  # of one folder


def show_files(version: Version) -> None:
    rows = []
    for top, group in groupby(version.names, lambda name: name.partition("/")[0]):
        names = list(group)
        if len(names) > _MOST_FILES_LISTED:
            rows.append(["in", f"{top}/", count(len(names), "file")])
        else:
            rows += (["in", name, ""] for name in names)
    show(columns([*rows, *(["out", name, why] for name, why in version.left_out.items())], "<"))

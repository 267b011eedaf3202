"""The command `zsir verify`."""

import zsir_arena
from zsir_arena.cli import options, terminal
from zsir_arena.common.text import count


def verify(file: options.RecordsFile) -> None:
    """Replay records by the rules, and name the first wrong move."""
    moves = [len(match.movers()) for match in zsir_arena.read_records(file, strict=True)]
    terminal.show(
        f"{file}: {count(len(moves), 'match')} and {count(sum(moves), 'move')}, all by the rules."
    )

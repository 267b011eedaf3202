"""zsir verify"""

from zsir_arena.cli import options
from zsir_arena.cli.terminal import show
from zsir_arena.text import count


def verify(file: options.RecordsFile) -> None:
    """Replay records by the rules, and name the first wrong move."""
    from zsir_arena.records import replay
    from zsir_arena.records.reader import BadRecord, read_records

    matches = moves = 0
    for line, record in read_records(file):
        try:
            moves += replay.verify(record)
        except BadRecord as bad:
            raise bad.at(file, line) from None
        matches += 1
    show(f"{file}: {count(matches, 'match')} and {count(moves, 'move')}, all by the rules.")

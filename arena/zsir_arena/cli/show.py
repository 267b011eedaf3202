"""zsir show"""

from zsir_arena.cli import options, terminal


def show(file: options.RecordsFile, match: options.MatchId = None) -> None:
    """Print a match, trick by trick."""
    from zsir_arena.cli.transcript import transcript
    from zsir_arena.records.reader import BadRecord, find_record

    line, record = find_record(file, match)
    try:
        terminal.show("\n".join(transcript(record)))
    except BadRecord as bad:
        raise bad.at(file, line) from None

"""The command `zsir show`."""

from zsir_arena.cli import options, terminal
from zsir_arena.records.recorded_match import find_match
from zsir_arena.records.transcript import transcript
from zsir_arena.stats.luck import luck_of_matches


def show(file: options.RecordsFile, match: options.MatchId = None, run: options.Run = None) -> None:
    """Print a match, trick by trick."""
    recorded = find_match(file, match, run)
    recorded.steps()  # which raises if it breaks the rules
    (luck,) = luck_of_matches([recorded.record])
    terminal.show("\n".join(transcript(recorded.record, luck)))

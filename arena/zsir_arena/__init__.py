"""The arena as a library: what the zsir command calls. docs/library.md describes it.

Each name is loaded when it is first used, so that importing this is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from zsir_arena.common.errors import ArenaError as ArenaError
    from zsir_arena.match.play import play_match as play_match
    from zsir_arena.match.summary import MatchSummary as MatchSummary
    from zsir_arena.records.recorded_match import RecordedMatch as RecordedMatch
    from zsir_arena.records.recorded_match import read_records as read_records
    from zsir_arena.review.report import Review as Review
    from zsir_arena.review.run import review_bot as review_bot
    from zsir_arena.stats.rate import rate as rate
    from zsir_arena.stats.standings import Standing as Standing

_MODULES = {
    "ArenaError": "common.errors",
    "MatchSummary": "match.summary",
    "RecordedMatch": "records.recorded_match",
    "Review": "review.report",
    "Standing": "stats.standings",
    "play_match": "match.play",
    "rate": "stats.rate",
    "read_records": "records.recorded_match",
    "review_bot": "review.run",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return list(_MODULES)

"""The paired matches of a tuning's trial: the job that plays them, and how they are scored."""

from collections.abc import Sequence
from typing import NamedTuple

from zsir_arena.records.format import Record
from zsir_arena.records.partner import LINEUP, PARTNER, bots_by_seat
from zsir_arena.referee.match import MatchSettings
from zsir_arena.stats.pairs import is_void
from zsir_arena.workers.jobs import Play, Played
from zsir_arena.workers.kept_bots import Bot

_MOST_FORFEITS_IN_A_ROW = 3
_SIDES = (0, 1, 0, 1)


class Trouble(NamedTuple):
    side: int
    reason: str
    """It reads on from the bot's name."""
    output: str


class Outcome(NamedTuple):
    scores: list[float]
    """These are the first side's shares of the pairs. A side that cannot play loses the rest."""
    trouble: Trouble | None


def job_for(
    first: Bot,
    second: Bot,
    partner: Bot | None,
    settings: MatchSettings,
    pairs: range,
    reports_results: bool = False,
) -> Play:
    """No process is kept, since an opponent meets both of a trial's settings on the same deals."""
    return Play(
        (first, second, partner, partner) if partner else (first, second),
        range(2 * pairs.start, 2 * pairs.stop),
        settings,
        most_forfeits=_MOST_FORFEITS_IN_A_ROW,
        keeps_bots=False,
        reports_results=reports_results,
        has_partner=partner is not None,
    )


def partners_trouble(played: Played) -> Trouble | None:
    """Say why the job's partner could not play at all, if it could not."""
    failed, reasons = played.failed, played.partner_forfeits
    if failed and LINEUP[failed.seat % len(LINEUP)] == PARTNER:
        return Trouble(failed.side, failed.error.trouble, failed.error.output)
    if reasons and len(reasons) == len(played.winners):
        reason = f"forfeited {len(reasons)} matches in a row; in the last, {reasons[-1]}"
        return Trouble(1 - played.winners[-1], reason, "")
    return None


def void_pairs(records: Sequence[Record], pairs: range, has_partner: bool) -> set[int]:
    """Give the places among these pairs of those that the opponent or the partner spoilt."""
    void = [is_void(record, seating(record, has_partner), own=0) for record in records]
    if void and void[-1]:  # its forfeits may have cut the job short
        void += [True] * (2 * len(pairs) - len(void))
    return {at // 2 for at, is_spoilt in enumerate(void) if is_spoilt}


def seating(record: Record, has_partner: bool) -> Sequence[int]:
    """Give, for each seat, 0 for the first bot, 1 for the second, or `PARTNER`."""
    return bots_by_seat(record) if has_partner else _SIDES


def outcome_of(played: Played, pairs: range) -> Outcome:
    winners, forfeit, trouble = list(played.winners), played.first_forfeit, None
    if played.failed:
        error = played.failed.error
        trouble = Trouble(played.failed.side, error.trouble, error.output)
    elif forfeit and (fault := forfeit.record["fault"]):
        trouble = Trouble(fault["seat"] % 2, f"forfeited: {fault['reason']}", forfeit.detail)
    # Unless a side failed, only a forfeit of the last match can have left any unplayed.
    winner_of_the_rest = 1 - played.failed.side if played.failed else winners[-1]
    winners += [winner_of_the_rest] * (2 * len(pairs) - len(winners))
    scores = [pair.count(0) / 2 for pair in zip(winners[::2], winners[1::2], strict=True)]
    return Outcome(scores, trouble)

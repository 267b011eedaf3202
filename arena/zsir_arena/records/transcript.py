"""Puts a recorded match into words, for `zsir show` and for feedback."""

from collections.abc import Iterator

from rich.cells import cell_len

from zsir import Deal, Ending
from zsir_arena.common.text import count
from zsir_arena.records.format import Record, side_name
from zsir_arena.records.replay import Step, replay
from zsir_arena.records.values import values_in_words

_LEGEND = "Ranks: 7 8 9, T ten, U under, O over, K king, A ace. Suits: acorns leaves hearts bells."


def transcript(record: Record, luck: float) -> Iterator[str]:
    """Give the lines that tell a match. `luck` is in wins, for the first side."""
    steps = replay(record)
    seats = [f"{seat} {name}" for seat, name in enumerate(record["seats"])]
    width = max(map(cell_len, seats), default=0)
    sides = [side_name(record["seats"], side) for side in (0, 1)]
    yield f"Match {record['id']}: {' v '.join(sides)}, to {count(record['target'], 'game point')}"
    yield _LEGEND

    deal, deals, tricks = None, 0, 0
    for step in steps:
        if step.deal is not deal:
            deal, deals, tricks = step.deal, deals + 1, 0
            yield f"\nDeal {deals}\n move  {'seat':{width}}  hand         plays"
        seat = seats[step.seat] + " " * (width - cell_len(seats[step.seat]))
        yield _move_line(step, seat, record)
        if len(deal.tricks) > tricks:
            tricks, trick = len(deal.tricks), deal.tricks[-1]
            taken = f"{record['seats'][trick.holder]} takes {trick.points}"
            yield f"{'':7}{taken}, making {deal.card_points[0]}:{deal.card_points[1]}\n"
        if deal.over:
            yield _deal_line(deal, sides)
    yield _last_line(record, sides)
    yield _luck_line(luck, sides)


def _move_line(step: Step, seat: str, record: Record) -> str:
    line = f"{step.number:5}  {seat}  {' '.join(step.hand):11}  {step.move:4}"
    if step.move.call:
        line += f'  "{step.move.call}"'
    if values := record.get("values", {}).get(str(step.number)):
        line += f"  [{values_in_words(values)}]"
    if note := record.get("notes", {}).get(str(step.number)):
        line += f"  # {' '.join(note.split())}"
    return line.rstrip()


def _deal_line(deal: Deal, sides: list[str]) -> str:
    award = count(max(deal.game_points), "game point")
    return f"{sides[deal.winner or 0]} wins the deal and {award}."


def _last_line(record: Record, sides: list[str]) -> str:
    winner, fault = record["winner"], record.get("fault")
    if record["ending"] == Ending.PLAYED:
        points = [sum(deal["game_points"][side] for deal in record["deals"]) for side in (0, 1)]
        return f"\n{sides[winner]} wins the match, {points[winner]}:{points[1 - winner]}."
    why = f": {fault['reason']}" if fault else ""
    if fault and "error" in fault:
        why += f" ({fault['error']})"
    return f"\n{sides[1 - winner]} forfeits ({record['ending']}){why}. {sides[winner]} wins."


def _luck_line(luck: float, sides: list[str]) -> str:
    luckier = sides[1] if luck < 0 else sides[0]
    return f"The luck of the cards was worth {abs(luck):.2f} wins to {luckier}."

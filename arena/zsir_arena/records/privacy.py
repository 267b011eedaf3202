"""What of a record may be shown to whom."""

from zsir_arena.records.format import Record
from zsir_arena.records.replay import replay


def as_seen_by(record: Record, side: int | None) -> Record:
    """Without the parameters and notes of any other side. None is the public."""
    shown = record.copy()
    own = [seat % 2 == side for seat in range(record["players"])]
    if side is None:
        shown.pop("params", None)
        shown.pop("notes", None)
        return shown
    if "params" in record:
        shown["params"] = [p if mine else {} for p, mine in zip(record["params"], own, strict=True)]
    if notes := record.get("notes"):
        numbers = [str(step.number) for step in replay(record) if own[step.seat]]
        shown["notes"] = {number: notes[number] for number in numbers if number in notes}
    return shown

"""Removes from a record whatever its reader may not see."""

from collections.abc import Collection

from zsir_arena.common.labels import tell_apart, without_params
from zsir_arena.records.format import Record
from zsir_arena.records.replay import replay


def _plain_names(record: Record) -> list[str]:
    """Return the seats' names without the parameters that were added to tell two bots apart."""
    params = record.get("params") or [{}] * len(record["seats"])
    return list(map(without_params, record["seats"], params))


def as_seen_by(record: Record, own_seats: Collection[int]) -> Record:
    """Return a copy without the parameters, notes, values and errors of any other seat.

    The public has no seats of its own.
    """
    shown = record.copy()
    own = [seat in own_seats for seat in range(record["players"])]
    seats = zip(record["seats"], _plain_names(record), own, strict=True)
    seen = tell_apart({name: name if mine else plain for name, plain, mine in seats}, mark="#")
    shown["seats"] = [seen[name] for name in record["seats"]]
    if (fault := record.get("fault")) and fault["seat"] not in own_seats:
        shown["fault"] = {"seat": fault["seat"], "reason": fault["reason"]}
    if not own_seats:
        shown.pop("params", None)
        shown.pop("notes", None)
        shown.pop("values", None)
        return shown
    if "params" in record:
        shown["params"] = [p if mine else {} for p, mine in zip(record["params"], own, strict=True)]
    if record.get("notes") or "values" in record:
        numbers = {str(step.number) for step in replay(record) if own[step.seat]}
        if "notes" in record:
            shown["notes"] = {n: note for n, note in record["notes"].items() if n in numbers}
        if "values" in record:
            shown["values"] = {n: given for n, given in record["values"].items() if n in numbers}
    return shown

"""What of a record may be shown to whom."""

from itertools import chain, count

from zsir_arena.records.format import Record
from zsir_arena.records.replay import replay


def plain_names(record: Record) -> list[str]:
    """The seats' names, less the parameters that were put into them to tell two bots apart."""
    names = record["seats"][:]
    for seat, params in enumerate(record.get("params", ())):
        for key, value in params.items():
            names[seat] = names[seat].replace(f",{key}={value}", "")
    return names


def as_seen_by(record: Record, side: int | None) -> Record:
    """Without the parameters and notes of any other side. None is the public."""
    shown = record.copy()
    own = [seat % 2 == side for seat in range(record["players"])]
    shown["seats"] = _names_seen(record, own)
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


def _names_seen(record: Record, own: list[bool]) -> list[str]:
    """Two entrants still never share one."""
    seen: dict[str, str] = {}
    for name, plain, mine in zip(record["seats"], plain_names(record), own, strict=True):
        choices = chain([name if mine else plain], (f"{plain}#{n}" for n in count(2)))
        seen.setdefault(name, next(choice for choice in choices if choice not in seen.values()))
    return [seen[name] for name in record["seats"]]

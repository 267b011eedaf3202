"""Checks bots' names, and makes the labels that tell bots of one name apart for display."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from itertools import chain, count
from typing import Any, TypeVar

from zsir_arena.common.errors import UsageError
from zsir_arena.common.identity import Entrant

LONGEST_NAME = 100
_Bot = TypeVar("_Bot", bound=Hashable)


def name_fault(name: str) -> str | None:
    if name.strip() and len(name) <= LONGEST_NAME and name.isprintable():
        return None
    return f"a name is 1 to {LONGEST_NAME} printable characters, not {name!r:.120}"


def check_name(name: str) -> str:
    if fault := name_fault(name):
        raise UsageError(f"{fault}.")
    return name.strip()


def tidy_name(name: str) -> str:
    """Make a valid name from any text, such as a file's name."""
    shown = "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", name))
    return shown.strip()[-LONGEST_NAME:] or "bot"


def name_key(name: str) -> str:
    """Return a key that is equal for names that people, or some file systems, would confuse."""
    return unicodedata.normalize("NFC", name).strip().casefold()


def tell_apart(
    names: Mapping[_Bot, str],
    *details: Callable[[_Bot, str, Sequence[_Bot]], str],
    taken: Collection[str] = (),
    mark: str = "-",
) -> dict[_Bot, str]:
    """Give each bot a label that no other has, and that is not `taken`.

    Bots that share one try each of the `details`, which gives a bot's longer label from its present
    one and its namesakes. Those that still share one are numbered, in the order given.
    """
    labels, used = dict(names), set(map(name_key, taken))
    for detail in details:
        namesakes = defaultdict(list)
        for bot, label in labels.items():
            namesakes[name_key(label)].append(bot)
        for key, bots in namesakes.items():
            longer = {bot: detail(bot, labels[bot], bots) for bot in bots}
            if key in used or len(set(map(name_key, longer.values()))) > 1:
                labels |= longer
    for bot, label in labels.items():
        numbered = (f"{label}{mark}{number}" for number in count(2))
        labels[bot] = next(free for free in chain([label], numbered) if name_key(free) not in used)
        used.add(name_key(labels[bot]))
    return labels


def free_name(wanted: str, taken: Collection[str]) -> str:
    return tell_apart({0: wanted}, taken=taken)[0]


def telling_params(entrant: Entrant, namesakes: Iterable[Entrant]) -> list[str]:
    """Return the entrant's parameters in which some namesake differs, each as key=value."""
    others = [other.values for other in namesakes]
    own = [item for item in entrant.values.items() if not isinstance(item[1], list | dict)]
    return [f"{key}={value}" for key, value in own if any(o.get(key) != value for o in others)]


def with_params(entrant: Entrant, label: str, namesakes: Iterable[Entrant]) -> str:
    return ",".join([label, *telling_params(entrant, namesakes)])


def without_params(label: str, params: Mapping[str, Any]) -> str:
    """A sparring champion keeps its one parameter, or it would pass for the real one."""
    if label.startswith("champion,guesses=") and list(params) == ["guesses"]:
        return label
    for key, value in params.items():
        label = label.replace(f",{key}={value}", "")
    return label


def with_hash(entrant: Entrant, label: str, namesakes: object = ()) -> str:
    return f"{label}@{entrant.hash[:8]}" if entrant.hash else label


def with_id(entrant: Entrant) -> str:
    """Return the name with its roster id, for an organiser, to whom a neutral name says nothing."""
    return f"{entrant.name} ({entrant.roster_id})" if entrant.roster_id else entrant.name


def telling_labels(entrants: Iterable[Entrant]) -> dict[Entrant, str]:
    """Label entrants with the hashes and parameters that tell them apart.

    Parameters are private, so these labels are only for the bots' author.
    """
    return tell_apart({e: e.name for e in sorted(entrants)}, with_hash, with_params, mark="#")


def public_labels(entrants: Iterable[Entrant]) -> dict[Entrant, str]:
    """Label entrants as `name@hash`, then `name@hash#2`, without showing their parameters.

    They are numbered in the order of entry, so a later one changes no earlier label.
    """
    return tell_apart({e: with_hash(e, e.name) for e in entrants}, mark="#")

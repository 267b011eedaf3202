"""Says which matches in files of records count, and which seats in them are one bot."""

import hashlib
import pickle
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from zsir import Ending
from zsir_arena.common.clock import Clock
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.identity import ANCHOR, Entrant, canonical
from zsir_arena.common.labels import without_params
from zsir_arena.common.notices import say
from zsir_arena.common.same_bot import as_rated
from zsir_arena.common.text import count
from zsir_arena.records.files import all_files
from zsir_arena.records.format import Record
from zsir_arena.records.partner import OPPONENTS_SUFFIX, PARTNERS_SUFFIX
from zsir_arena.records.reader import read_records

_CONTENT_HASH = re.compile("[0-9a-f]{16}")
_MOST_TABLES = 8192


class _Table(NamedTuple):
    """This holds what follows from who sat where, which most records of a file have in common."""

    entrants: tuple[Entrant, ...]
    are_sides_fixed: bool
    are_sides_mixed: bool
    digest: str
    """This stands for the bots in their seats, as they are rated."""


def _table(record: Record) -> _Table:
    params = record.get("params", ())
    return _table_of(
        tuple(record["seats"]),
        tuple(record.get("versions", ())),
        pickle.dumps(params) if any(params) else b"",  # a key that tells 1 from 1.0 and from true
        tuple(record.get("owners", ())),
    )


@lru_cache(_MOST_TABLES)
def _table_of(
    labels: tuple[str, ...], hashes: tuple[str, ...], pickled: bytes, owners: tuple[str, ...]
) -> _Table:
    entrants = []
    for seat, label in enumerate(labels):
        params = pickle.loads(pickled)[seat] if pickled else {}
        hash, plain = hashes[seat] if hashes else "", without_params(label, params)
        if owners:
            name = owner = owners[seat % len(owners)]
        else:
            name = plain.removesuffix(f"@{hash[:8]}")
            owner = "" if _CONTENT_HASH.fullmatch(hash) else name
        entrants.append(Entrant(name, hash, canonical(params), owner))
    first, second, *partners = bots = list(map(as_rated, entrants))
    are_fixed = first != second and partners in ([], [first, second])
    return _Table(tuple(entrants), are_fixed, are_mixed_sides(bots), _digest(ascii(bots)).hex())


def seated(record: Record) -> list[Entrant]:
    """Return the entrant in each seat of a record.

    A record from a store names each seat's owner. In any other record, a name tells bots apart only
    if their version is not one of the arena's content hashes.
    """
    return list(_table(record).entrants)


def rated_sides(record: Record) -> tuple[Entrant, Entrant] | None:
    """Return the entrants of the two sides, if each is one bot and the match is rated."""
    table = _table(record)
    first, second, *_ = table.entrants
    return (first, second) if table.are_sides_fixed and record.get("rated", True) else None


def mixed_seats(record: Record) -> tuple[Entrant, ...] | None:
    """Return the entrants of the four seats, if each side is two bots and the match is rated.

    Playing beside oneself is another skill, so a match with only one such side is of neither kind.
    """
    table = _table(record)
    return table.entrants if table.are_sides_mixed and record.get("rated", True) else None


def are_mixed_sides(bots: Sequence[Hashable]) -> bool:
    first, second = set(bots[::2]), set(bots[1::2])
    return len(first) == len(second) == 2 and first != second


def forfeited(record: Record) -> bool:
    return record["ending"] != Ending.PLAYED


def seat_that_forfeited(record: Record) -> int | None:
    """Another program's record need not say which of the losers it was. It is then the first."""
    if not forfeited(record):
        return None
    if fault := record.get("fault"):
        return fault["seat"]
    return 1 - record["winner"]


def clock_of(record: Record) -> Clock | None:
    return Clock(**record["clock"]) if "clock" in record else None


class DistinctRecords:
    """Gives each match once, refuses to pool formats, and says what it left out."""

    def __init__(self, players: int | None, target: int | None, clocks_apart: bool = False) -> None:
        """With `clocks_apart`, the same moves under another clock are no repeat."""
        self._clocks_apart = clocks_apart
        self.place = Path(), 0
        """The last record came from this file and line."""
        self._wanted: tuple[int | None, int | None] = players, target
        self._seen = set[bytes]()
        self._formats = Counter[tuple[int, int]]()
        self._repeats = 0

    def read(self, files: Iterable[Path | str]) -> Iterator[Record]:
        for file in all_files(map(Path, files)):
            for line, record in read_records(file, strict=False):
                if self.admit(record, file, line):
                    yield record
        self.finish()

    def admit(self, record: Record, file: Path, line: int) -> bool:
        self.place = file, line
        format = record["players"], record["target"]
        if any(w not in (None, has) for w, has in zip(self._wanted, format, strict=True)):
            return False
        fingerprints = _fingerprints(record, self._clocks_apart)
        if self._seen & fingerprints:
            self._note_repeat(record)
            return False
        self._seen |= fingerprints
        self._formats[format] += 1
        return True

    def _note_repeat(self, record: Record) -> None:
        self._repeats += 1

    def finish(self) -> None:
        """Check and report on the records read so far. Later ones must be of the same format."""
        if self.place[1] and not self._formats:
            raise ArenaError("none of these records is of that format.")
        if len(self._formats) > 1:
            choices = "".join(
                f"\n    --players {players} --target {target}  ({count(matches, 'match')})"
                for (players, target), matches in sorted(self._formats.items())
            )
            raise ArenaError(f"these records are of different formats. Choose one:{choices}")
        self._wanted = next(iter(self._formats), self._wanted)
        if self._repeats:
            why = "Left out as repeats (the same versions, seats, decks and moves)"
            say(f"{why}: {count(self._repeats, 'match')}.")


class _Tally:
    """Counts the rated matches of fixed sides, or those of mixed sides."""

    def __init__(self) -> None:
        self.matches = self.paired = 0
        self.clocks = set[Clock]()

    def add(self, record: Record) -> None:
        self.matches += 1
        if record.get("paired"):
            self.paired += 1
        if clock := clock_of(record):
            self.clocks.add(clock)


class RatedRecords(DistinctRecords):
    """Reads distinct records, says which are not rated, and works out which seats are one bot."""

    def __init__(
        self,
        players: int | None,
        target: int | None,
        clocks_apart: bool = False,
        for_a_store: bool = True,
    ) -> None:
        """With `for_a_store`, also warn that clocks and pairs are ignored, as a store does."""
        super().__init__(players, target, clocks_apart)
        self._for_a_store = for_a_store
        self._seats, self._unrated = Counter[Entrant](), Counter[str]()
        self._fixed, self._mixed = _Tally(), _Tally()
        self._with_owner: dict[Entrant, Entrant] = {}

    def admit(self, record: Record, file: Path, line: int) -> bool:
        if not super().admit(record, file, line):
            return False
        if not record.get("rated", True):
            self._unrated["void" if record.get("void") else "a bot was excluded"] += 1
        elif rated_sides(record):
            self._fixed.add(record)
        elif mixed_seats(record):
            self._mixed.add(record)
        else:
            self._unrated["only one side is mixed, or both are the same"] += 1
        self._seats.update(seated(record))
        return True

    def _note_repeat(self, record: Record) -> None:
        """Learn a match's owners from a repeat of it, since the first release exported none."""
        super()._note_repeat(record)
        if "owners" in record:
            without = record.copy()
            del without["owners"]
            self._with_owner.update(zip(seated(without), seated(record), strict=True))

    def finish(self) -> None:
        super().finish()
        for why, matches in self._unrated.items():
            say(f"Not rated ({why}): {count(matches, 'match')}.")
        if not self._for_a_store:
            return
        if self._fixed.matches and self._mixed.matches:
            matches_of_mixed = count(self._mixed.matches, "match")
            say(f"Not rated (mixed sides, which zsir rate --mixed counts): {matches_of_mixed}.")
        clocks = self._fixed.clocks if self._fixed.matches else self._mixed.clocks
        if len(clocks) > 1:
            say(f"These ratings pool {len(clocks)} clocks. zsir rate keeps them apart.")
        if self._fixed.paired:
            say(
                f"These intervals ignore the pairs among {count(self._fixed.paired, 'match')}. "
                "Those of zsir rate allow for them."
            )

    def same_bots(self) -> dict[Entrant, Entrant]:
        """Map each entrant that was read to the one that it is rated as, whatever the files' order.

        One that nobody owns joins an owner of the same identity, where it is clear which.
        """
        alike = defaultdict(list)
        same: dict[Entrant, Entrant] = {}
        seats = Counter[Entrant]()
        for entrant, times in self._seats.items():
            seats[self._with_owner.get(entrant, entrant)] += times
        for entrant in sorted(seats, key=lambda e: (e.name != ANCHOR, _is_a_role(e), -seats[e], e)):
            alike[as_rated(entrant._replace(owner=""))].append(entrant)
        for entrants in alike.values():
            owned = {entrant.name: entrant for entrant in entrants if entrant.owner}
            rest = [
                entrant for entrant in entrants if not entrant.owner and entrant.name not in owned
            ]
            same |= {entrant: owned[entrant.name] for entrant in entrants if entrant.name in owned}
            merged = [*owned.values(), *rest] if len(owned) == 1 else rest
            if merged:
                kept, *aliases = merged
                same |= dict.fromkeys(rest, kept)
                if aliases:
                    others = ", ".join(entrant.name for entrant in aliases)
                    say(f"{kept.name} also played as {others}: the same files and parameters.")
        return {e: same[self._with_owner.get(e, e)] for e in self._seats}


def _is_a_role(entrant: Entrant) -> bool:
    """Say whether this is the name that a bot had as its own partner or opponent."""
    return entrant.name.endswith((PARTNERS_SUFFIX, OPPONENTS_SUFFIX))


def _fingerprints(record: Record, with_clock: bool) -> set[bytes]:
    """Return the digests that identify a match: of its play, and of any run and id that it has."""
    table, clock = _table(record), clock_of(record) if with_clock else None
    # A copy that is not rated must not stand in for one that is, or the files' order would matter.
    counts = record.get("rated", True)
    kind = counts, counts and (table.are_sides_fixed or table.are_sides_mixed)
    deals = (f"{deal['leader']} {deal['deck']} : {deal['moves']} ;" for deal in record["deals"])
    played = " ".join(" ".join(deals).split())
    keys = [f"{kind} {table.digest} {record['target']} {clock} {record['winner']} {played}"]
    if "run" in record:
        keys.append(f"{kind} run {record['run']!r} {record['id']!r}")
    return set(map(_digest, keys))


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()

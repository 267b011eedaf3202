"""Finds pairs of bots that have the same files or similar source."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np

from zsir_arena.common.identity import Entrant
from zsir_arena.common.text import count, listed
from zsir_arena.copies.own_files import OwnFiles
from zsir_arena.copies.report import Evidence, Finding

_FINGERPRINTS_OF_A_LINE_OR_TWO = 30
_FEWEST_OF_A_WHOLE_COPY = 15
_FEWEST_SHARED, _AMPLE_SHARED = 25, 150
_LEAST_SHARES = 0.95, 0.5
"""A pair needs this share of the smaller bot's source, with the fewest shared and with ample."""


def has_little_of_its_own(own: OwnFiles) -> bool:
    return not (own.names or own.trouble or len(own.fingerprints) > _FINGERPRINTS_OF_A_LINE_OR_TWO)


def source_findings(
    files: Mapping[Entrant, OwnFiles], accounts: Mapping[int, int]
) -> Iterator[Finding]:
    comparison = _Comparison(files, accounts)
    yield from comparison.same_versions()
    for finding in (*comparison.same_files(), *comparison.similar_source()):
        if finding.first.hash != finding.second.hash:
            yield finding


class _Comparison:
    def __init__(self, files: Mapping[Entrant, OwnFiles], accounts: Mapping[int, int]) -> None:
        self._files = files
        self._accounts = accounts
        self._most_holders = max(6, len({accounts[bot.id] for bot in files}) // 5)

    def _is_common(self, holders: list[Entrant]) -> bool:
        """What many accounts have was handed out to them, or is what anybody would write."""
        return len({self._accounts[bot.id] for bot in holders}) > self._most_holders

    def _rivals(self, bots: list[Entrant]) -> Iterator[tuple[Entrant, Entrant]]:
        for first, second in combinations(bots, 2):
            if self._accounts[first.id] != self._accounts[second.id]:
                yield first, second

    def same_versions(self) -> Iterator[Finding]:
        holders = defaultdict[str, list[Entrant]](list)
        for bot, own in self._files.items():
            if own.names or len(own.fingerprints) >= _FEWEST_OF_A_WHOLE_COPY:
                holders[bot.hash].append(bot)
        sentence = "All their files are the same, byte for byte."
        evidence = Evidence("same-files", 0.99, {"share": 1.0}, sentence)
        for bots in holders.values():
            if not self._is_common(bots):
                yield from (Finding(*pair, evidence) for pair in self._rivals(bots))

    def same_files(self) -> Iterator[Finding]:
        holders = defaultdict[bytes, list[Entrant]](list)
        for bot, own in self._files.items():
            for digest in own.names:
                holders[digest].append(bot)
        shared = defaultdict[tuple[Entrant, Entrant], list[str]](list)
        for digest, bots in holders.items():
            if not self._is_common(bots):
                for first, second in self._rivals(bots):
                    shared[first, second].append(self._files[first].names[digest])
        for (first, second), names in shared.items():
            share = len(names) / min(len(self._files[bot].names) for bot in (first, second))
            strength = round(0.3 + 0.5 * share, 3)
            sentence = (
                f"They share {count(len(names), 'file')} that no starter has, byte for byte: "
                f"{listed(sorted(names))}."
            )
            figures = {"files": len(names), "share": round(share, 3)}
            yield Finding(first, second, Evidence("same-files", strength, figures, sentence))

    def similar_source(self) -> Iterator[Finding]:
        sizes = {bot: len(own.fingerprints) for bot, own in self._files.items()}
        shared = Counter[tuple[Entrant, Entrant]]()
        for holders, number in self._shared_fingerprints():
            if self._is_common(holders):
                for bot in holders:
                    sizes[bot] -= number
            else:
                shared.update(dict.fromkeys(self._rivals(holders), number))
        for (first, second), number in shared.items():
            shares = number / sizes[first], number / sizes[second]
            least_share = np.interp(number, (_FEWEST_SHARED, _AMPLE_SHARED), _LEAST_SHARES)
            if number < _FEWEST_SHARED or max(shares) < least_share:
                continue
            sentence = (
                f"Apart from names, layout and comments, {shares[0]:.0%} of {first.name}'s own "
                f"source is in {second.name}'s, and {shares[1]:.0%} the other way round."
            )
            figures = {
                "fingerprints": number,
                "share": round(max(shares), 3),
                "lesser_share": round(min(shares), 3),
            }
            strength = round(0.95 * sum(shares) / 2 * min(1, number / _AMPLE_SHARED), 3)
            yield Finding(first, second, Evidence("similar-source", strength, figures, sentence))

    def _shared_fingerprints(self) -> Iterator[tuple[list[Entrant], int]]:
        """Yield each set of bots that alone have some fingerprints, with the number of those."""
        bots, each = list(self._files), [own.fingerprints for own in self._files.values()]
        if not bots:
            return
        every = np.concatenate(each)
        order = np.argsort(every, kind="stable")
        holder = np.repeat(np.arange(len(bots)), list(map(len, each)))[order]
        _, starts, lengths = np.unique(every[order], return_index=True, return_counts=True)
        spans = zip(starts[lengths > 1], lengths[lengths > 1], strict=True)
        sets = Counter(tuple(holder[start : start + length].tolist()) for start, length in spans)
        for places, number in sets.items():
            yield [bots[place] for place in places], number

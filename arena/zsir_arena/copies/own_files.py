"""Reads what is a bot's own: its files and source, without what the starters and kits provide."""

import hashlib
import io
import re
import time
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import ZipFile, ZipInfo

import numpy as np

import zsir
from zsir_arena.authoring.new import EXAMPLES, LANGUAGES, example_bots
from zsir_arena.bots.files import Listing
from zsir_arena.bots.manifest import read_manifest
from zsir_arena.copies.earlier_starters import released_sources
from zsir_arena.copies.fingerprints import LEXERS, TooSlow, fingerprints
from zsir_arena.stats.arrays import Ints
from zsir_arena.store.store import Store

_MOST_FILES = 500
_MOST_BYTES_OF_A_SOURCE = 100_000
_MOST_BYTES_OF_SOURCE = 300_000
_MOST_FINGERPRINTS = 30_000
_LEXING_SECONDS = 5.0
_SMALLEST_DATA = 1000
_FEWEST_OWN_IN_A_FILE = 40
_OTHERS_FOLDERS = {"node_modules", "vendor", "third_party", "site-packages", "__pycache__"}
_NOT_THE_AUTHORS = re.compile(
    r"\..*|(licen[cs]e|copying|notice|readme|gradlew|mvnw|makefile).*|.*-(lock\.\w+|wrapper\.jar)"
    r"|.*\.(lock|sum|mod|md|pdf|proto|xml|whl)|.*(_pb2|_pb2_grpc|[._]pb)\.\w+",
    re.IGNORECASE,
)
_GENERATED = re.compile(rb"(?i)generated (by|from).{0,40}(proto|prost|grpc)")


class OwnFiles(NamedTuple):
    names: dict[bytes, str]
    """This has the name of each file that is worth comparing whole, by its digest."""
    fingerprints: Ints
    trouble: str = ""
    """This says why some of its source was not read."""


def read_own_files(folder: Path, hash: str) -> OwnFiles:
    with Store(folder) as store:
        return own_files(store.bots.snapshot(hash))


def own_files(snapshot: bytes) -> OwnFiles:
    names, own, trouble = dict[bytes, str](), set[int](), ""
    bytes_left, seconds_left = _MOST_BYTES_OF_SOURCE, _LEXING_SECONDS
    with ZipFile(io.BytesIO(snapshot)) as archive:
        entries = sorted(filter(_may_be_own, archive.infolist()), key=_reading_order)
        if len(entries) > _MOST_FILES:
            trouble = f"only the first {_MOST_FILES} of its files were read"
        for entry in entries[:_MOST_FILES]:
            with archive.open(entry) as file:
                digest = hashlib.file_digest(file, "sha256").digest()  # type: ignore[call-overload]
            with archive.open(entry) as file:
                start = file.read(min(_MOST_BYTES_OF_A_SOURCE, bytes_left))
            if digest in _provided_digests() or _GENERATED.search(start[:1000]):
                continue
            lexer = _lexer_of(entry.filename)
            if not lexer:
                if entry.file_size >= _SMALLEST_DATA:
                    names[digest] = entry.filename
                continue
            if len(start) < entry.file_size:
                trouble = "it has so much source that only a part was read"
                names[digest] = entry.filename
            provided, began = _provided_fingerprints(lexer), time.process_time()
            try:
                found = fingerprints(start, lexer, began + seconds_left) - provided
            except TooSlow:
                found, trouble = set(), "its source took so long to read that only a part was"
            bytes_left -= len(start)
            seconds_left -= time.process_time() - began
            own |= found
            if len(found) >= _FEWEST_OWN_IN_A_FILE:
                names[digest] = entry.filename
    return OwnFiles(names, np.array(sorted(own)[:_MOST_FINGERPRINTS], np.int64), trouble)


def _lexer_of(name: str) -> str | None:
    return LEXERS.get(PurePosixPath(name).suffix.lower())


def _may_be_own(entry: ZipInfo) -> bool:
    path = PurePosixPath(entry.filename)
    is_others = _OTHERS_FOLDERS.intersection(path.parts) or _NOT_THE_AUTHORS.fullmatch(path.name)
    return not entry.is_dir() and not is_others


def _reading_order(entry: ZipInfo) -> tuple[bool, int, int]:
    """Source comes first, and of that what is least likely to be a library or a table."""
    return not _lexer_of(entry.filename), entry.filename.count("/"), entry.file_size


@cache
def _provided_files() -> set[tuple[str, bytes]]:
    """Give the name and content of each file of the starters, the examples and the SDK."""
    sdk = Path(zsir.__file__).parent
    files = [*sdk.rglob("*.py"), *sdk.rglob("*.wasm")]
    for name in LANGUAGES + EXAMPLES:
        starter = example_bots() / name
        files += Listing(starter, read_manifest(starter), follow_links=True).kept.values()
    present = {(file.name, file.read_bytes()) for file in files if file.is_file()}
    return present | {(path.name, source) for path, source in released_sources().items()}


@cache
def _provided_digests() -> set[bytes]:
    return {hashlib.sha256(content).digest() for _, content in _provided_files()}


@cache
def _provided_fingerprints(lexer: str) -> set[int]:
    sources = (content for name, content in _provided_files() if _lexer_of(name) == lexer)
    return set[int]().union(*(fingerprints(source, lexer) for source in sources))

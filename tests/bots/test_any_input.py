"""Whatever a reader is given, it raises only our own errors. FUZZ=20000 makes it a long run."""

import json
import os
import zipfile
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import zsir_arena
from kit.bots import write
from kit.deals import foreign_record
from zsir_arena.bots.files import read_ignore_file
from zsir_arena.bots.manifest import read_manifest
from zsir_arena.bots.resolver import take_snapshot
from zsir_arena.bots.spec import read_spec
from zsir_arena.common.errors import ArenaError
from zsir_arena.records.privacy import as_seen_by

pytestmark = pytest.mark.timeout(3600)
fuzzing = settings(
    max_examples=int(os.environ.get("FUZZ", 150)),
    derandomize="FUZZ" not in os.environ,
    suppress_health_check=list(HealthCheck),
)
MANIFEST = 'name = "x"\nbuild = "make"\nrun = "python bot.py"\n[params]\nn = 1\nr = 0.5\nw = "a"\n'


def joined(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=12).map("".join)


@st.composite
def damaged(draw, whole):
    data = bytearray(whole)
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.integers(0, 4))] = draw(st.binary(max_size=4))
    return bytes(data)


def enter(text):
    with suppress(ArenaError):
        entrant = take_snapshot(read_spec(text), 10**6, lambda *_: None)
        assert bool(entrant.hash) != bool(entrant.failure)
        json.dumps(entrant, allow_nan=False, ensure_ascii=False)


@fuzzing
@given(
    joined(
        *("bot.py", "mine", "greedy", "remote", "python3 ", "-m ", "--x", "n", "r", "w", "1e999"),
        *(",", "=", " ", '"', "'", "\\", "~x", "\0", "\udce1", "9" * 5000, "mine/", "x" * 300),
    )
    .filter(lambda text: not text.partition("=")[2].startswith(("/", "~", ".")))
    .filter(lambda text: not text.startswith(("/", "~", ".")))  # keep to the test's own folder
)
def test_a_bot_argument(here, text):
    write("bot.py", "")
    write("mine/bot.toml", MANIFEST)
    enter(text)


@fuzzing
@given(
    damaged(MANIFEST.encode())
    | joined(
        *(
            "run = ",
            "build = ",
            "name = ",
            "[params]\n",
            "x = ",
            "\n",
            '"',
            "[",
            "]",
            "{",
            "}",
            ",",
        ),
        *('"a"', '""', "1", "inf", "9" * 5000, "2020-01-01", "[" * 400, '"\\u0000"', "'\"'"),
    ).map(lambda text: text.encode(errors="replace"))
)
def test_a_manifest(here, content):
    write("mine/bot.toml", "").write_bytes(content)
    with suppress(ArenaError):
        assert read_manifest(Path("mine")).run
    enter("mine")


@fuzzing
@given(joined("*", "**", "!", "[", "]", "[z-a]", "/", "\\", "\n", " ", "#", "?"))
@pytest.mark.filterwarnings("ignore::FutureWarning")  # from re, on patterns such as [[
def test_an_ignore_file(here, text):
    Path(".zsirignore").write_bytes(text.encode(errors="replace"))
    with suppress(ArenaError):
        assert read_ignore_file(here).match_file("a/b.py") in (True, False)


def zipped(members):
    with zipfile.ZipFile(packed := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, (is_link, content) in members.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o120777 << 16 if is_link else 0
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


NAMES = st.lists(
    st.sampled_from(
        ["a", "b", "bot.py", "bot.toml", ".zsirignore", ".zsir", "x.zip", ".", "..", ""]
    ),
    min_size=1,
    max_size=3,
).map("/".join)
SOUND = {"in/bot.py": (False, "import zsir"), "in/bot.toml": (False, MANIFEST), "in/l": (True, ".")}


@fuzzing
@given(
    damaged(zipped(SOUND))
    | st.dictionaries(NAMES.filter(bool), st.tuples(st.booleans(), NAMES), max_size=5).map(zipped)
)
def test_an_archive(here, content):
    Path("in.zip").write_bytes(content)
    entrant = take_snapshot(read_spec("in.zip"), 10**6, lambda *_: None)
    assert bool(entrant.hash) != bool(entrant.failure), "it plays, or its row says why not"


RECORD = foreign_record() | {
    **{"fault": None, "run": "r", "time": "2027-01-01", "owners": ["a", "b"], "rated": True},
    **{"clock": {"move_time_ms": 1, "reserve_ms": 1}, "versions": ["1", "2"], "notes": {"1": "x"}},
    **{"params": [{}, {"n": 1}], "random_seeds": [1, 2], "think_us": [1, 2]},
}
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=4,
)


@st.composite
def edited(draw):
    record = holder = json.loads(json.dumps(RECORD))
    while True:
        key = draw(
            st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder)))
        )
        if not isinstance(holder[key], dict | list) or not holder[key] or draw(st.booleans()):
            holder[key] = draw(st.integers() | VALUES)
            return json.dumps(record).encode()
        holder = holder[key]


@fuzzing
@given(damaged(json.dumps(RECORD).encode()) | edited())
@example(content=json.dumps(RECORD | {"clock": {"move_time_ms": -1, "reserve_ms": 1}}).encode())
@example(content=json.dumps(RECORD | {"random_seeds": [2**32, 0]}).encode())
def test_records(here, content):
    Path("m").write_bytes(content)
    with suppress(ArenaError):
        assert zsir_arena.rate(["m"])
    with suppress(ArenaError):
        for match in zsir_arena.read_records("m"):
            assert all(move in view.legal for view, move in match.turns())
            as_seen_by(match.record, [0])

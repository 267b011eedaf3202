"""A bot.toml that the arena writes is part of a bot's hash, so its bytes never change."""

from pathlib import Path

from zsir_arena.bots.manifest import Manifest, read_manifest, write_manifest

PARAMS = {
    "style": {"weights": {"ten": 1e-07}},
    "depth": 4,
    "bold": True,
    "a key": 'é\t"\\\n\x1b\x7f',
    "grid": [[1, 2.0], []],
    "short": [{"a": 1, "b": {}}],
    "long": [{}, {"cards": ["7h"]}],
    "empty": {},
}
AS_RELEASED = """\
name = "Győző"
run = [
    "bot.py",
]

[params]
depth = 4
bold = true
"a key" = "é\t\\"\\\\\\n\\u001b\\u007f"
grid = [
    [
        1,
        2.0,
    ],
    [],
]
short = [
    { a = 1, b = {} },
]

[params.style.weights]
ten = 1e-07

[[params.long]]

[[params.long]]
cards = [
    "7h",
]

[params.empty]
"""


def test_a_written_manifest_has_the_bytes_that_earlier_releases_wrote(here):
    manifest = Manifest(name="Győző", run=["bot.py"], params=PARAMS)
    write_manifest(here, manifest)
    assert Path("bot.toml").read_bytes() == AS_RELEASED.encode()
    assert read_manifest(here) == manifest

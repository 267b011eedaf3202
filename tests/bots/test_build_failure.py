import pytest

from kit.bots import write
from zsir_arena.bots.build_failure import lacks


class EveryTool:
    def has_tool(self, name):
        return True


@pytest.mark.parametrize(
    ("cargo", "downloads"),
    [
        ('[dependencies]\nrand = "0.8"', True),
        ("[target.'cfg(unix)'.dependencies.libc]\nversion = '1'", True),
        ('[dependencies]\nown = { path = "own" }', False),
        ("[dependencies]\na = 1\na = 2", False),
        ("[dependencies", False),
        ("a = " + "[" * 5000, False),
    ],
    ids=["remote", "for a target", "local", "a key twice", "not TOML", "too deep"],
)
def test_only_a_sound_cargo_file_is_said_to_need_downloads(here, cargo, downloads):
    write("Cargo.toml", cargo)
    assert bool(lacks("cargo build", here, "", EveryTool())) == downloads

"""Stores and records that the first release wrote."""

import shutil
from pathlib import Path

from kit.commands import ROOT

RELEASED = ROOT / "tests/fixtures/schema-1"


def released_store(kind, folder):
    Path(folder).mkdir()
    shutil.copy(RELEASED / f"{kind}.sqlite", Path(folder, "arena.sqlite"))
    return folder

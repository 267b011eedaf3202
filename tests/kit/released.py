"""Stores and records that earlier releases wrote."""

import shutil
from pathlib import Path

from kit.commands import ROOT

RELEASED = ROOT / "tests/fixtures/schema-1"


def released_store(kind, folder):
    Path(folder).mkdir()
    shutil.copy(RELEASED / f"{kind}.sqlite", Path(folder, "arena.sqlite"))
    return folder


def released_project():
    """Fill the current folder with what the second release left in an author's."""
    shutil.copytree(ROOT / "tests/fixtures/schema-3", ".", dirs_exist_ok=True)
    Path("runs").mkdir()
    Path("versions").rename("runs/versions")
    for file in Path().rglob("*.json"):
        file.write_text(file.read_text().replace("/project", str(Path.cwd())))

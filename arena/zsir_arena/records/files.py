"""Finds the files of records that a path stands for: itself, a run's, or those of many runs."""

from collections.abc import Iterable
from pathlib import Path

from zsir_arena.common.errors import ArenaError
from zsir_arena.common.notices import say

RECORDS = "matches.jsonl"


def records_of(path: Path) -> Path:
    """Return the file of records in a run's folder. Any other path is returned as it is."""
    return path / RECORDS if (path / RECORDS).is_file() else path


def one_file(path: Path) -> Path:
    """Return the file of records that a file or a run's folder means. Refuse any other folder."""
    if (file := records_of(path)).is_dir():
        raise ArenaError(_no_run(path))
    return file


def all_files(paths: Iterable[Path]) -> list[Path]:
    """Return each file of records once, given files, runs' folders and folders of runs."""
    files, without = dict[Path, Path](), list[Path]()
    for path in map(records_of, paths):
        found = sorted(path.glob(f"*/{RECORDS}")) if path.is_dir() else [path]
        files |= {file.resolve(): file for file in found}
        if not found:
            without.append(path)
    if not files:
        raise ArenaError(_no_run(without[0]) if without else "there are no files to read.")
    for path in without:  # no error, since runs/* also names folders that are no runs
        say(f"{path} is left out, as it has no {RECORDS}.")
    return list(files.values())


def _no_run(folder: Path) -> str:
    return (
        f"{folder} is not one run, as it has no {RECORDS}. Name a run's folder or a file of "
        "records. zsir export writes those of a tournament or a ladder."
    )

"""Writes and reads the JSON file from which a run goes on: a run.json or a tuning.json."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from zsir_arena.common.output import writing_whole

State = TypeVar("State")


def write_state(file: Path, state: object) -> None:
    """Save a dataclass. Only its owner may read the file, since it holds the seed."""
    with writing_whole(file, 0o600) as draft:
        draft.write_text(json.dumps(state, default=_as_json))


def read_state(file: Path, kind: type[State], upgrade: Callable[[Any], Any] | None = None) -> State:
    """Read a dataclass back, and raise ValueError if the file is damaged.

    `upgrade` brings the JSON of an earlier release into today's shape.
    """
    # A new match reads nothing, and pydantic is slow to load.
    import pydantic_core  # noqa: PLC0415
    from pydantic import TypeAdapter  # noqa: PLC0415

    saved = pydantic_core.from_json(file.read_bytes())
    return TypeAdapter(kind).validate_python(upgrade(saved) if upgrade else saved)


def _as_json(value: object) -> object:
    return str(value) if isinstance(value, Path) else vars(value)

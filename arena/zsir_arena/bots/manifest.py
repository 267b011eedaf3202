"""Reads and writes bot.toml, which says how to build and run the bot in a folder."""

import json
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, JsonValue, field_validator

from zsir_arena.bots.manifest_text import manifest_text
from zsir_arena.bots.windows_habits import as_on_disk, despite_crlf
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.labels import name_fault
from zsir_arena.common.settings import Settings, read_settings
from zsir_arena.common.system import join_command, split_command

MANIFEST = "bot.toml"
# Both must fit the command line or the environment of a new process, on any system.
_LONGEST_COMMAND = 8000
_LARGEST_PARAMS = 30_000
_PYTHON = re.compile(r"(.*[/\\])?python[\d.]*(\.exe)?", re.IGNORECASE)
_SHELL_WORDS = {"&&", "||", "|", ";", ">", ">>", "<", "2>"}


class Manifest(Settings):
    name: str | None = Field(default=None, description="text")
    build: str | list[str] | None = Field(
        default=None, description="a command, or a list of arguments"
    )
    run: list[str] = Field(description="a command, or a list of arguments")
    protocol: Literal["grpc", "stdio"] = Field(default="grpc", description='"grpc" or "stdio"')
    params: dict[str, JsonValue] = Field(
        default={}, description="a table of numbers, text and lists"
    )

    @property
    def build_command(self) -> str:
        return join_command(*self.build) if isinstance(self.build, list) else self.build or ""

    def command_in(self, folder: Path, python: Callable[[], str]) -> tuple[str, ...]:
        """Give the command that runs the bot.

        `python` gives the interpreter that it should run on.
        """
        first, *rest = (as_on_disk(folder, word) for word in self.run)
        # An author's own interpreter, such as .venv/bin/python, is on no other machine.
        elsewhere = _PYTHON.fullmatch(first) and not (
            os.path.isfile(folder / first) or shutil.which(first)
        )
        if elsewhere or first in ("python", "python3", "py"):
            return python(), *rest
        if first.lower().endswith(".py"):
            return python(), first, *rest
        own = Path(first).name != first or os.path.isfile(folder / first)
        return despite_crlf(folder, (str(folder / first) if own else first, *rest))

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        name = _with_plain_spaces(name)
        if fault := name_fault(name):
            raise ValueError(fault)
        return name.strip()

    @field_validator("build", mode="before")
    @classmethod
    def _tidy(cls, build: object) -> object:
        return _with_plain_spaces(build) if isinstance(build, str) else build

    @field_validator("run", mode="before")
    @classmethod
    def _split(cls, run: object) -> object:
        words = split_command(_with_plain_spaces(run)) if isinstance(run, str) else run
        if words == []:
            raise ValueError("it is empty")
        if isinstance(run, str) and isinstance(words, list) and _SHELL_WORDS & set(words):
            raise ValueError('it is run with no shell; for one, write ["sh", "-c", "…"]')
        return words

    @field_validator("run", "build")
    @classmethod
    def _check_command(cls, command: str | list[str]) -> str | list[str]:
        whole = " ".join(command) if isinstance(command, list) else command
        if "\0" in whole or len(whole) > _LONGEST_COMMAND:
            raise ValueError(f"a command has no NUL, and at most {_LONGEST_COMMAND:,} characters")
        return command

    @field_validator("protocol", mode="before")
    @classmethod
    def _any_case(cls, protocol: object) -> object:
        return protocol.strip().lower() if isinstance(protocol, str) else protocol

    @field_validator("params")
    @classmethod
    def _check_params(cls, params: dict[str, Any]) -> dict[str, Any]:
        # A key written at the end of the file lands in the last table, whatever was meant.
        if isinstance(params.get("build"), str) or params.get("protocol") in ("grpc", "stdio"):
            raise ValueError('"build" and "protocol" belong above the line [params]')
        try:
            size = len(json.dumps(params, allow_nan=False))
        except ValueError:
            raise ValueError("JSON cannot carry inf or nan") from None
        if size > _LARGEST_PARAMS:
            raise ValueError(f"they are over {_LARGEST_PARAMS:,} bytes; keep a model in a file")
        return params


def _with_plain_spaces(text: str) -> str:
    """Text that was pasted from a web page may have no-break spaces."""
    return text.replace("\xa0", " ")


def file_named(folder: Path, name: str) -> Path | None:
    """Find a file by its name in any letter case, as Windows or macOS would."""
    found = [path for path in folder.iterdir() if path.name.lower() == name and path.is_file()]
    return max(found, default=None)


def read_manifest(folder: Path) -> Manifest | None:
    if path := file_named(folder, MANIFEST):
        return read_settings(path, Manifest)
    if misnamed := file_named(folder, f"{MANIFEST}.txt"):
        raise ArenaError(f"{misnamed} must be renamed to {MANIFEST}.")
    return None


def written_manifest(run: list[str]) -> bytes:
    """Give the bot.toml that a lone file or a command gets. It is part of their hash."""
    return f"run = {json.dumps(run, ensure_ascii=False)}\n".encode(errors="replace")


def write_manifest(folder: Path, manifest: Manifest) -> None:
    file = file_named(folder, MANIFEST) or folder / MANIFEST
    file.write_bytes(manifest_text(manifest.model_dump(exclude_defaults=True)).encode())

"""Failures that the user is told about in words, with no traceback."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from zsir_arena.common.failure import AtFault, Failure, FailureKind


class ArenaError(Exception):
    """The job could not be done. The text says what happened, to whom, and what to do."""


class UsageError(ArenaError):
    """The command itself is wrong."""


class Unfit(ArenaError):
    """What was given is no bot. The text says why, and reads on from a name and a colon."""


class BotError(ArenaError):
    """A bot cannot be made to play at all. That is no match's result."""

    _at_fault = AtFault.BOT

    def __init__(
        self,
        name: str,
        trouble: str,
        output: str = "",
        advice: str = "",
        kind: FailureKind = FailureKind.OTHER,
    ) -> None:
        self.name = name
        self.failure = Failure(kind, trouble, output, advice, self._at_fault)
        super().__init__(self.failure.message(name))

    @property
    def trouble(self) -> str:
        return self.failure.trouble

    @property
    def output(self) -> str:
        return self.failure.output

    @property
    def reason(self) -> str:
        return self.failure.reason

    @property
    def detail(self) -> str:
        return self.failure.detail

    def __reduce__(self) -> tuple[object, ...]:
        failure = self.failure
        arguments = self.name, failure.trouble, failure.output, failure.advice, failure.kind
        return type(self), arguments, vars(self)


class ArenasFault(BotError):
    """A bot cannot play because of the arena's machine. That is never held against it."""

    _at_fault = AtFault.ARENA


class SourceChanged(ArenaError):
    """A file that a bot plays from is no longer what the bot's hash names."""

    def __init__(self, name: str, file: Path) -> None:
        self.name, self.file = name, file
        super().__init__(
            f"{name} was changed during the run ({file.name}), so it is no longer the same bot, "
            "and no later match counts. If it writes that file itself, name it in .zsirignore."
        )

    def __reduce__(self) -> tuple[object, ...]:
        return SourceChanged, (self.name, self.file)


@contextmanager
def trying_to(do: str) -> Iterator[None]:
    """If the system refuses something in the block, the user is told that we cannot `do` it."""
    try:
        yield
    except OSError as error:
        raise ArenaError(f"cannot {do}: {error.strerror}.") from None


@contextmanager
def reading_text(path: Path, save_as: str = "UTF-8") -> Iterator[None]:
    try:
        with trying_to(f"read {path}"):
            yield
    except UnicodeDecodeError:
        raise ArenaError(f"{path} is not UTF-8 text. Save it as {save_as}.") from None


def first_error(error: BaseException) -> BaseException:
    """Choose which error of a group to show: a bug if there is one, or else the first."""
    if not isinstance(error, BaseExceptionGroup):
        return error
    errors = [first_error(inner) for inner in error.exceptions]
    return next((inner for inner in errors if not isinstance(inner, ArenaError)), errors[0])


def explained(raised: BaseException) -> ArenaError | None:
    """Give the error to show to the user, or None for a bug or an interrupt."""
    error = first_error(raised)
    if not isinstance(error, OSError) or not error.strerror:
        return error if isinstance(error, ArenaError) else None
    file = error.filename2 or error.filename
    if not isinstance(file, str | Path):
        return ArenaError(f"the system refused to go on: {error.strerror}.")
    no_room = error.errno in (errno.ENOSPC, errno.EDQUOT)
    if no_room and Path(os.path.abspath(file)).is_relative_to(tempfile.gettempdir()):
        hint = f" Make room in {tempfile.gettempdir()}, or name another folder in TMPDIR."
        return ArenaError(f"cannot write {file}: {error.strerror}.{hint}")
    return ArenaError(f"cannot use {file}: {error.strerror}.")

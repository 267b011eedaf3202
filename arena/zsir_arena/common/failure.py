"""Why a bot cannot play: the kind of failure, its cause, the advice, and whose fault it is.

A failure is made where it happens. Code decides by its fields, and never by its words.
"""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from zsir_arena.common.causes import cause_in, last_line_with_cure, without_folders


class FailureKind(StrEnum):
    """Stores hold these values, so to change one takes a migration."""

    NOT_HANDED_IN = "not_handed_in"
    UNUSABLE_FILES = "unusable_files"
    BUILD = "build"
    START = "start"
    EARLY_EXIT = "early_exit"
    """The bot exited with status 0 before it was ready to play."""
    CHECK = "check"
    FORFEITS = "forfeits"
    HANG = "hang"
    OTHER = "other"

    @property
    def public_words(self) -> str:
        """Anyone may be shown these words, since they hold nothing of the bot's own."""
        return _PUBLIC_WORDS[self]


_PUBLIC_WORDS = {
    FailureKind.NOT_HANDED_IN: "not handed in",
    FailureKind.UNUSABLE_FILES: "files unusable",
    FailureKind.BUILD: "did not build",
    FailureKind.START: "did not start",
    FailureKind.EARLY_EXIT: "did not start",
    FailureKind.CHECK: "failed a check",
    FailureKind.FORFEITS: "kept forfeiting",
    FailureKind.HANG: "hung between matches",
    FailureKind.OTHER: "cannot play",
}


class AtFault(Enum):
    BOT = auto()
    ARENA = auto()
    """The arena's machine is at fault, which is never held against the bot."""


@dataclass(frozen=True)
class Failure:
    kind: FailureKind
    trouble: str
    """This says what happened, and reads on from the bot's name: "did not build: …"."""
    output: str = ""
    """This is the end of the output of the bot or of its build, and so is private."""
    advice: str = ""
    at_fault: AtFault = AtFault.BOT

    @property
    def cause(self) -> str:
        """This is the error in the bot's output, with its cure. It is empty if there is none."""
        return cause_in(self.output)

    @property
    def reason(self) -> str:
        """This is the trouble and its cause on one line, for a table."""
        trouble = without_folders(self.trouble)
        if cause := self.cause:
            return f"{trouble}: {cause}"
        if self.kind is FailureKind.EARLY_EXIT:
            return f"{trouble}, without playing; in Python, end the file with zsir.run(act)"
        if last := last_line_with_cure(self.output):
            return f"{trouble}; its last line was: {last}"
        return trouble

    @property
    def detail(self) -> str:
        """This is the bot's output, followed by the advice."""
        return "\n".join(filter(None, [self.output.rstrip(), self.advice]))

    def message(self, name: str) -> str:
        """Tell the whole failure of the bot with this name."""
        shown = "\n".join(f"    {line}" for line in self.detail.splitlines())
        if shown:
            return f"{name} {self.trouble}. Its last output:\n{shown}"
        return f"{name} {self.trouble}."

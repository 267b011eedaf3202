"""Reads a Python bot's requirements.txt, and lets through nothing that pip could run."""

import re
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from zsir_arena.bots.files import read_lines
from zsir_arena.common.errors import Unfit

REQUIREMENTS = "requirements.txt"
_LARGEST_FILE = 100_000
# The SDK, and what pip freeze lists on Windows or macOS but does not exist for Linux.
_NOT_INSTALLED = re.compile("zsir|pywin32|pypiwin32|pywinpty|windows-curses|pyobjc.*|pkg-resources")
_FILE_ENDINGS = (".whl", ".zip", ".tar", ".gz", ".tgz", ".bz2", ".tbz", ".xz", ".txz", ".lz")


def read_requirements(path: Path) -> list[str]:
    """Read names and versions only: a URL, a path or an option could make pip run anything."""
    wanted, comment = set(), ""
    for number, line in enumerate(read_lines(path, _LARGEST_FILE, REQUIREMENTS), 1):
        text = re.sub(r"(^|\s)#.*", "", line).strip()
        # The arena provides its own SDK. pip freeze names an editable one only in a comment.
        editable = comment if text.startswith("-e") else ""
        comment = "" if text else comment + line
        if not text or "zsir-arena" in canonicalize_name(text + editable):
            continue
        try:
            # Under conda, pip freeze gives the folder that a package was built in.
            requirement = Requirement(re.sub(r"\s*@ file:///\S+(?<!\.whl)$", "", text))
        except InvalidRequirement:
            requirement = None
        if not requirement or requirement.url or _could_be_a_file(requirement):
            raise Unfit(
                f"{REQUIREMENTS}, line {number}: only names and versions are allowed, "
                f"not {text!r:.80}; take that line out, or write it as name==1.0"
            )
        if not _NOT_INSTALLED.fullmatch(canonicalize_name(requirement.name)):
            wanted.add(str(requirement))
    return sorted(wanted)


def _could_be_a_file(requirement: Requirement) -> bool:
    return (
        requirement.name.lower().endswith(_FILE_ENDINGS)
        or any(clause.operator == "===" for clause in requirement.specifier)  # takes any text
    )

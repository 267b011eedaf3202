"""Takes a snapshot of a bot: its files as one zip, which is kept under their hash."""

import errno
import tempfile
import textwrap
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from zsir_arena.bots.archives import is_zip, pack_zip, unpack_zip
from zsir_arena.bots.built_in import built_in
from zsir_arena.bots.files import BUILT, IGNORED, OF_A_TOOL, OF_THE_ARENA, Listing
from zsir_arena.bots.finder import BotFiles, files_of, files_of_command, locate
from zsir_arena.bots.spec import Spec
from zsir_arena.errors import ArenaError, Unfit, UsageError
from zsir_arena.identity import Entrant
from zsir_arena.text import say

Keep = Callable[[str, bytes], None]
"""Stores an archive under its hash."""

_MOST_ZIPS = 2  # one within another
# Any other error, such as a full disk, is this machine's, and must not fail an entrant.
_OF_THE_BOT = (errno.EACCES, errno.EPERM, errno.ENOENT, errno.ELOOP, errno.ENAMETOOLONG)
_ROUTINE = (OF_A_TOOL, OF_THE_ARENA, IGNORED, BUILT)


@contextmanager
def open_bot(spec: Spec, limit: int, handed_in: bool) -> Iterator[BotFiles]:
    """A bot's files, unpacked for as long as the block lasts if they are in a zip."""
    try:
        with ExitStack() as stack:
            if spec.command or not spec.path:
                yield files_of_command(spec.command, handed_in)
                return
            path = locate(top := spec.path, handed_in)
            for zips in range(_MOST_ZIPS + 1):
                if is_zip(path):
                    if zips == _MOST_ZIPS:
                        raise Unfit("it is a zip within a zip within a zip")
                    scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                    with path.open("rb") as archive:
                        unpack_zip(archive, scratch, limit)
                    path = locate(top := scratch, handed_in := True)
            try:
                files = files_of(path, handed_in)
            except ArenaError as error:  # a manifest's names its whole path
                raise Unfit(str(error).replace(f"{path}/", "").rstrip(".")) from None
            around = Listing(top, None, not handed_in, searching=True).kept if top != path else {}
            outside = [name for name, file in around.items() if not file.is_relative_to(path)]
            why = f"outside {path.relative_to(top)}, where the bot is"
            yield files._replace(left_out={**files.left_out, **dict.fromkeys(outside, why)})
    except OSError as error:
        if error.errno not in _OF_THE_BOT:
            raise
        raise Unfit(f"cannot read {error.filename}: {error.strerror}") from None
    except UnicodeEncodeError:
        raise Unfit("it has a file whose name is not UTF-8") from None


def take_snapshot(spec: Spec, limit: int, keep: Keep) -> Entrant:
    """Runs and builds nothing. A wrong spec is an error, but an unfit bot is a failed entrant."""
    if spec.word == "remote":
        raise UsageError("a remote bot cannot enter here. For those, run a ladder: zsir serve")
    if spec.word:
        return built_in(spec.word, spec.name).entrant
    failed = Entrant(spec.name or spec.name_by_path(), origin=spec.origin, roster_id=spec.roster_id)
    if spec.failure:
        return failed._replace(failure=spec.failure)
    if spec.missing:
        why = f"there is no {spec.path}" if spec.path else "not handed in"
        return failed._replace(origin="", failure=why)
    try:
        with open_bot(spec, limit, handed_in=True) as files:
            archive, entrant = pack_zip(files.kept, limit), files.entrant(spec)
    except Unfit as unfit:
        return failed._replace(failure=str(unfit))
    keep(entrant.hash, archive)
    for why in dict.fromkeys(why for why in files.left_out.values() if why not in _ROUTINE):
        names = ", ".join(name for name, its in files.left_out.items() if its == why)
        who, names = (
            spec.handed_in.owner or entrant.name,
            textwrap.shorten(names, 200, placeholder=" …"),
        )
        say(f"{who} plays without {names}: {why}.")
    return entrant


@contextmanager
def naming(spec: Spec) -> Iterator[None]:
    """For a command that stops at an unfit bot."""
    try:
        yield
    except Unfit as unfit:
        raise ArenaError(f"{spec.origin}: {unfit}.") from None

"""Makes programs of the bots that an author's command names, and keeps their history."""

from contextlib import ExitStack, suppress
from pathlib import Path

import trio

from zsir_arena.bots.cache import BuildCache
from zsir_arena.bots.files import IGNORE_FILE, IGNORED, VENDORED
from zsir_arena.bots.history import History
from zsir_arena.bots.last_test import LastTest
from zsir_arena.bots.resolver import Resolver, entrant_of, naming, say_left_out
from zsir_arena.bots.spec import Spec
from zsir_arena.bots.version import Version
from zsir_arena.bots.writes import collect_after_kills
from zsir_arena.common.errors import ArenaError, BotError
from zsir_arena.common.notices import say
from zsir_arena.common.quantities import LARGEST_BOT, read_size
from zsir_arena.common.text import listed
from zsir_arena.launch.program import Program, Source
from zsir_arena.launch.sandbox.sandbox import Sandbox


class OwnBots:
    def __init__(self, held: ExitStack, sandbox: Sandbox | None) -> None:
        self._held = held
        limit = read_size("", LARGEST_BOT) if sandbox else None
        self._resolver = Resolver(held, handed_in=bool(sandbox), limit=limit)
        self._cache = BuildCache(self._resolver.store, sandbox)
        collect_after_kills(self._cache.store)
        self._present: dict[Spec, str] = {}
        """This has the hash of each bot that plays as it is now, and not as an earlier version."""

    async def load(self, spec: Spec) -> tuple[Spec, Program]:
        """Give the spec, pinned if it names an earlier version, and the program."""
        resolver = self._resolver
        with naming(spec):
            spec = resolver.pin(spec)
            version = await trio.to_thread.run_sync(resolver.keep, spec)
            if not spec.version:
                self._present[spec] = version.hash
            if self._cache.sandbox:
                say_left_out(spec.name or spec.name_by_path(), version)
            elif spec.command and not spec.version:
                return spec, _in_place(spec, resolver.present(spec))
            return spec, await self._from_the_store(spec, version)

    async def _from_the_store(self, spec: Spec, version: Version) -> Program:
        resolver = self._resolver
        # Its errors name the author's own bot.toml, where the stored version's would name none.
        entrant = entrant_of(spec, resolver.version(spec))
        authors = await trio.to_thread.run_sync(resolver.authors_folder, spec, version)
        path = authors.path if authors else spec.path

        def watch(line: str) -> None:
            if not building:
                building.append(line)
                resolver.prune_at_the_end()
                if not self._cache.sandbox:
                    say(f"Building {entrant.name}: {version.manifest.build_command}")

        building: list[str] = []
        try:
            program = await self._cache.authors_program(
                version, entrant, path and path.resolve(), authors, self._held, watch
            )
        except BotError as error:
            ignored = [
                n for n, why in (authors.left_out if authors else {}).items() if why == IGNORED
            ]
            if named := [name for name in ignored if name.rstrip("/") in error.output]:
                advice = f"A build gets no file that {IGNORE_FILE} names, so not {listed(named)}."
                raise BotError(
                    error.name, error.trouble, error.output, advice, error.failure.kind
                ) from None
            raise
        if log := next((name for name in version.files if name.endswith(".log")), None):
            say(f"Each change to {log} makes a new version, unless it is in {IGNORE_FILE}.")
        return program

    def has_changed(self) -> bool:
        """Say whether a bot that plays as it is now has been edited since it was loaded."""
        with ExitStack() as held:
            resolver = Resolver(held)
            return any(resolver.present_hash(spec) != hash for spec, hash in self._present.items())

    def note_played(self) -> None:
        """Each bot has played a match out, and so can be the previous version of a later one."""
        with suppress(OSError, ArenaError):  # a full disk is for the writer of records to report
            for spec, hash in self._present.items():
                if spec.path and not spec.command:
                    History(self._cache.store).note_played(hash, spec.path)

    def note_test(self, hash: str, test: LastTest) -> None:
        with suppress(OSError, ArenaError):
            History(self._cache.store).note_test(hash, test)


def _in_place(spec: Spec, version: Version) -> Program:
    """A quoted command may need anything around it, so it runs where it is, and is watched."""
    sources = {
        path: Source(version.files[name].digest)
        for name, path in version.contents.items()
        if isinstance(path, Path) and not name.startswith(VENDORED) and path.suffix != ".log"
    }
    ignored = [Path(name).absolute() for name, why in version.left_out.items() if why == IGNORED]
    entrant, params = entrant_of(spec, version), version.params(spec.settings)
    return Program(
        entrant, spec.command, Path.cwd(), params, sources=sources, in_place=True, data=(*ignored,)
    )

"""A spec as a run saves it, so that the same version can be loaded when the run goes on."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from zsir_arena.bots.built_in import built_in
from zsir_arena.bots.spec import Spec, read_spec
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.identity import Entrant
from zsir_arena.common.notices import say
from zsir_arena.common.output import VERSIONS


class SavedSpec(NamedTuple):
    text: str
    """This is a BOT argument with no name and no relative path, unless it is a command."""
    settings: tuple[str, ...]
    name: str
    hash: str
    folder: str = ""
    """The run began in this folder, so its versions are kept there."""

    @classmethod
    def of(cls, spec: Spec, entrant: Entrant) -> "SavedSpec":
        return cls(spec.argument, spec.settings, entrant.name, entrant.hash, str(Path.cwd()))

    def spec(self, handed_in: bool = False) -> Spec:
        """Give the bot as it is if that is the version that played, and else the stored one."""
        try:
            spec = read_spec(self.text)._replace(name=self.name)
        except ArenaError:  # it has been moved or deleted
            path = Path(self.text.removesuffix("".join(f",{text}" for text in self.settings)))
            spec = Spec(self.name, path=path, settings=self.settings, origin=self.text)
        if spec.word not in ("", "remote") and built_in(spec.word).entrant.hash != self.hash:
            raise ArenaError(
                f"the built-in {spec.word} has changed since that run. Start a new one."
            )
        if spec.word:
            return spec
        # The resolver loads pydantic, which built-ins do not need.
        from zsir_arena.bots.resolver import Resolver  # noqa: PLC0415

        with ExitStack() as held:
            if not spec.version and Resolver(held, handed_in).present_hash(spec) == self.hash:
                return spec
        for folder in Path(self.folder), Path():
            if os.path.exists(folder / VERSIONS / f"{self.hash}.json"):
                if not spec.version:
                    was = f"{self.name}@{self.hash[:8]}"
                    say(f"{self.name} has changed since that run, so it plays as it was: {was}")
                return spec._replace(version=self.hash, started_in=folder)
        raise ArenaError(
            f"cannot find the version of {self.name} that played. It is no longer kept in "
            f"{Path(self.folder, VERSIONS)}."
        )

"""A run's bot, noted so that the same version can be loaded when the run goes on."""

from pathlib import Path
from typing import NamedTuple

from zsir_arena.bots.built_in import built_in
from zsir_arena.bots.spec import Spec, read_spec
from zsir_arena.errors import ArenaError
from zsir_arena.identity import Entrant
from zsir_arena.text import say


class SavedBot(NamedTuple):
    text: str
    """A BOT argument with no name and no relative path, unless it is a command."""
    settings: tuple[str, ...]
    name: str
    hash: str
    folder: str = ""
    """Where the run began, and so where its versions are kept."""

    @classmethod
    def of(cls, spec: Spec, entrant: Entrant) -> "SavedBot":
        text = ",".join([spec.word, *spec.settings]) if spec.word else spec.origin
        return cls(text, spec.settings, entrant.name, entrant.hash, str(Path.cwd()))

    def spec(self, handed_in: bool = False) -> Spec:
        """Where it was, or else the copy that is kept of it."""
        from zsir_arena.bots import versions  # slow to load

        try:
            spec = read_spec(self.text)
        except ArenaError:
            spec = Spec(path=Path(self.text))
        if spec.word == "remote":
            return spec._replace(name=self.name)
        if spec.word and built_in(spec.word).entrant.hash != self.hash:
            raise ArenaError(
                f"the built-in {spec.word} has changed since that run. Start a new one."
            )
        if spec.word or versions.present_hash(spec, handed_in) == self.hash:
            return spec._replace(name=self.name)
        try:
            version = versions.find(self.name, self.hash)
        except ArenaError:
            away = self.folder != str(Path.cwd())
            why = f"Go on from {self.folder}." if away else "It is no longer kept."
            raise ArenaError(f"cannot find the version of {self.name} that played. {why}") from None
        say(f"{self.name} has changed since that run, so it plays as it was: {version.label}")
        return versions.spec_of(version, self.settings)._replace(name=self.name)


def keep_versions(specs: list[Spec], entrants: list[Entrant], handed_in: bool = False) -> None:
    for spec, entrant in dict(zip(specs, entrants, strict=True)).items():
        if not spec.word and not spec.version:
            from zsir_arena.bots import versions  # slow to load, and built-ins need none

            versions.keep(spec, entrant.hash, handed_in)


def note_played(specs: list[Spec], entrants: list[Entrant]) -> None:
    for spec, entrant in dict(zip(specs, entrants, strict=True)).items():
        if not spec.word:
            from zsir_arena.bots import versions

            versions.note_played(spec, entrant.hash)

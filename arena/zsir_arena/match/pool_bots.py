"""Checks and labels the bots of a match or a tuning against a pool of opponents."""

from collections.abc import Sequence
from dataclasses import replace

from zsir_arena.bots.load import Loader
from zsir_arena.bots.params import read_params
from zsir_arena.bots.spec import Spec, read_spec
from zsir_arena.common.errors import UsageError
from zsir_arena.common.labels import tell_apart
from zsir_arena.launch.program import Program
from zsir_arena.records.partner import OPPONENTS_SUFFIX, PARTNERS_SUFFIX


def read_opponents(texts: Sequence[str]) -> list[Spec]:
    specs = list(map(_read_opponent, texts))
    for text, spec in zip(texts, specs, strict=True):
        if spec.word == "remote":
            raise UsageError("--against takes a bot that the arena can launch, so not remote.")
        if specs.count(spec) > 1:
            raise UsageError(
                f"--against {text} is given twice. If it is to weigh double, give it another name "
                "the second time, as NAME=BOT."
            )
    return specs


def _read_opponent(text: str) -> Spec:
    try:
        spec = read_spec(text)
        read_params(spec.settings)
    except UsageError as error:
        if all("=" in part for part in text.split(",")[1:]):
            raise
        raise UsageError(f"{error} Each opponent has an --against of its own.") from None
    return spec


async def load_for_a_pool(loader: Loader, specs: Sequence[Spec], opponents: int) -> list[Program]:
    """Load the two bots, the opponents and any partner. Each has a label that no other has."""
    distinct = list(dict.fromkeys(specs))
    loaded = await loader.load(distinct)
    places = [distinct.index(spec) for spec in specs]
    loader.specs = [loader.specs[place] for place in places]
    bots = [loaded[place] for place in places]
    names: dict[int, str] = {}
    for at, bot in enumerate(bots):
        name = bot.entrant.name
        if at >= 2 and name in names.values():
            name += OPPONENTS_SUFFIX if at < 2 + opponents else PARTNERS_SUFFIX
        names[at] = name
    labelled = zip(bots, tell_apart(names).values(), strict=True)
    return [replace(bot, entrant=bot.entrant._replace(name=name)) for bot, name in labelled]

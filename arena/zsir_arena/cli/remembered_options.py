"""Makes a tournament's folder remember its options. A new option needs no word here."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_type_hints

import typer

from zsir_arena.common.errors import UsageError
from zsir_arena.common.quantities import same_setting
from zsir_arena.common.system import join_command
from zsir_arena.common.text import say

if TYPE_CHECKING:
    from zsir_arena.store.store import Store

# The rest can change a result or the schedule. Entrants are remembered as bots.
_FOR_ONE_RUN = {"folder", "forget", "bots", "download", "roster", "budget", "dry_run", "as_json"}


def recall(context: typer.Context, folder: Path) -> Path:
    """The callback of --dir: what the folder remembers becomes each option's default."""
    from zsir_arena.store.database import STORE
    from zsir_arena.store.store import Store

    names = {flag.lstrip("-"): name for name, flag in _flags(context).items()}
    forgotten = [
        word.lower().lstrip("-").removeprefix("no-") for word in context.params.get("forget") or ()
    ]
    if unknown := [word for word in forgotten if word not in names]:
        raise UsageError(f"--forget takes one of {', '.join(names)}, not {unknown[0]!r}.")
    if (folder / STORE).exists():
        with Store(folder, kind="tournament") as store:
            kept = {name for word, name in names.items() if word not in forgotten}
            context.default_map = {name: v for name, v in store.options.items() if name in kept}
    return folder


def _is_recalled(context: typer.Context, name: str) -> bool:
    source = context.get_parameter_source(name)
    return bool(source and source.name == "DEFAULT_MAP")


def tell_recalled(context: typer.Context, enters_code: bool) -> None:
    if enters_code and context.params["trusted"] and _is_recalled(context, "trusted"):
        raise UsageError(
            f"{context.params['folder']} plays with no sandbox, so say whether these bots may: "
            "give --trusted, or --forget trusted to put all of them into the sandbox."
        )
    flags, words = _flags(context), list[str]()
    for option in context.command.params:
        name, value = option.name or "", context.params[option.name or ""]
        if _is_recalled(context, name) and not same_setting(value, option.default):
            switch = option.opts if value else option.secondary_opts
            words += switch[:1] if isinstance(value, bool) else [flags[name], str(value)]
    if words:
        say(f"As before: {join_command(*words)}  (--forget OPTION drops one)")


def take_from_export(context: typer.Context, exported: Mapping[str, Any]) -> None:
    """Bots that were exported bring their ladder's options, for any that nothing else has set."""
    flags, taken, differing = _flags(context), list[str](), list[str]()
    for option in context.command.params:
        name = option.name or ""
        if name not in exported or same_setting(str(exported[name]), str(context.params[name])):
            continue
        value, source = exported[name], context.get_parameter_source(name)
        switch = option.opts if value else option.secondary_opts
        words = switch[:1] if isinstance(value, bool) else [flags[name], str(value)]
        if source and source.name == "DEFAULT":
            context.params[name] = value
            taken += words
        else:
            differing += words
    if taken:
        say(f"As where these bots were exported from: {join_command(*taken)}")
    if differing:
        say(
            f"This differs from where they were exported from, which had {join_command(*differing)}"
        )


def remember(context: typer.Context, store: "Store") -> None:
    flags, kinds = _flags(context), get_type_hints(context.command.callback)
    options = {name: context.params[name] for name in flags}
    for name, value in options.items():
        if value is not None and kinds[name] in (Path, Path | None):
            options[name] = os.path.abspath(value)  # the next run may start from elsewhere
    unknown = [flag for name, flag in flags.items() if name not in store.options]
    if unknown and store.matches.count():
        say(
            f"An earlier zsir began this tournament, and kept no {', '.join(unknown)}. They are "
            "kept from now on, as given here or else by default."
        )
    for name, (old, new) in store.keep_options(options).items():
        say(f"From now on {flags[name]} is {_spoken(new)}. It was {_spoken(old)}.")


def _flags(context: typer.Context) -> dict[str, str]:
    """By its parameter's name, each option that is remembered."""
    options = (option for option in context.command.params if option.name not in _FOR_ONE_RUN)
    return {option.name: option.opts[0] for option in options if option.name}


def _spoken(value: object) -> str:
    return "on" if value is True else "off" if value is False else str(value or "not set")

"""Refuses an option that is given twice, since the parser would keep only its last value."""

from collections import Counter
from typing import Any

from typer.core import TyperGroup, TyperOption

from zsir_arena.common.errors import UsageError


class RefusingRepeats(TyperGroup):
    """A group that checks the words of each of its commands before that command reads them."""

    # Typer's releases differ in where their classes for contexts and commands come from.
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, words = super().resolve_command(ctx, args)
        if command:
            context = command.context_class(command, parent=ctx, resilient_parsing=True)
            _, _, in_order = command.make_parser(context).parse_args(list(words))
            for option, times in Counter(in_order).items():
                if times > 1 and isinstance(option, TyperOption) and _has_one_value(option):
                    flags = " or ".join([*option.opts, *option.secondary_opts])
                    raise UsageError(f"{flags} is given {times} times, but it takes one value.")
        return name, command, words


def _has_one_value(option: TyperOption) -> bool:
    """A flag with no opposite, such as --json, loses nothing by being repeated."""
    return bool(option.secondary_opts) if option.is_flag else not option.multiple

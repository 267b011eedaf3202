"""The command `zsir versions`."""

from datetime import datetime
from typing import Annotated, Any

import typer

from zsir_arena.authoring import versions as own
from zsir_arena.authoring.versions import Listed, Restored
from zsir_arena.bots.last_test import LastTest
from zsir_arena.bots.spec import read_spec
from zsir_arena.cli import options
from zsir_arena.cli.terminal import columns, show, show_json
from zsir_arena.common.errors import UsageError
from zsir_arena.common.notices import say
from zsir_arena.common.text import count, iso_time, listed, size


def versions(
    bot: Annotated[
        str | None,
        typer.Argument(metavar="[BOT]", help="A folder or a file, or BOT@VERSION.  [default: all]"),
    ] = None,
    tag: Annotated[
        str | None,
        typer.Option(
            "--tag", metavar="TAG", help="Name this version BOT@TAG, and keep it for good."
        ),
    ] = None,
    untag: Annotated[
        str | None, typer.Option(metavar="TAG", help="Take this tag from the bot's versions.")
    ] = None,
    restore: Annotated[
        bool, typer.Option("--restore", help="Put BOT@VERSION's files in the place of BOT's.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """List, tag or restore the versions of your bots."""
    spec = read_spec(bot) if bot else None
    changes = [tag is not None, untag is not None, restore].count(True)
    if changes > 1:
        raise UsageError("choose one of --tag, --untag and --restore.")
    if changes and not spec:
        raise UsageError("say which bot, as in: zsir versions my-bot --tag best")
    if spec and tag is not None:
        given, hash = own.tag_version(spec, tag)
        say(f"Version {hash[:8]} is now {spec.name_by_path()}@{given}.")
    elif spec and untag is not None:
        say(f"Version {own.untag(spec, untag)[:8]} no longer has the tag {untag}.")
    elif spec and restore:
        _say_restored(spec.name_by_path(), own.restore_version(spec))
    if spec and changes:  # @previous may name another version by now
        spec = spec._replace(version="")
    if as_json:
        show_json({"versions": list(map(_as_json, own.list_versions(spec)))})
    elif not changes:
        _show(own.list_versions(spec))


def _say_restored(name: str, restored: Restored) -> None:
    kept = f" What was there is kept as {restored.replaced}." if restored.replaced else ""
    say(f"{name} is now {restored.label}.{kept}")
    if restored.replaced_files:
        say(f"The files that this replaced are in {restored.replaced_files}")
    if restored.further:
        say(
            f"It also has {listed(restored.further)}, which that version does not ignore. "
            "So it has another hash until they are moved, or named in .zsirignore."
        )


def _as_json(version: Listed) -> dict[str, Any]:
    return {
        "label": version.label,
        "version": version.hash,
        "played": iso_time(version.played) if version.played else None,
        "bytes": version.size,
        "is": version.role,
        "tags": version.tags,
        "verdict": version.test["verdict"] if version.test else None,
        "test": version.test,
    }


def _show(found: list[Listed]) -> None:
    if not found:
        say("No version has played here yet. zsir match and zsir tune keep each one that does.")
        return
    rows = [["version", "last played", "size", "tags", "last test"]]
    for version in found:
        played = (
            f"{datetime.fromtimestamp(version.played):%Y-%m-%d %H:%M}" if version.played else "-"
        )
        tags = ", ".join(filter(None, [version.role, *version.tags]))
        test = _test_in_words(version.test) if version.test else ""
        rows.append([version.label, played, size(version.size), tags, test])
    show(columns(rows, "<<><"))


def _test_in_words(test: LastTest) -> str:
    low, high = test["elo"]
    verdict = {
        "H1": f"H1: more than {low:+g} Elo",
        "H0": f"H0: less than {high:+g} Elo",
        None: "undecided",
    }[test["verdict"]]
    settings = f" with {','.join(test['settings'])}" if test["settings"] else ""
    return f"{verdict}{settings} against {test['against']}, in {count(test['matches'], 'match')}"

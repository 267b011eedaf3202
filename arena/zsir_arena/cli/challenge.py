"""The command `zsir challenge`."""

import os
import re
import sys
from contextlib import closing, redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from zsir.v1 import ladder_pb2 as pb
from zsir_arena.authoring.pack import pack
from zsir_arena.bots.spec import Spec, read_spec
from zsir_arena.cli import options
from zsir_arena.cli.file_list import show_files
from zsir_arena.cli.match_summary import as_text
from zsir_arena.cli.terminal import show, show_json
from zsir_arena.common.errors import ArenaError, BotError, UsageError, trying_to
from zsir_arena.common.labels import name_key
from zsir_arena.common.notices import say
from zsir_arena.common.quantities import LARGEST_BOT, MOST_MATCHES, read_size
from zsir_arena.common.text import listed, size
from zsir_arena.ladder.client import LadderClient, where_to_find
from zsir_arena.launch.log import log_stem
from zsir_arena.match.summary import summarise_records
from zsir_arena.records.format import Record
from zsir_arena.records.replay import replay
from zsir_arena.scheduling.run_folder import RunFiles

_LARGEST_NUMBER = 2**32 - 1


def challenge(
    bot: Annotated[
        str | None,
        typer.Argument(
            metavar="BOT",
            help="The name of a bot that you have submitted, or a folder, a zip or a file: "
            "[NAME=]BOT[@VERSION][,KEY=VALUE].",
        ),
    ] = None,
    rival: Annotated[
        str | None, typer.Argument(metavar="RIVAL", help="A built-in, or any hosted bot's name.")
    ] = None,
    matches: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=min(MOST_MATCHES, _LARGEST_NUMBER),
            metavar="N",
            help="How many to play.  [default: 100]",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A new file for the records.  [default: under runs/]"),
    ] = None,
    submitted: Annotated[
        bool, typer.Option("--submitted", help="BOT is a submitted name, even if it is a path too.")
    ] = False,
    resume: Annotated[
        int | None,
        typer.Option(
            min=1, max=_LARGEST_NUMBER, metavar="NUMBER", help="Get an earlier challenge's result."
        ),
    ] = None,
    address: options.Server = None,
    division: options.Division = "",
    ca: options.Ca = None,
    insecure: options.Insecure = False,
    max_size: options.MaxSize = LARGEST_BOT,
    as_json: options.Json = False,
) -> None:
    """Play an unrated series against a rival, on a ladder's machine. It replaces nothing."""
    if resume and (bot or matches or submitted):
        raise UsageError(
            "--resume takes no bots, --matches or --submitted: the challenge has them."
        )
    if not resume and not (bot and rival):
        raise UsageError("name your bot and its rival, as in: zsir challenge my-bot greedy")
    client = LadderClient.of(address, ca, insecure, division)
    limit = read_size("--max-size", max_size)
    names = [Path(bot).name, rival] if bot and rival else [f"challenge-{resume}"]
    with closing(RunFiles(names, out)) as files:  # first, so that a wrong --out costs no quota
        number = resume or 0
        if bot and rival:
            request = pb.ChallengeRequest(name=bot, rival=rival, matches=matches or 0)
            number = _ask(client, request, submitted, limit)
        ended = client.await_challenge(number)
        _report(ended, number, list(client.challenge_records(number)), files, as_json)
    if ended.failure:
        raise BotError(ended.names[ended.failed_side], ended.failure, ended.detail)


def _ask(client: LadderClient, request: pb.ChallengeRequest, submitted: bool, limit: int) -> int:
    """Send the challenge, with the bot's files if its name is a path. Say which code plays."""
    bot, archive = request.name, b""
    names = sorted({version["name"] for version in client.list_versions()["versions"]})
    is_a_name = name_key(bot) in map(name_key, names)
    if submitted or (is_a_name and not os.path.lexists(bot)):
        which = f"{bot} plays as it was submitted."
    else:
        spec = _read_local_bot(bot, names)
        with redirect_stdout(sys.stderr):  # the list of files is no part of the result
            entrant, archive = pack(spec, limit, show_files)
        request.name, request.params_json = entrant.name, entrant.params
        which = f"{entrant.name} plays from the files here, and replaces nothing."
        if is_a_name:
            which += " For the submitted bot of that name, add --submitted."
        say(f"Uploading {entrant.name} ({size(len(archive))}).")
    number = client.challenge(request, archive)
    say(f"{which}\n{where_to_find(number)}")
    return number


def _read_local_bot(bot: str, submitted: list[str]) -> Spec:
    try:
        spec = read_spec(bot)
    except ArenaError:
        if re.search(
            r"[=,@\s]", bot
        ):  # it is more than a name or a path, so the fault may be there
            raise
        own = f"Yours are: {listed(submitted)}." if submitted else "You have none in this division."
        raise ArenaError(f"{bot!r} is neither a path here nor a submitted bot. {own}") from None
    if spec.word:
        raise UsageError(f"BOT is your own bot, so not {spec.word}. The rival comes second.")
    return spec


def _report(
    ended: pb.GetChallengeResponse,
    number: int,
    records: list[Record],
    files: RunFiles,
    as_json: bool,
) -> None:
    if not records:
        return
    for record in records:
        files.writer.write(record)
    name = ended.names[ended.side]
    log = files.logs / f"{log_stem(name)}.log"
    with trying_to(f"write {log}"):
        log.write_bytes(ended.log)
    with_movers = ((record, [step.seat for step in replay(record)]) for record in records)
    has_partner = not set(records[0]["seats"]) <= set(ended.names)
    summary = summarise_records(
        with_movers, ended.seconds, str(files.records), str(files.logs), has_partner
    )
    if as_json:
        peak = {name: ended.peak_memory} if ended.peak_memory else {}
        show_json(summary.as_dict() | {"challenge": number, "peak_memory": peak})
    else:
        peak_row = ["Peak memory", f"{size(ended.peak_memory)} for {name}"]
        show(as_text(summary, [peak_row] if ended.peak_memory else []))

"""The command `zsir submit`."""

from zsir_arena.authoring.pack import pack
from zsir_arena.bots.spec import read_spec
from zsir_arena.cli import options
from zsir_arena.cli.file_list import show_files
from zsir_arena.cli.terminal import show
from zsir_arena.common.quantities import LARGEST_BOT, read_size
from zsir_arena.ladder.client import LadderClient


def submit(
    bot: options.BotWithFiles,
    address: options.Server = None,
    division: options.Division = "",
    ca: options.Ca = None,
    insecure: options.Insecure = False,
    max_size: options.MaxSize = LARGEST_BOT,
) -> None:
    """Upload a version to a ladder. It replaces the last once it has been built and checked."""
    client = LadderClient.of(address, ca, insecure, division)
    spec, limit = read_spec(bot), read_size("--max-size", max_size)
    listed = client.list_versions()  # a wrong address or token should not wait for a build
    outcome = client.submit(*pack(spec, limit, show_files))
    where = f" in {listed['division']}" if listed["other_divisions"] else ""
    show(f"{outcome.name} is accepted, and now plays{where} as version {outcome.version}.")

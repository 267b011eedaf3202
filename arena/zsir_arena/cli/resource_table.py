"""Puts sandboxed bots' peak memory and start-up times into words, beside the limits."""

from zsir_arena.cli.terminal import columns
from zsir_arena.common.text import duration
from zsir_arena.match.summary import SandboxLimits

_MIB = 2**20


def resource_table(
    peak_memory: dict[str, int], start_seconds: dict[str, float], limits: SandboxLimits
) -> str:
    most_memory, most_seconds = limits["memory"], limits["start_seconds"]
    rows = [["in the sandbox", "peak memory", "of the limit", "start-up", "of the limit"]]
    for name, memory in peak_memory.items():
        seconds = start_seconds[name]
        shares = f"{memory / most_memory:.0%}", f"{seconds / most_seconds:.0%}"
        rows.append([name, _mebibytes(memory), shares[0], duration(seconds), shares[1]])
    rows.append(["the limit", _mebibytes(most_memory), "", duration(most_seconds), ""])
    return columns(rows, "<>")


def _mebibytes(octets: int) -> str:
    return f"{octets / _MIB:,.1f} MiB".replace(".0 ", " ")

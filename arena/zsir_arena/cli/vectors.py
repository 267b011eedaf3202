"""The command `zsir vectors`."""

from zsir_arena.authoring.vectors import vectors as all_vectors
from zsir_arena.cli.terminal import write_lines
from zsir_arena.records.writer import encode


def vectors() -> None:
    """Print deals with every step, for testing your own rules."""
    write_lines(map(encode, all_vectors()))

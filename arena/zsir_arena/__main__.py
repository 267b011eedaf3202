"""Runs the zsir command as `python -m zsir_arena`."""

from zsir_arena.cli import main

main()

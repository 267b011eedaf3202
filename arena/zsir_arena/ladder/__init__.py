"""Holds the server that `zsir serve` runs, and the client of `submit`, `connect` and `bot`."""

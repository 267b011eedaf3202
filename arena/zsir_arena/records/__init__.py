"""Defines the record of a match, and writes, reads and replays it."""

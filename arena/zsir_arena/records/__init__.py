"""The record of a match: its format, and writing, reading and replaying it."""

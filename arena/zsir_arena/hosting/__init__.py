"""Finds bots, runs them as processes, and puts them in seats."""

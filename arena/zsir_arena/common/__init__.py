"""Holds what every other folder uses: failures, errors, names, quantities, text and the system."""

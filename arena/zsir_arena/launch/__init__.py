"""Runs programs as processes, in the sandbox or not, and gives the referee a seat for each."""

"""Finds pairs of bots that may be copies or accomplices, for the organiser to look at."""

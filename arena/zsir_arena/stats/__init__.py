"""Computes intervals, sequential tests, ratings and the luck of the cards."""

"""The options of a run, saving and resuming them, and the scheduler."""

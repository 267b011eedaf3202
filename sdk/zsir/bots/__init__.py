"""The built-in bots. They use only the public SDK, so any of them can be copied as a start."""

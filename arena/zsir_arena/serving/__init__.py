"""A ladder while it runs: its guests, its desk for submissions, and its tables."""

"""Round robins: who plays next, and when it is over."""

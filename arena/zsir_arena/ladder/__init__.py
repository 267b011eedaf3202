"""Rankings that last: the store, its entrants, and who plays whom."""

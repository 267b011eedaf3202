"""An author's side of a ladder: calls to it, and playing on it from their own machine."""

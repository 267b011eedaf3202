"""What is played and when it stops: a match, a tournament, and the scheduling of pairings."""

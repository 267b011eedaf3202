"""The arena: what runs bots against each other."""

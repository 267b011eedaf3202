"""From what was typed or handed in to a program: finding a bot, listing its files, building it."""

"""Reviews a bot's decisions: what each one cost, by a judge that sees only what the bot saw."""

"""`zsir tune`: finds better values for a bot's parameters, by playing."""

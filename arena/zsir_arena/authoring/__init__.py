"""What a bot's author uses between matches: `zsir new`, `check`, `debug` and `pack`."""

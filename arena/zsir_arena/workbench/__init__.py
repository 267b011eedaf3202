"""What a bot author uses between matches: starters, the conformance check and the debugger."""

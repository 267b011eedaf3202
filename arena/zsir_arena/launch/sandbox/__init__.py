"""Runs code that is not trusted, inside bubblewrap. docs/security.md says what that promises."""

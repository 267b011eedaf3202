"""Says whose a bot is. Bots of one account never meet, since one could lose on purpose."""

from collections.abc import Mapping


def account_of(version: int, accounts: Mapping[int, str]) -> str | int:
    """Give a version's account. One that has none, such as a built-in, is an account by itself."""
    return accounts.get(version, version)

"""Hashes and checks passwords, with Argon2id at the costs that OWASP recommends."""

import threading
from functools import cache
from unicodedata import normalize

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from zsir_arena.common.errors import ArenaError

SHORTEST, LONGEST = 10, 1000
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
_ONE_AT_A_TIME = threading.Lock()  # so that a flood of sign-ins takes one core at most


def hash_password(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise ArenaError(f"A password has {SHORTEST} to {LONGEST:,} characters.")
    with _ONE_AT_A_TIME:
        return _HASHER.hash(_as_bytes(password))


def is_right(password: str, hash: str) -> bool:
    """An empty hash takes as long to refuse, so that the time does not tell who has an account."""
    try:
        with _ONE_AT_A_TIME:
            _HASHER.verify(hash or _any_hash(), _as_bytes(password))
    except VerificationError:
        return False
    return bool(hash)


def _as_bytes(password: str) -> bytes:
    """Two keyboards may spell one accented letter differently."""
    return normalize("NFKC", password).encode(errors="replace")


@cache
def _any_hash() -> str:
    return _HASHER.hash("")

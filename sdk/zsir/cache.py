"""A cache for what is looked up on every move, where even `lru_cache` costs too much."""

from collections.abc import Callable, Hashable
from typing import TypeVar

_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")
_MOST_KEPT = 16_384


class Cache(dict[_Key, _Value]):
    """`cache[key]` is `make(key)`, remembered. It is emptied when it is full."""

    def __init__(self, make: Callable[[_Key], _Value]) -> None:
        self._make = make

    def __missing__(self, key: _Key) -> _Value:
        if len(self) >= _MOST_KEPT:
            self.clear()
        value = self[key] = self._make(key)
        return value

"""Plays by search with two networks: the example of `zsir new champion`, built to WebAssembly.

`built-in.rs` in that example describes the calls. `make champion` builds champion.wasm.
"""

import struct
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import wasmtime

import zsir
from zsir import Call, Move

MOST_GUESSES = 512
"""Or one for each millisecond of the move time. The machine's load never changes a move."""
JUDGING_GUESSES = 64

_RANKS = [*"7TA89UOK", None]
_CALLS = [None, *Call]
_CALL = 16
_SMALL_RESERVATION = 64 * 2**20  # bytes; the module uses about 5 MB


class _Module:
    def __init__(self, config: wasmtime.Config) -> None:
        self._store = store = wasmtime.Store(wasmtime.Engine(config))
        module = wasmtime.Module.from_file(store.engine, str(Path(__file__).with_suffix(".wasm")))
        exports: Any = wasmtime.Instance(store, module, []).exports(store)
        self._answer, self._memory = exports["answer"], exports["memory"]
        self._buffer: int = exports["buffer"](store)
        self._lock = Lock()

    def answer(self, cards: bytes, *numbers: int) -> bytearray:
        store, buffer, memory = self._store, self._buffer, self._memory
        with self._lock:
            memory.write(store, cards, buffer)
            length = self._answer(store, *numbers)
            return bytearray(memory.read(store, buffer, buffer + length))


@cache
def _module() -> _Module:
    """By default wasmtime reserves over 4 GiB of addresses, which `ulimit -v` may not allow.

    With less it checks the bounds of each access and is slower, so that is the second choice.
    """
    try:
        return _Module(wasmtime.Config())
    except wasmtime.WasmtimeError:
        config = wasmtime.Config()
        config.memory_reservation = config.memory_reservation_for_growth = _SMALL_RESERVATION
        return _Module(config)


def act(view: zsir.View, guesses: int | None = None) -> Move:
    """With fewer `guesses` at the hidden cards it is quicker and weaker."""
    plays, hand, legal, wanted = view.plays, view.hand, view.legal, view.values_wanted
    if guesses is None:
        guesses = JUDGING_GUESSES if wanted else MOST_GUESSES
    if not isinstance(guesses, int) or guesses < 0:
        raise ValueError(f"guesses is a whole number from 0, not {guesses!r}")
    moves = [*(move for _, move in plays), *hand]
    reply = _module().answer(
        bytes(_RANKS.index(move.rank) + _CALL * _CALLS.index(move.call) for move in moves),
        view.players,
        plays[0].seat if plays else view.seat,
        *(view.target - points for points in view.game_points),
        len(plays),
        len(hand),
        min(guesses, round(view.move_time * 1000)),
        wanted,
        view.rng.getrandbits(63),
    )
    call, choice = divmod(reply[0], _CALL)
    chances = {_RANKS[rank]: chance for rank, chance in struct.iter_unpack("<Bf", reply[1:])}
    # Any card of the rank will do. Always the oldest would tell when it was drawn.
    move = view.rng.choice([move for move in legal if move.rank == _RANKS[choice]])
    values = {move: chances[move.rank] for move in legal if chances}
    return move.with_call(_CALLS[call]).with_values(values)


if __name__ == "__main__":
    _module()  # before it says Ready, and so off the clock
    # Not stateless, since its turns differ too much in length to be put into batches.
    zsir.run(lambda view: act(view, zsir.params.get("guesses")))

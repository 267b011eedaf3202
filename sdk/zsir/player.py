"""The bot's half of the conversation with the referee, free of I/O."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any, Protocol, TypeAlias

from zsir.cards import Move
from zsir.pieces import Pieces, fields, header
from zsir.unparsed import parse_response
from zsir.v1 import referee_pb2 as pb
from zsir.view import DealResult, JudgedView, MatchResult, View
from zsir.wire import CALL_TO_WIRE, ERROR_LIMIT, NOTE_LIMIT

params: dict[str, Any] = json.loads(os.environ.get("ZSIR_PARAMS") or "{}")
"""The bot's parameters, from its bot.toml and the command line."""

_READY = pb.PlayRequest(ready=pb.Ready()).SerializeToString()
_ANSWER = header(pb.PlayRequest, "answer")


class Actor(Protocol):
    """A bot with a memory. It may also have `deal_over(result)` and `match_over(result)`."""

    def act(self, view: View, /) -> Move: ...


Bot: TypeAlias = Callable[[View], Move] | type[Actor]


class Batched:
    """A bot made by `batched`. Called with one view, it is a bot like any other."""

    def __init__(self, act: Callable[[list[View]], Iterable[Move]]) -> None:
        self._act = act

    def __call__(self, view: View) -> Move:
        return self.choose_all([view])[0]

    def choose_all(self, views: list[View]) -> list[Move]:
        moves = self._act(views[:])
        if isinstance(moves, str) or not isinstance(moves, Iterable):
            raise TypeError(f"a batched act returns a list of moves, not {moves!r}")
        moves = list(moves)
        if len(moves) != len(views):
            raise ValueError(f"a batched act returned {len(moves)} moves for {len(views)} views")
        return list(map(_as_move, moves, views))


def batched(act: Callable[[list[View]], Iterable[Move]]) -> Batched:
    """Makes a bot of a function from a list of views to a move for each, for quick inference.

    Run it with `stateless=True`, or each list holds just one view.
    """
    return Batched(act)


class Player:
    """Puts the referee's messages to a bot, and gives back the replies."""

    def __init__(self, bot: Bot, interleaved: bool = False) -> None:
        if not callable(getattr(bot, "act", None) if isinstance(bot, type) else bot):
            raise TypeError(
                f"a bot is a function or a class (not an instance) with an act method, not {bot!r}"
            )
        self._bot = bot
        self.remembers = isinstance(bot, type)
        self._session_id = ""
        self._number, self._answered = 0, b""
        self._numbered = pb.Answer()
        self._view = View
        self._interleaved = interleaved
        self._instances: dict[str, Actor] = {}
        self._unused: list[Actor] = []
        self._prepare_for_a_match()

    def _prepare_for_a_match(self) -> None:
        # The instance is made before saying ready, so that a slow __init__ is off the clock.
        if isinstance(self._bot, type) and not self._unused:
            self._unused.append(self._bot())

    def _instance(self, match_id: str) -> Actor:
        instance = self._instances.get(match_id)
        if instance is None:
            if not self._interleaved:
                self._instances.clear()  # if any is left, its end was lost with a connection
            self._prepare_for_a_match()
            instance = self._instances[match_id] = self._unused.pop()
        return instance

    def reply(self, encoded: bytes) -> bytes | None:
        """The encoded `PlayRequest` that replies to an encoded `PlayResponse`, if one is due."""
        message = parse_response(encoded)
        match message.WhichOneof("kind"):
            case "question":
                question = message.question
                # A question asked again after a reconnection must not make the bot act twice.
                if (number := question.number) != self._number:
                    self._numbered.number = self._number = number
                    self._view = JudgedView if question.values_wanted else View
                    answer = self._numbered.SerializeToString() + self._choices(question.turns[:])
                    self._answered = _ANSWER[len(answer)] + answer
                return self._answered
            case "deal_end":
                self._hook("deal_over", DealResult(message.deal_end))
                return None
            case "match_end":
                result = MatchResult(message.match_end)
                if result.reason:
                    print(f"zsir: match {result.match_id}: {result.reason}", file=sys.stderr)
                self._hook("match_over", result)
                self._instances.pop(result.match_id, None)
                self._prepare_for_a_match()
                return _READY
            case "welcome":
                if message.welcome.session_id != self._session_id:  # its questions count afresh
                    self._session_id, self._number = message.welcome.session_id, 0
                params.update(json.loads(message.welcome.params_json or "{}"))
                return _READY
        return None

    def choose(self, view: View) -> Move:
        """The bot's move. Its errors pass through."""
        bot = self._bot
        move = self._instance(view.match_id).act(view) if isinstance(bot, type) else bot(view)
        return move if isinstance(move, Move) else _as_move(move, view)

    def _choose_together(self, bot: Batched, turns: list[pb.Turn]) -> list[Move] | None:
        try:
            return bot.choose_all(list(map(self._view, turns)))
        except Exception:
            # If one turn is at fault, it alone forfeits. If only batches are, the bot must fail
            # here, so that the referee says so and stops sending them.
            if not any(map(self._fails, turns)):
                raise
        return None

    def _fails(self, turn: pb.Turn) -> bool:
        try:
            self.choose(self._view(turn))
        except Exception:
            return True
        return False

    def _choices(self, turns: list[pb.Turn]) -> bytes:
        """As the fields of an `Answer`."""
        choices: list[bytes] = []
        together = None
        if len(turns) > 1 and isinstance(self._bot, Batched):
            together = self._choose_together(self._bot, turns)
        for turn in turns:
            try:
                move = together[len(choices)] if together else self.choose(self._view(turn))
            except Exception as error:
                if self.remembers and turn.table.match_id not in self._instances:
                    raise  # from __init__, which forfeits nothing when it fails between matches
                failure = pb.Choice(error=_report(error))
                choices.append(pb.Answer(choices=[failure]).SerializeToString())
            else:
                if move.values:
                    choices.append(_choice(move).SerializeToString())
                elif move.note:
                    choices.append(_NOTED_CHOICE[move.notation, move.note[:NOTE_LIMIT]])
                else:
                    choices.append(_CHOICE[move.notation])
        return b"".join(choices)

    def _hook(self, name: str, result: DealResult | MatchResult) -> None:
        if self.remembers and (hook := getattr(self._instance(result.match_id), name, None)):
            hook(result)


def _as_move(move: object, view: View) -> Move:
    if isinstance(move, str):
        return move if isinstance(move, Move) else Move(move)
    hint = ". For an action, return rl.move_of(view, action)" if hasattr(move, "__index__") else ""
    raise TypeError(f"act returned {move!r}, but must return one of view.legal: {view.legal}{hint}")


def _choice(move: Move) -> pb.Answer:
    note = _sendable(move.note[:NOTE_LIMIT])
    choice = pb.Choice(move=move, call=CALL_TO_WIRE[move.call], note=note, values=move.values)
    return pb.Answer(choices=[choice])


_CHOICE: Pieces[str] = fields(lambda notation: _choice(Move(notation)))
_NOTED_CHOICE: Pieces[tuple[str, str]] = fields(lambda key: _choice(Move(key[0]).with_note(key[1])))


def _report(error: Exception) -> str:
    """Print the traceback from the bot's own code onward, and return as much as may be sent."""
    import traceback  # slow to load

    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames))
    print(text, end="", file=sys.stderr)
    return _sendable(text[-ERROR_LIMIT:])


def _sendable(text: str) -> str:
    """Protobuf refuses the lone surrogates that a Python string may hold."""
    return text.encode(errors="replace").decode()

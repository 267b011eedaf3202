"""Write a bot for Zsírozás.

import zsir

def act(view: zsir.View) -> zsir.Move:
    return view.rng.choice(view.legal)

if __name__ == "__main__":
    zsir.run(act)
"""

from zsir.cards import DECK, PASS, Call, Card, Move, Rank, Suit
from zsir.client import run
from zsir.evaluation import Evaluation, evaluate
from zsir.player import Bot, batched, params
from zsir.rules import Deal, IllegalMove, Match, Trick
from zsir.testing import position
from zsir.view import DealResult, MatchResult, Play, Said, View
from zsir.wire import Ending

__all__ = [
    "DECK",
    "PASS",
    "Bot",
    "Call",
    "Card",
    "Deal",
    "DealResult",
    "Ending",
    "Evaluation",
    "IllegalMove",
    "Match",
    "MatchResult",
    "Move",
    "Play",
    "Rank",
    "Said",
    "Suit",
    "Trick",
    "View",
    "batched",
    "evaluate",
    "params",
    "position",
    "run",
]

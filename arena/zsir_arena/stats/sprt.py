"""Defines the sequential test of whether the first side is `elo0` or `elo1` stronger."""

from dataclasses import dataclass
from functools import cached_property
from math import log
from typing import Literal

from zsir.score import Score

WIDEST_ELO = 1000
NARROWEST_GAP = 0.1


def share_at(elo: float) -> float:
    """Return the share of matches that is won with this lead in Elo."""
    return 1 / (1 + 10 ** (-elo / 400))


@dataclass(frozen=True)
class Sprt:
    elo0: float
    elo1: float
    alpha: float = 0.05
    """This is the chance of accepting H1 when the truth is `elo0`."""
    beta: float = 0.05
    """This is the chance of accepting H0 when the truth is `elo1`."""

    def __post_init__(self) -> None:
        if not (abs(self.elo0) <= WIDEST_ELO and abs(self.elo1) <= WIDEST_ELO):
            raise ValueError(f"--sprt takes Elo figures from -{WIDEST_ELO} to {WIDEST_ELO}")
        if self.elo1 - self.elo0 < NARROWEST_GAP:
            raise ValueError(f"--sprt needs ELO1 at least {NARROWEST_GAP} above ELO0, as in: 0 10")
        if not (1e-9 <= self.alpha < 0.5 and 1e-9 <= self.beta < 0.5):
            raise ValueError("--alpha and --beta are chances above 0 and below 0.5, such as 0.05")

    @cached_property
    def bounds(self) -> tuple[float, float]:
        return log(self.beta / (1 - self.alpha)), log((1 - self.beta) / self.alpha)

    @cached_property
    def shares(self) -> tuple[float, float]:
        """These are the first side's shares of wins under H0 and under H1."""
        return share_at(self.elo0), share_at(self.elo1)

    @cached_property
    def _steps(self) -> tuple[float, float]:
        """A win and a loss add these amounts to the log-likelihood ratio."""
        share0, share1 = self.shares
        return log(share1 / share0), log((1 - share1) / (1 - share0))

    def walds_llr(self, score: Score) -> float:
        """Return the log-likelihood ratio of H1 to H0, for raw wins in independent matches."""
        win, loss = self._steps
        return score.wins * win + score.losses * loss

    def verdict(self, llr: float) -> Literal["H0", "H1"] | None:
        low, high = self.bounds
        if llr <= low:
            return "H0"
        return "H1" if llr >= high else None

"""Ratings of mixed sides: in simulation, with reversed calls, and beside a bot that crashes."""

import json
import sys
from pathlib import Path
from statistics import fmean

import numpy as np

from measure import run_zsir
from zsir_arena.stats.arrays import Floats
from zsir_arena.stats.mixed_sides import MixedSides
from zsir_arena.stats.ratings import ELO, Fit, Pairs, fit
from zsir_arena.tournament.contest import EVERY_PARTNER
from zsir_arena.tournament.mixed_tables import MixedTables

BOTS, SPREAD = 60, 150
PARTNER_BOT = Path(__file__).with_name("partner_bot.py")


def _share(lead: Floats) -> Floats:
    share: Floats = 1 / (1 + np.exp(-lead / ELO))
    return share


def fit_mixed(strength: Floats, matches: int, rng: np.random.Generator) -> Fit:
    """Play a mixed tournament's own schedule between imagined bots."""
    size, lineups, lengths = len(strength), [], []
    seed = int(rng.integers(2**32))
    tables = MixedTables(matches, np.zeros(size), np.zeros((size, size)), range(size), seed)
    while chosen := tables.next_table(np.ones(size, np.bool_)):
        lineups += [[chosen[0][place] for place in order] for order in EVERY_PARTNER]
        lengths += [chosen[1] // 3] * 3
    sides, played = np.array(lineups)[:, [0, 2, 1, 3]], np.array(lengths)
    wins = rng.binomial(played, _share(strength[sides] @ [0.5, 0.5, -0.5, -0.5]))
    bots = np.vstack([sides, sides[:, [2, 3, 0, 1]]])
    return fit(MixedSides(size, bots, np.concatenate([wins, played - wins])))


def fit_fixed(strength: Floats, matches: int, rng: np.random.Generator) -> Fit:
    each = round(matches / (len(strength) - 1))
    wins = np.triu(rng.binomial(each, _share(strength[:, None] - strength)), 1)
    return fit(Pairs.of_matrix((wins + np.tril(each - wins.T, -1)).astype(float)))


def simulation(runs: int = 100) -> None:
    rng = np.random.default_rng(0)
    for kind, play, counts in (
        ("mixed", fit_mixed, (1000, 5500)),
        ("fixed", fit_fixed, (1000, 1475)),
    ):
        for matches in counts:
            covered, margins, orders = [], [], []
            for _ in range(runs):
                strength = rng.normal(0, SPREAD, BOTS)
                fitted = play(strength, matches, rng)
                error = fitted.rating - fitted.rating.mean() - strength + strength.mean()
                covered.append((abs(error) <= fitted.margin).mean())
                margins.append(fitted.margin.mean())
                ranks = [values.argsort().argsort() for values in (strength, fitted.rating)]
                orders.append(np.corrcoef(ranks[0], ranks[1])[0][1])
            print(
                f"{kind}, {matches:,} matches a bot: ±{fmean(margins):.1f} Elo, covering "
                f"{fmean(covered):.1%}; rank correlation {fmean(orders):.3f}; "
                f"±20 at {matches * (fmean(margins) / 20) ** 2:,.0f}"
            )


def _tournament(*arguments: object) -> None:
    given = *arguments, "--players=4", "--trusted", "--dir=cup", "--json"
    for row in json.loads(run_zsir("tournament", *given)[0])["ratings"]:
        low, high = row["interval"]
        figures = f"{row['rating']:.0f} ({low:.0f} to {high:.0f}), {row['forfeits']:,} forfeits"
        print(f"  {row['name']:10} {figures}")


def calls(bot: str = f"{PARTNER_BOT},fault=reverses-calls") -> None:
    print("beside itself:")
    _tournament("greedy", f"reversed={bot}", "--matches=20000")
    print("in mixed sides:")
    copies = [f"copy-{number}=greedy" for number in (1, 2, 3)]
    _tournament("greedy", *copies, f"reversed={bot}", "--mixed", "--matches=20000")


def crashes() -> None:
    """All but the faulty bot are greedy, so each one's true rating is 1500."""
    copies = [f"copy-{number}=greedy" for number in (1, 2, 3, 4)]
    for fault in "crashes", "crashes-when-losing":
        print(f"{fault}:")
        _tournament("greedy", *copies, f"faulty={PARTNER_BOT},fault={fault}", "--mixed")


if __name__ == "__main__":
    mode, *arguments = sys.argv[1:] or ["simulation"]
    if mode == "calls":
        calls(*arguments)
    else:
        {"simulation": simulation, "crashes": crashes}[mode]()

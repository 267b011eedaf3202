"""Whether a review's costs explain results, find planted habits, and come quickly.

Any of the arguments `sums`, `habits` and `speed` chooses that part. All take about half an hour.
"""

import contextlib
import sys
import tempfile
import time
from pathlib import Path

from habit_bot import HABITS
from zsir_arena import Review, play_match, review_bot

HABIT_BOT = Path(__file__).with_name("habit_bot.py").absolute()
STARTER = Path(__file__).parents[1].absolute() / "example_bots" / "python" / "bot.py"
BOTS = {
    "champion": "champion",
    "sampler": "sampler",
    "greedy": "greedy",
    "starter": STARTER,
    "leads-sevens": f"{HABIT_BOT},habit=leads-sevens",
    "random": "random",
}


def play(bot: object, opponent: str, players: int, deals: int) -> tuple[float, str]:
    """Its win share without luck, and the records. All bots get the same deals."""
    bots = [f"reviewed={bot}", opponent]
    run = play_match(bots, players=players, matches=deals, seed=1, adjust=True)
    assert run.adjusted
    return run.adjusted["win_share"], run.records


def sums() -> None:
    print("players | opponent | bot | won | cost a deal | sum")
    for players in 2, 4:
        for opponent in "greedy", "sampler":
            for name, bot in BOTS.items():
                won, records = play(bot, opponent, players, 400)
                cost = review_bot(records, "reviewed").cost_per_deal
                figures = f"{won:.2f} | {cost:.3f} | {won + cost:.2f}"
                print(f"{players} | {opponent} | {name} | {figures}", flush=True)


def habits() -> None:
    _habits_of("greedy", deals=20_000)
    _habits_of("champion", deals=8000)


def _habits_of(base: str, deals: int) -> None:
    def measure(habit: str) -> tuple[float, Review]:
        won, records = play(f"{HABIT_BOT},base={base},habit={habit}", "greedy", 2, deals)
        return won, review_bot(records, "reviewed", matches=500)

    usual_share, usual = measure("none")
    before = {its["situation"]: its["cost_per_deal"] for its in usual.situations}
    print(f"habit of {base} | its situation rose most | by | the whole cost rose by | real cost")
    for habit, situation in HABITS.items():
        share, review = measure(habit)
        costs = {its["situation"]: its["cost_per_deal"] for its in review.situations}
        rises = {name: cost - before.get(name, 0) for name, cost in costs.items()}
        found = max(rises, key=rises.__getitem__) == situation
        whole = review.cost_per_deal - usual.cost_per_deal
        figures = f"{rises[situation]:.3f} | {whole:.3f} | {usual_share - share:.3f}"
        print(f"{habit} | {found} | {figures}", flush=True)


def speed() -> None:
    for players in 2, 4:
        _, records = play(STARTER, "greedy", players, 1000)
        for work in "new", "kept":
            started = time.perf_counter()
            review_bot(records, "reviewed")
            print(
                f"1,000 deals of {players} players, {work}: {time.perf_counter() - started:.1f} s"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for part in sums, habits, speed:
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()

"""How often each shipped bot beats the weaker ones, on fresh deals. It takes about an hour."""

import subprocess
import sys
import tempfile
from pathlib import Path

from measure import ZSIR, run_match

# The champion is the built-in. The examples are made by zsir new.
EXAMPLES = {"learner": "learner", "native-champion": "champion"}
PAIRS = [
    ("greedy", "random"),
    ("learner", "random"),
    ("learner", "greedy"),
    ("sampler", "greedy"),
    ("champion", "greedy"),
    ("champion", "sampler"),
    ("native-champion", "greedy"),
    ("native-champion", "sampler"),
]


def main() -> None:
    """Any arguments choose the stronger bots to measure."""
    pairs = [pair for pair in PAIRS if pair[0] in sys.argv[1:] or not sys.argv[1:]]
    with tempfile.TemporaryDirectory() as folder:
        examples = {name: Path(folder, name) for name, _ in pairs if name in EXAMPLES}
        for name, path in examples.items():
            subprocess.run(
                [*ZSIR, "new", EXAMPLES[name], path], check=True, stdout=subprocess.DEVNULL
            )
        for players in (2, 4):
            if "learner" in examples:
                train = (
                    sys.executable,
                    str(examples["learner"] / "train.py"),
                    f"--players={players}",
                )
                subprocess.run(train, check=True, stdout=subprocess.DEVNULL)
            for first, second in pairs:
                print(f"{first} v {second}, {players} players: ", end="", flush=True)
                print(measure(examples.get(first, first), second, players), flush=True)


def measure(first: object, second: object, players: int) -> str:
    result = run_match(first, second, "--matches=2000", f"--players={players}", "--adjust").result
    raw, adjusted = (
        "{:.1%} ({:.1%} to {:.1%})".format(figures["win_share"], *figures["win_interval"])
        for figures in (result, result["adjusted"])
    )
    think = result["think_seconds"][result["names"][0]]
    times = ", ".join(f"{name} {1000 * seconds:.1f} ms" for name, seconds in think.items())
    return f"{raw}, without luck {adjusted}; forfeits {result['forfeits']}; {times}"


if __name__ == "__main__":
    main()

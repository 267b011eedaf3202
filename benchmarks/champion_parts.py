"""What each part of the champion is worth against a pool, by the SPRT. Arguments choose parts."""

import subprocess
import sys
import tempfile
from pathlib import Path

from liars import LIAR
from measure import ZSIR, run_match

GUESSES = 64  # far fewer than it makes by default, to save time
FOR_TWO = ["--against=greedy", "--against=champion,guesses=0"]
FOR_FOUR = [*FOR_TWO, *(f"--against={LIAR},calls={lie}" for lie in ("swapped", "coded"))]
AT_FOUR_SEATS = ["--players=4", *FOR_FOUR]
# The parameters that turn each part off, and how it is tested.
PARTS: dict[str, tuple[dict[str, object], list[str]]] = {
    "search": ({"guesses": 0}, AT_FOUR_SEATS),
    "policy": ({"policy_guesses": 0}, AT_FOUR_SEATS),
    "reading": ({"doubt": 1}, AT_FOUR_SEATS),
    "styles": ({"loose": 0, "plain": 0}, FOR_TWO),
    "calling": ({"calls": False}, AT_FOUR_SEATS),
    "doubting-calls": ({"believe_calls": True}, AT_FOUR_SEATS),
    "decoding-calls": ({"noisy_calls": 1}, AT_FOUR_SEATS),
    "stranger": ({"stranger": 0}, ["--partner=greedy", *FOR_TWO]),
    "lying-stranger": ({"stranger": 0}, [f"--partner={LIAR},calls=swapped", *FOR_TWO]),
    "match": ({"for_the_match": False}, ["--target=5", *FOR_TWO]),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "native")
        subprocess.run([*ZSIR, "new", "champion", path], check=True, stdout=subprocess.DEVNULL)

        def champion(changes: dict[str, object]) -> str:
            params = {"guesses": GUESSES} | changes
            return ",".join([str(path), *(f"{key}={value}" for key, value in params.items())])

        print("part | verdict | matches | gain in points, without luck")
        for part in sys.argv[1:] or PARTS:
            off, options = PARTS[part]
            bots = champion({}), champion(off)
            result = run_match(*bots, *options, "--sprt", 0, 10, folder=Path(folder)).result
            gain = 100 * result["adjusted"]["difference"]
            figures = f"{result['sprt']['verdict']} | {result['matches']:,} | {gain:+.1f}"
            print(f"{part} | {figures}", flush=True)


if __name__ == "__main__":
    main()

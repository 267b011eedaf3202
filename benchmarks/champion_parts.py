"""What each part of the champion is worth, by the SPRT. It takes about half an hour."""

import subprocess
import tempfile
from pathlib import Path

from measure import ZSIR, run_match

GUESSES = {"guesses": 128}  # far fewer than it makes by default, to save time
ONE_STYLE = {"loose": 0, "plain": 0}
# The parameters that turn each part off, and how it is tested.
PARTS: list[tuple[dict[str, int], str]] = [
    ({"guesses": 0}, "--players=4 --sprt 0 20"),
    ({"doubt": 1}, "--players=4 --sprt 0 20"),
    ({"calls": False}, "--players=4 --sprt 0 10"),
    ({"for_the_match": False}, "--target=5 --sprt 0 20"),
    (ONE_STYLE, "--sprt -20 0"),
]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "champion")
        subprocess.run([*ZSIR, "new", "champion", path], check=True, stdout=subprocess.DEVNULL)

        def champion(changes: dict[str, int]) -> str:
            return ",".join([str(path), *(f"{k}={v}" for k, v in (GUESSES | changes).items())])

        for off, options in PARTS:
            report(champion({}), champion(off), options)
        for rival in ("greedy", "sampler"):  # styles can gain only against other bots
            for changes in ({}, ONE_STYLE):
                report(champion(changes), rival, "--matches=2000")


def report(first: str, second: str, options: str) -> None:
    result = run_match(first, second, "--no-adjust", *options.split()).result
    print(
        f"{Path(first).name} v {Path(second).name}, {options}: won {result['win_share']:.1%} "
        f"of {result['matches']:,}, forfeits {result['forfeits']}",
        result["sprt"]["verdict"] if "sprt" in result else "",
        flush=True,
    )


if __name__ == "__main__":
    main()

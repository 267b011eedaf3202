"""How fast `zsir match` is, beside the bare stream on the same machine in the same run."""

from statistics import median

from bare_stream import round_trips_a_second
from measure import run_match

ROUNDS = 3


def main() -> None:
    # Taken in turn, so that a noisy spell falls on both.
    rounds = [
        (round_trips_a_second(), run_match("random", "random", "--matches=20000"))
        for _ in range(ROUNDS)
    ]
    bare = median(bare for bare, _ in rounds)
    short = sorted((run for _, run in rounds), key=lambda run: run.seconds)[ROUNDS // 2]
    print(f"bare stream: {bare:,.0f} round trips/s")
    print(f"batched: {short.moves_a_second:,.0f} moves/s, {short.moves_a_second / bare:.1f} x bare")

    long = run_match("random", "random", "--matches=200000")
    print(f"20,000 matches: {short.seconds:.1f} s, {short.peak_mb:.0f} MB")
    print(f"200,000 matches: {long.seconds:.1f} s, {long.peak_mb:.0f} MB")
    ten = median(run_match("greedy", "random", "--matches=10").seconds for _ in range(ROUNDS))
    print(f"10 matches: {ten:.2f} s")


if __name__ == "__main__":
    main()

"""How often each shipped bot beats the next, on fresh deals."""

from measure import run_match

PAIRS = [("greedy", "random"), ("sampler", "greedy")]


def main() -> None:
    for first, second in PAIRS:
        for players in (2, 4):
            result = run_match(first, second, "--matches=2000", f"--players={players}").result
            low, high = result["win_interval"]
            print(
                f"{first} v {second}, {players} players: {result['win_share']:.1%} "
                f"({low:.1%} to {high:.1%}), forfeits {result['forfeits']}",
                flush=True,
            )


if __name__ == "__main__":
    main()

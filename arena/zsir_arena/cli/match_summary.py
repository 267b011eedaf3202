"""What `zsir match` prints at the end."""

from typing import Any

from zsir.score import ELO_LIMIT, Score, stronger
from zsir_arena.cli.match_run import MatchRun
from zsir_arena.cli.terminal import columns
from zsir_arena.stats.sprt import Sprt
from zsir_arena.stats.tally import Tally
from zsir_arena.text import count, duration

_PERCENTILES = (50, 90, 99)
_AWARDS = (1, 2, 3)


def as_dict(run: MatchRun) -> dict[str, Any]:
    tally, score, sprt = run.tally, run.tally.score, run.sprt
    result = {
        "names": tally.names,
        "matches": score.matches,
        "wins": tally.wins,
        "forfeits": tally.forfeits,
        "win_share": score.share,
        "win_interval": score.interval,
        "elo": score.elo,
        "elo_interval": score.elo_interval,
        "led_first": tally.led_first,
        "wins_leading_first": tally.wins_leading_first,
        "deals_won": [[deals[award] for award in _AWARDS] for deals in tally.deals_won],
        "think_seconds": {
            name: {f"p{p}": times.percentile(p) for p in _PERCENTILES} | {"max": times.longest}
            for name, times in tally.think_times.items()
        },
        "reserve": {
            name: {
                "matches": tally.matches_on_reserve[name],
                "most_seconds": tally.most_reserve_ms[name] / 1000,
            }
            for name in tally.seats
        },
        "moves": tally.moves,
        "seconds": round(run.seconds, 3),
        "seed": run.terms.seed.text,
        "records": str(run.files.records),
        "logs": str(run.files.logs),
    }
    if adjusted := run.adjusted:
        result["adjusted"] = {"win_share": adjusted.share, "win_interval": adjusted.interval}
    if sprt:
        verdict = sprt.verdict(score)
        result["sprt"] = {"llr": sprt.llr(score), "bounds": sprt.bounds, "verdict": verdict}
    return result


def as_text(run: MatchRun) -> str:
    tally, terms = run.tally, run.terms
    heading = (
        f"{count(tally.score.matches, 'match')} of {terms.players} players to "
        f"{count(terms.target, 'game point')}: {count(tally.moves, 'move')} in "
        f"{duration(run.seconds)}"
    )
    kept = [
        ["Records", str(run.files.records)],
        ["Logs", str(run.files.logs)],
        ["Seed", terms.seed.text],
    ]
    verdict = _sprt_verdict(run, run.sprt) if run.sprt else _verdict(run)
    return "\n\n".join([heading, _results(tally), _times(tally), columns(kept, "<"), verdict])


def _results(tally: Tally) -> str:
    def share(wins: int, matches: int) -> str:
        return f"{wins / matches:.1%}" if matches else "-"

    following = [wins - led for wins, led in zip(tally.wins, tally.wins_leading_first, strict=True)]
    return columns(
        [
            ["", *tally.names],
            ["wins", *(f"{wins:,}" for wins in tally.wins)],
            ["  when leading first", *map(share, tally.wins_leading_first, tally.led_first)],
            ["  when not", *map(share, following, tally.led_first[::-1])],
            *(
                [f"{award}-point deals", *(f"{deals[award]:,}" for deals in tally.deals_won)]
                for award in _AWARDS
            ),
            ["forfeits", *(f"{forfeits:,}" for forfeits in tally.forfeits)],
        ],
        "<>",
    )


def _times(tally: Tally) -> str:
    rows = [["think time", *(f"{percent}%" for percent in _PERCENTILES), "longest", "reserve"]]
    for name, times in tally.think_times.items():
        reserve = "unused"
        if matches := tally.matches_on_reserve[name]:
            most = duration(tally.most_reserve_ms[name] / 1000)
            reserve = f"up to {most}, in {count(matches, 'match')}"
        seconds = [*map(times.percentile, _PERCENTILES), times.longest]
        rows.append([name, *map(duration, seconds), reserve])
    return columns(rows, "<>>>><")


def _verdict(run: MatchRun) -> str:
    surest, names = run.adjusted or run.tally.score, run.tally.names
    ahead = int(surest.share < 0.5)
    figures = _figures(run, ahead, "95% interval")
    side = stronger(surest.interval)
    why = "" if side == stronger(run.tally.score.interval) else " once luck is taken out"
    if side is None:
        return f"It is too early to say which is stronger{why}.\n{names[ahead]} {figures}"
    return f"{names[ahead]} is stronger than {names[1 - ahead]}{why}.\nIt {figures}"


def _sprt_verdict(run: MatchRun, sprt: Sprt) -> str:
    score, (first, second), (low, high) = run.tally.score, run.tally.names, sprt.bounds
    ratio = f"(LLR {sprt.llr(score):+.2f}, bounds {low:.2f} and {high:.2f})"
    sentence = {
        "H1": f"H1 is accepted: {first} is more than {sprt.elo0:+g} Elo against {second}",
        "H0": f"H0 is accepted: {first} is less than {sprt.elo1:+g} Elo against {second}",
        None: "The test has not decided",
    }[sprt.verdict(score)]
    # Stopping on the result itself makes the interval cover the truth only about 90% of the time.
    return f"{sentence} {ratio}.\n{first} {_figures(run, 0, 'approximate interval')}"


def _figures(run: MatchRun, side: int, label: str) -> str:
    def share_of_side(share: float, interval: tuple[float, float]) -> str:
        low, high = sorted(abs(side - end) for end in interval)
        return f"{abs(side - share):.1%} ({label} {low:.1%} to {high:.1%})"

    raw = run.tally.score
    own = Score(raw.losses, raw.wins) if side else raw
    elo_low, elo_high = own.elo_interval
    text = (
        f"won {share_of_side(raw.share, raw.interval)}, "
        f"or {_elo(own.elo)} Elo ({_elo(elo_low)} to {_elo(elo_high)})."
    )
    if adjusted := run.adjusted:
        text += (
            f"\nWithout the luck of the cards: {share_of_side(adjusted.share, adjusted.interval)}."
        )
    return text


def _elo(elo: float) -> str:
    return "no limit" if abs(elo) >= ELO_LIMIT else f"{round(elo):+}"

"""Matches between Python bots in this process, with no referee and no clock."""

from collections.abc import Sequence
from typing import NamedTuple

from zsir.dealer import Dealer
from zsir.dealing import Seed
from zsir.player import Bot, Player
from zsir.score import MeanScore, Score


class Evaluation(NamedTuple):
    """As `zsir match --json` gives them. Shares and Elo are the first side's."""

    matches: int
    wins: tuple[int, int]
    win_share: float
    win_interval: tuple[float, float]
    elo: float
    elo_interval: tuple[float, float]
    seed: str


def evaluate(
    bots: Sequence[Bot],
    *,
    matches: int = 1000,
    seed: int | str | None = None,
    players: int | None = None,
    target: int = 1,
    paired: bool = False,
) -> Evaluation:
    """Play on the deals that `zsir match` would use with this seed.

    Two bots at four seats sit A B A B. An error in a bot is raised here, and so is an illegal move.
    If `paired`, each deal is played twice, with each side getting the other's cards.
    """
    players = players or len(bots)
    if len(bots) not in (2, 4) or players < len(bots):
        raise ValueError(f"give two bots, or four for four players, not {len(bots)} for {players}")
    if matches < 1:
        raise ValueError(f"matches is at least 1, not {matches}")
    secret = Seed.random() if seed is None else Seed(seed)
    seats = [Player(bots[seat % len(bots)]) for seat in range(players)]
    matches += paired and matches % 2
    dealers = (Dealer.of_run(secret, n, players, target, paired) for n in range(matches))
    losses = [_play(dealer, seats) for dealer in dealers]
    score, pairs = Score(matches - sum(losses), sum(losses)), MeanScore()
    for one, other in zip(losses[::2], losses[1::2], strict=True) if paired else ():
        pairs.add(1 - (one + other) / 2)
    measured = pairs if paired else score
    return Evaluation(
        matches,
        (score.wins, score.losses),
        score.share,
        measured.interval,
        score.elo,
        measured.elo_interval,
        secret.text,
    )


def _play(dealer: Dealer, seats: Sequence[Player]) -> int:
    """The side that wins."""
    listening = [(seat, player) for seat, player in enumerate(seats) if player.remembers]
    while (winner := dealer.match.winner) is None:
        deal = dealer.start_deal()
        while not deal.over:
            view = dealer.view(deal.to_move)
            try:
                dealer.play(seats[deal.to_move].choose(view))
            except Exception as error:
                error.add_note(f"In match {view.match_id}: {view!r}")
                raise
        for seat, player in listening:
            player.reply(dealer.deal_end(seat))
    for seat, player in listening:
        player.reply(dealer.match_end(seat, winner))
    return winner

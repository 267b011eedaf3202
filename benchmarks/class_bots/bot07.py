"""Plans around control: who is likely to have the last word in a trick."""

import zsir


def keep_value(rank, mine, hidden, late):
    # what a card is worth if it stays in the hand
    if rank == "7":
        return 9 if late else 14
    if rank in "AT":
        return 5 + 3 * mine.count(rank)
    return hidden.count(rank) + 2 * (mine.count(rank) - 1)


def control(rank, mine, hidden):
    # percent chance of keeping the trick, a rough linear fit
    backup = sum(r in (rank, "7") for r in mine) - 1
    threats = sum(r in (rank, "7") for r in hidden)
    pressure = 260 * threats // max(len(hidden), 4)
    return max(5, min(100, 95 + 32 * backup - pressure))


def rate(move, view, mine, hidden):
    pot = view.trick.points
    if move == "pass":
        return -100 * pot
    rank = move[0]
    pot += move.points
    spent = 45 * keep_value(rank, mine, hidden, view.stock_size < 6)
    if not view.trick.moves:
        return (pot + 3) * (2 * control(rank, mine, hidden) - 100) - spent
    led = view.trick.moves[0][0]
    if rank in (led, "7"):
        return (pot + 2) * control(led, mine, hidden) - spent
    return -100 * pot - spent


def decide(view):
    mine = [card[0] for card in view.hand]
    hidden = [card[0] for card in view.unseen]
    return max(view.legal, key=lambda move: rate(move, view, mine, hidden))


if __name__ == "__main__":
    zsir.run(decide, stateless=True)

# Samples the hidden cards and plays out only the current trick.
import zsir


def quick(deal):
    cards = [m for m in deal.legal if m != "pass"]
    hits = [c for c in cards if deal.trick.is_captured_by(c)]
    if hits and (deal.trick.points or any(c[0] != "7" for c in hits)):
        return min(hits, key=lambda c: c[0] == "7")
    if "pass" in deal.legal:
        return zsir.PASS
    return min(cards, key=lambda c: c.points + 15 * (c[0] == "7"))


def outcome(world, move, me):
    deal = world.copy()
    n = len(deal.tricks)
    deal.play(move)
    while len(deal.tricks) == n:
        deal.play(quick(deal))
    sevens = [sum(c[0] == "7" for c in hand) for hand in deal.hands]
    return deal.card_points[me] - deal.card_points[1 - me] + 8 * (sevens[me] - sevens[1 - me])


def search(view):
    if len(view.legal) < 2:
        return view.legal[0]
    worlds = [view.sample() for _ in range(8)]
    return max(view.legal, key=lambda m: sum(outcome(w, m, view.seat) for w in worlds))


if __name__ == "__main__":
    zsir.run(search, stateless=True)

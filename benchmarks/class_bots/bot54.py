from dataclasses import dataclass

import zsir


@dataclass
class Hand:
    sevens: list
    fat: list
    rest: list

    @classmethod
    def of(cls, cards):
        return cls(
            [c for c in cards if c[0] == "7"],
            [c for c in cards if c.points],
            [c for c in cards if c[0] in "89UOK"],
        )


class Strategy:
    def act(self, view):
        hand = Hand.of(view.hand)
        if not view.trick.moves:
            return self.attack(hand)
        return self.defend(hand, view)

    def attack(self, hand):
        if len(hand.fat) + len(hand.sevens) >= 3 and hand.fat:
            return hand.fat[-1]
        return (hand.rest or hand.sevens or hand.fat)[-1]

    def defend(self, hand, view):
        answers = [c for c in hand.fat + hand.rest if view.trick.is_captured_by(c)]
        if view.trick.points:
            answers += hand.sevens
        if not answers and zsir.PASS in view.legal:
            return zsir.PASS
        return (answers or hand.rest or hand.sevens or hand.fat)[0]


if __name__ == "__main__":
    zsir.run(Strategy)

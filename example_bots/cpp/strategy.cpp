// A Zsírozás bot to start from. Try it: zsir match . random

#include "strategy.hpp"

#include <algorithm>

// How much it hurts to give this card away.
int cost(Move card) {
    return card.rank == '7' ? 20 : card.points();
}

static Move cheapest(const Moves &cards) {
    auto by_cost = [](Move a, Move b) { return cost(a) < cost(b); };
    return *std::min_element(cards.begin(), cards.end(), by_cost);
}

// A seven, or a card of the rank that was led, captures the trick.
static Moves capturing(const Moves &cards, Move lead) {
    Moves found;
    for (Move card : cards) {
        if (card.rank == '7' || card.rank == lead.rank) found.push_back(card);
    }
    return found;
}

static Choice pick(const Turn &turn) {
    const Trick &trick = turn.table.trick;
    bool holding = trick.holder % 2 == turn.seat % 2; // also true when you are to lead
    int played = trick.plays.size();
    Call advice = played >= 2 ? trick.plays[played - 2].call : Call::None; // your partner's

    // Aces and tens score. Capture a trick that has some, or any trick if it costs nothing.
    Moves captures = holding ? Moves{} : capturing(turn.legal, trick.plays.front().move);
    if (!captures.empty()) {
        Move card = cheapest(captures);
        bool wanted = trick.points > 0 || advice == Call::Beat;
        if (wanted || (cost(card) == 0 && advice != Call::NoBeat)) {
            return {card, "for " + std::to_string(trick.points) + " points"};
        }
    }

    // You led, and an opponent holds the trick: you may let it go.
    if (turn.legal.contains(PASS)) return PASS;

    if (holding && advice == Call::Grease) {
        for (Move card : turn.legal) {
            if (card.points() > 0) return card;
        }
    }

    // Ideas: lead a rank that you hold twice, count unseen(turn) from kit.hpp, or search as
    // search.cpp does.
    return cheapest(turn.legal);
}

// What to tell a partner who has yet to play in this circuit.
static Call advise(const Turn &turn, Move move) {
    const Trick &trick = turn.table.trick;
    if (turn.table.players == 2 || move == PASS || trick.plays.size() % 4 >= 2) return Call::None;

    Moves captures = capturing(turn.hand, trick.plays.empty() ? move : trick.plays.front().move);
    if (!captures.contains(move)) {
        return trick.points > 0 || move.points() > 0 ? Call::Beat : Call::NoBeat;
    }
    bool can_capture_again = captures.size() > 1;
    return can_capture_again ? Call::Grease : Call::NoGrease;
}

// Called for each of your turns. Return one of turn.legal, with a call or a note if you like.
Choice act(const Turn &turn, Memory &memory) {
    Choice choice = pick(turn);
    choice.call = advise(turn, choice.move);
    if (turn.table.deal_number > 0 && turn.table.tricks.empty()) {
        choice.note = std::to_string(memory.card_points) + " card points in earlier deals";
    }
    return choice;
}

// Called when a deal has been played out. Memory is in strategy.hpp.
void deal_ended(const DealEnd &end, Memory &memory) {
    memory.card_points += end.table.card_points[end.seat % 2];
}

// A second strategy, which searches with the kit. Try it: zsir match .,search=true greedy

#include <algorithm>

#include "kit.hpp"
#include "strategy.hpp"

// The rule of thumb by which every seat plays a guess out.
static int merit(const Deal &deal, Move move) {
    if (move == PASS) return 0;
    if (!deal.led) return 2 * move.points() - cost(move);
    if (!deal.holding() && deal.captures(move)) return 15 + deal.trick_points - cost(move);
    return -cost(move);
}

static Deal played_out(Deal deal, Move first) {
    auto by_merit = [&](Move a, Move b) { return merit(deal, a) < merit(deal, b); };
    deal.play(first);
    while (!deal.over()) {
        Moves legal = deal.legal();
        deal.play(*std::max_element(legal.begin(), legal.end(), by_merit));
    }
    return deal;
}

// Tries each move on many guesses at the hidden cards, and plays each guess out.
Choice search(const Turn &turn) {
    static const int most_guesses = param("guesses", 500);
    Deadline deadline(turn);
    Random random = random_for(turn);
    int side = turn.seat % 2;

    std::map<Move, double> scores, wins;
    int guesses = 0;
    for (; guesses < most_guesses && !deadline.passed(); guesses++) {
        Deal guess = sample(turn, random);
        for (Move move : turn.legal) {
            Deal end = played_out(guess, move);
            int won = end.game_points()[side] > 0 ? 1 : 0;
            scores[move] += end.card_points[side] + 40 * won;
            wins[move] += won;
        }
    }

    auto by_score = [&](Move a, Move b) { return scores[a] < scores[b]; };
    Choice choice = *std::max_element(turn.legal.begin(), turn.legal.end(), by_score);
    if (turn.table.target == 1) { // to win this deal is then to win the match
        for (auto [move, count] : wins) choice.values[move] = count / guesses;
    }
    return choice;
}

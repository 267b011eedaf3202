// The rules, and what a search needs of a turn. kit.hpp says what each function does.

#include "kit.hpp"

#include <algorithm>
#include <string_view>

Deal Deal::from_deck(Cards deck, int players, int leader) {
    Deal deal;
    deal.players = players;
    deal.leader = deal.holder = deal.to_move = leader;
    while (!deck.empty()) deal.stock.push_back(deck.pop_back());
    deal.draw();
    return deal;
}

Moves Deal::legal() const {
    if (!led || to_move != leader) return hands[to_move];
    Moves moves;
    for (Move card : hands[to_move]) {
        if (captures(card)) moves.push_back(card);
    }
    moves.push_back(PASS);
    return moves;
}

void Deal::play(Move move) {
    if (move == PASS) {
        take_trick();
        return;
    }
    hands[to_move].remove(move);
    if (captures(move)) holder = to_move;
    if (!led) led = move.rank;
    trick_points += move.points();
    to_move = (to_move + 1) % players;
    if (to_move == leader && (holding() || hands[leader].empty())) take_trick();
}

void Deal::take_trick() {
    card_points[holder % 2] += trick_points;
    has_a_trick[holder % 2] = true;
    leader = to_move = holder;
    led = 0;
    trick_points = 0;
    draw();
}

void Deal::draw() {
    for (int seat = leader; !stock.empty() && hands[seat].size() < 4; seat = (seat + 1) % players) {
        hands[seat].push_back(stock.pop_back());
    }
}

std::array<int, 2> Deal::game_points() const {
    int winner = holder % 2; // at 40 each, the last trick decides
    if (card_points[winner] < 40) winner = 1 - winner;
    std::array<int, 2> points{};
    if (!has_a_trick[1 - winner]) points[winner] = 3;
    else if (card_points[winner] == 80) points[winner] = 2;
    else points[winner] = 1;
    return points;
}

Cards unseen(const Turn &turn) {
    Cards cards;
    for (char rank : std::string_view("789TUOKA")) {
        for (char suit : std::string_view("alhb")) cards.push_back({rank, suit});
    }
    for (Move card : turn.hand) cards.remove(card);
    for (const Play &play : turn.table.trick.plays) cards.remove(play.move);
    for (const Trick &trick : turn.table.tricks) {
        for (const Play &play : trick.plays) cards.remove(play.move);
    }
    return cards;
}

Deal sample(const Turn &turn, Random &random) {
    const Trick &trick = turn.table.trick;
    Deal deal;
    deal.players = turn.table.players;
    deal.leader = trick.leader;
    deal.holder = trick.holder;
    deal.to_move = turn.seat;
    deal.led = trick.plays.empty() ? 0 : trick.plays.front().move.rank;
    deal.trick_points = trick.points;
    deal.card_points = turn.table.card_points;
    for (const Trick &taken : turn.table.tricks) deal.has_a_trick[taken.holder % 2] = true;

    deal.stock = unseen(turn);
    std::shuffle(deal.stock.begin(), deal.stock.end(), random);
    deal.hands[turn.seat] = turn.hand;
    for (int place = 0; place < deal.players; place++) {
        Moves &hand = deal.hands[(deal.leader + place) % deal.players];
        bool has_played = place < trick.plays.size() % deal.players; // in this circuit
        int size = has_played ? turn.hand.size() - 1 : turn.hand.size();
        while (hand.size() < size) hand.push_back(deal.stock.pop_back());
    }
    return deal;
}

Random random_for(const Turn &turn) {
    return Random(std::uint64_t{turn.random_seed} << 32 | turn.table.move_number);
}

// Holds the kit to the deals that `zsir vectors` prints, which it reads from stdin: make test

#include <algorithm>
#include <iostream>

#include "json.hpp"
#include "kit.hpp"

using Hands = std::array<Moves, 4>;

struct Step {
    int seat = 0;
    Moves legal;
    Cards unseen;
    Move move;
    // The rest are as they stand after the move.
    int holder = 0;
    int trick_points = 0;
    bool taken = false;
    Hands hands;
    std::array<int, 2> card_points{};
};

// A line of `zsir vectors`.
struct Vector {
    std::string name;
    int players = 0;
    int leader = 0;
    std::string deck;
    Hands hands;
    List<Step, 48> steps; // 32 cards, and at most a pass for each trick
    std::array<int, 2> game_points{};
};

static void read(JsonReader &json, Step &step) {
    read_object(json,
        field("seat", step.seat),
        field("legal", step.legal),
        field("unseen", step.unseen),
        field("move", step.move),
        field("holder", step.holder),
        field("trick_points", step.trick_points),
        field("taken", step.taken),
        field("hands", step.hands),
        field("card_points", step.card_points));
}

static void read(JsonReader &json, Vector &vector) {
    read_object(json,
        field("name", vector.name),
        field("players", vector.players),
        field("leader", vector.leader),
        field("deck", vector.deck),
        field("hands", vector.hands),
        field("steps", vector.steps),
        field("game_points", vector.game_points));
}

static std::string shown(int number) { return std::to_string(number); }
static std::string shown(Move move) { return move.text(); }

template <class Items, class = decltype(std::declval<Items>().begin())>
static std::string shown(const Items &items) {
    std::string text;
    for (const auto &item : items) text += (text.empty() ? "" : " ") + shown(item);
    return "[" + text + "]";
}

template <class Value>
static void same(const std::string &what, const Value &got, const Value &wanted) {
    if (shown(got) == shown(wanted)) return;
    throw std::runtime_error(what + ": got " + shown(got) + ", but expected " + shown(wanted));
}

static Cards sorted(Cards cards) {
    std::sort(cards.begin(), cards.end());
    return cards;
}

// A sample may differ from the real deal only in where the unseen cards are.
static void check_sample(const Turn &turn, const Deal &deal) {
    Random random = random_for(turn);
    Deal guess = sample(turn, random);
    Cards hidden = guess.stock;
    for (int seat = 0; seat < deal.players; seat++) {
        same("the size of a sample's hand", guess.hands[seat].size(), deal.hands[seat].size());
        if (seat == turn.seat) continue;
        for (Move card : guess.hands[seat]) hidden.push_back(card);
    }
    same("a sample's hidden cards", sorted(hidden), sorted(unseen(turn)));
    same("a sample's own hand", guess.hands[turn.seat], turn.hand);
    same("a sample's players", guess.players, deal.players);
    same("a sample's leader", guess.leader, deal.leader);
    same("a sample's holder", guess.holder, deal.holder);
    same("a sample's seat", guess.to_move, deal.to_move);
    same("a sample's led rank", guess.led, deal.led);
    same("a sample's trick points", guess.trick_points, deal.trick_points);
    same("a sample's card points", guess.card_points, deal.card_points);
    same("a sample's sides with a trick", guess.has_a_trick, deal.has_a_trick);
}

static Trick led_by(int seat) {
    return {seat, seat, 0, {}};
}

// Brings the table up to date as the referee would, without the kit.
static void follow(const Step &step, Table &table) {
    table.move_number++;
    table.card_points = step.card_points;
    table.trick.plays.push_back({step.seat, step.move, Call::None});
    table.trick.holder = step.holder;
    table.trick.points = step.trick_points;
    if (step.taken) {
        table.tricks.push_back(table.trick);
        table.trick = led_by(step.holder);
    }
}

static void check(const Vector &vector, Turn &turn) {
    Cards deck;
    for (std::size_t at = 0; at < vector.deck.size(); at += 3) {
        deck.push_back({vector.deck[at], vector.deck[at + 1]});
    }
    Deal deal = Deal::from_deck(deck, vector.players, vector.leader);
    same("the hands", deal.hands, vector.hands);
    turn.table.players = vector.players;
    turn.table.trick = led_by(vector.leader);

    for (const Step &step : vector.steps) {
        same("the seat", deal.to_move, step.seat);
        same("over", deal.over(), false);
        same("legal", deal.legal(), step.legal);
        turn.seat = step.seat;
        turn.hand = deal.hands[step.seat];
        same("unseen", unseen(turn), step.unseen);
        check_sample(turn, deal);

        deal.play(step.move);
        same("the holder", deal.holder, step.holder);
        same("the hands", deal.hands, step.hands);
        same("the card points", deal.card_points, step.card_points);
        follow(step, turn.table);
    }
    same("over", deal.over(), true);
    same("the game points", deal.game_points(), vector.game_points);
}

int main() {
    int passed = 0, failed = 0;
    for (std::string line; std::getline(std::cin, line);) {
        Vector vector;
        Turn turn;
        turn.table.move_number = 1;
        try {
            JsonReader json(line);
            read(json, vector);
            check(vector, turn);
            passed++;
        } catch (const std::exception &error) {
            std::cout << vector.players << " players, " << vector.name << ", move "
                      << turn.table.move_number << ": " << error.what() << '\n';
            failed++;
        }
    }
    if (passed + failed == 0) std::cout << "No deals came from zsir vectors.\n";
    else std::cout << passed << " deals passed, and " << failed << " failed.\n";
    return passed > 0 && failed == 0 ? 0 : 1;
}

// The rules, and what a search needs of a turn. `make test` holds them to the arena's.
#pragma once

#include <chrono>
#include <random>

#include "bot.hpp"

using Cards = List<Move, 32>;
using Random = std::mt19937_64;

// A deal with every card known. Assigning it copies it.
struct Deal {
    int players = 2;
    int leader = 0;
    int holder = 0;
    int to_move = 0;
    char led = 0; // the rank of the trick's first card, or 0 before the lead
    int trick_points = 0;
    std::array<int, 2> card_points{}; // by side, which is seat % 2
    std::array<bool, 2> has_a_trick{};
    std::array<Moves, 4> hands; // by seat
    Cards stock;                // the top card is the last

    // Deals from a deck whose top card is the first.
    static Deal from_deck(Cards deck, int players, int leader);

    // Says whether this move would hold the trick. A lead does.
    bool captures(Move move) const { return !led || move.rank == '7' || move.rank == led; }

    // Says whether the side to move holds the trick.
    bool holding() const { return holder % 2 == to_move % 2; }

    bool over() const { return !led && hands[to_move].empty(); }

    // Gives the moves open to the seat to move.
    Moves legal() const;

    // Makes a move, which must be legal.
    void play(Move move);

    // Gives what each side scores for a deal that is over.
    std::array<int, 2> game_points() const;

private:
    void take_trick();
    void draw();
};

// Gives the cards in other hands and in the stock.
Cards unseen(const Turn &turn);

// Gives a deal that fits the turn, with the unseen cards shuffled into the hidden places.
Deal sample(const Turn &turn, Random &random);

// Gives numbers that are the same whenever this turn is repeated.
Random random_for(const Turn &turn);

// Says when to stop thinking, so as not to touch the reserve. Make it as the turn begins.
class Deadline {
public:
    explicit Deadline(const Turn &turn)
        : end(Clock::now() + std::chrono::milliseconds(turn.move_time_ms) * 3 / 4) {}

    bool passed() const { return Clock::now() >= end; }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point end;
};

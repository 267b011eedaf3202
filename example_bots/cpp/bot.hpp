// What a strategy is given, and what it returns. Even seats are side 0 and odd seats are side 1.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "list.hpp"

// A card, or PASS. Move{'T', 'h'} is the ten of hearts.
struct Move {
    char rank = 0; // 7 8 9, T ten, U under, O over, K king, A ace
    char suit = 0; // a acorns, l leaves, h hearts, b bells

    // Aces and tens score.
    int points() const { return rank == 'A' || rank == 'T' ? 10 : 0; }

    // Gives "Th" or "pass".
    std::string text() const { return rank ? std::string{rank, suit} : "pass"; }
};

inline constexpr Move PASS{};

inline bool operator==(Move a, Move b) { return a.rank == b.rank && a.suit == b.suit; }
inline bool operator!=(Move a, Move b) { return !(a == b); }

// This order is for maps and sets. No rank is stronger than another.
inline bool operator<(Move a, Move b) {
    return a.rank != b.rank ? a.rank < b.rank : a.suit < b.suit;
}

// A hand, or the moves that are legal. A List is used as a std::vector is.
using Moves = List<Move, 5>;

// Advice to a partner, which all four seats hear. It binds nobody.
enum class Call : char {
    None,
    Grease,   // put an ace or a ten on this trick
    NoGrease, // keep your aces and tens out of it
    Beat,     // capture it
    NoBeat,   // do not capture it
};

struct Play {
    int seat = 0;
    Move move;
    Call call = Call::None;
};

struct Trick {
    int leader = 0;
    int holder = 0;       // who holds it now, or took it; the leader while it is empty
    int points = 0;       // 10 for each ace and ten in it
    List<Play, 16> plays; // the first card sets the rank that captures
};

// What every seat can see.
struct Table {
    std::string match_id;             // the "id" in the match's record
    int players = 0;                  // 2 or 4
    int target = 0;                   // the game points that win the match
    int deal_number = 0;              // from 0
    int move_number = 0;              // in the match, from 1
    List<Trick, 16> tricks;           // the finished tricks of this deal, oldest first
    Trick trick;                      // the trick under way
    int stock_size = 0;               // how many cards are still to be drawn
    std::array<int, 2> card_points{}; // for each side, in this deal's finished tricks
    std::array<int, 2> game_points{}; // for each side, in this match
};

// All that you know when you have to move.
struct Turn {
    int seat = 0;
    Moves hand;  // longest held first
    Moves legal; // never empty; PASS comes last, if it is allowed
    Table table;
    std::uint32_t move_time_ms = 0; // for this move
    std::uint32_t reserve_ms = 0;   // for overruns, in the rest of this match
    std::uint32_t random_seed = 0;  // the same all through a match: see random_for in kit.hpp
};

// A deal that has been played out.
struct DealEnd {
    int seat = 0;   // your own
    Table table;    // after the last move, with this deal's game points added
    int winner = 0; // the side
    int award = 0;  // the game points that it scored: 1, 2 or 3
};

// Your answer to a turn. Only the move is needed, so `return card;` will do.
struct Choice {
    Choice(Move chosen, std::string why = {}) : move(chosen), note(std::move(why)) {}

    Move move;                     // one of turn.legal
    Call call = Call::None;        // ignored with two players
    std::string note;              // UTF-8, kept in the record and shown to no bot
    std::map<Move, double> values; // by legal move, your side's chance from 0 to 1 to win the match
    std::string error;             // if there is one, it forfeits the match and is shown to you
};

// These give a parameter, from [params] in bot.toml or from the command line. It must have the type
// of `otherwise`. Look it up once: static const int depth = param("depth", 3);
int param(const std::string &name, int otherwise);
double param(const std::string &name, double otherwise);
bool param(const std::string &name, bool otherwise);
std::string param(const std::string &name, const char *otherwise);

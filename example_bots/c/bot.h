// What a strategy is given, and what it returns.
//
// A card is two characters, its rank and then its suit: "Th" is the ten of hearts.
//
//     ranks   7 8 9, T ten, U under, O over, K king, A ace
//     suits   a acorns, l leaves, h hearts, b bells
//
// Even seats are side 0 and odd seats are side 1.
#ifndef BOT_H
#define BOT_H

#include <stdint.h>

enum {
    MAX_HAND = 4,
    MAX_LEGAL = MAX_HAND + 1, // a hand, and "pass"
    MAX_PLAYS = 16,           // four circuits of four seats
    MAX_TRICKS = 16,          // 32 cards, two at a time
};

// A card or "pass".
typedef char Move[sizeof "pass"];

// Advice to a partner, which all four seats hear. It binds nobody.
typedef enum {
    CALL_UNSPECIFIED, // no call
    CALL_GREASE,      // put an ace or a ten on this trick
    CALL_NO_GREASE,   // keep your aces and tens out of it
    CALL_BEAT,        // capture it
    CALL_NO_BEAT,     // do not capture it
} Call;

typedef struct {
    int seat;
    Move move;
    Call call;
} Play;

typedef struct {
    int leader;
    int holder;            // who holds it now, or took it; the leader while it is empty
    int points;            // 10 for each ace and ten in it
    Play plays[MAX_PLAYS]; // the first card sets the rank that captures
    int play_count;
} Trick;

// What every seat can see.
typedef struct {
    char match_id[128];       // the "id" in the match's record
    int players;              // 2 or 4
    int target;               // the game points that win the match
    int deal_number;          // from 0
    int move_number;          // in the match, from 1
    Trick tricks[MAX_TRICKS]; // the finished tricks of this deal, oldest first
    int trick_count;
    Trick trick;        // the trick under way
    int stock_size;     // how many cards are still to be drawn
    int card_points[2]; // for each side, in this deal's finished tricks
    int game_points[2]; // for each side, in this match
} Table;

// What you keep during one match. Add what you like: each match starts with all of it zero.
typedef struct {
    int card_points; // your side's in the earlier deals, which main.c adds up
} Memory;

// All that you know when you have to move.
typedef struct {
    int seat;
    Move hand[MAX_HAND]; // longest held first
    int hand_count;
    Move legal[MAX_LEGAL]; // never empty; "pass" comes last, if it is allowed
    int legal_count;
    Table table;
    uint32_t move_time_ms; // for this move
    uint32_t reserve_ms;   // for overruns, in the rest of this match
    uint32_t random_seed;  // the same all through a match: mix it with table.move_number
    Memory *memory;        // this match's, which you may change
} Turn;

// A deal that has been played out.
typedef struct {
    int seat;    // your own
    Table table; // after the last move, with this deal's game points added
    int winner;  // the side
    int award;   // the game points that it scored: 1, 2 or 3
} DealEnd;

typedef struct {
    const char *move; // one of turn->legal, or a literal; never a local array
    double chance;    // from 0 to 1, that your side wins the match after this move
} Value;

// Your answer to a turn. Only the move is needed.
typedef struct {
    const char *move;        // one of turn->legal, or a literal; never a local array
    Call call;               // ignored with two players
    char note[201];          // UTF-8, kept in the record and shown to no bot
    Value values[MAX_LEGAL]; // as private as the note
    int value_count;
} Choice;

// This is yours, in strategy.c.
Choice choose(const Turn *turn);

// These give a parameter, from [params] in bot.toml or from the command line.
double param(const char *name, double otherwise); // true is 1, and false is 0
const char *text_param(const char *name, const char *otherwise);

#endif

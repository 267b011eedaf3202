// The conversation with the referee, in lines of JSON on standard input and output.
#ifndef JSON_H
#define JSON_H

#include <stdbool.h>

#include "bot.h"

// What the bot promises about its memory.
typedef struct {
    bool stateless;
    bool interleaved;
} Hello;

typedef struct {
    Table table;
    const char *reason; // why it was forfeited, or empty
} MatchEnd;

// The choices so far for the turns of one question.
typedef struct Answer Answer;
void add_choice(Answer *answer, const Choice *choice);

// Says hello, and then replies until the run is over. What the bot prints goes to stderr.
void talk_to_referee(Hello hello);

// It calls these, which are in main.c.
void on_turn(Turn *turn, Answer *answer);
void on_deal_end(const DealEnd *end);
void on_match_end(const MatchEnd *end);

#endif

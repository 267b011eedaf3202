// The conversation with the referee, in lines of JSON on standard input and output.
#pragma once

#include "bot.hpp"

// What the bot promises about its memory.
struct Hello {
    bool stateless;
    bool interleaved;
};

struct MatchEnd {
    Table table;
    std::string reason; // why it was forfeited, or empty
};

// What a bot does with the referee's messages.
class Listener {
public:
    virtual ~Listener() = default;
    virtual Choice on_turn(const Turn &turn) = 0;
    virtual void on_deal_end(const DealEnd &end) = 0;
    virtual void on_match_end(const MatchEnd &end) = 0;
};

// Says hello, and then replies until the run is over. What the bot prints goes to stderr.
void talk_to_referee(Hello hello, Listener &listener);

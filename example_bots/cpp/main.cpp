// Keeps a Memory for each match, and calls your strategy with it. The strategy is in strategy.cpp.

#include <cstdio>
#include <exception>
#include <unordered_map>

#include "protocol.hpp"
#include "strategy.hpp"

// If all that act remembers is in its Memory, true here plays many times faster.
constexpr bool interleaved = false;
// If it remembers nothing at all, true here is faster still.
constexpr bool stateless = false;

// Describes the exception that is being handled.
static std::string what_was_thrown(const std::string &function) {
    try {
        throw;
    } catch (const std::exception &exception) {
        return "error: " + function + " threw an exception: " + exception.what();
    } catch (...) {
        return "error: " + function + " threw something that is not a std::exception";
    }
}

static Choice forfeit(const std::string &error) {
    Choice choice = PASS;
    choice.error = error;
    return choice;
}

class Bot : public Listener {
public:
    Choice on_turn(const Turn &turn) override {
        try {
            if (searching) return search(turn);
            if (stateless) { // it is not told when a match ends, so it keeps none
                Memory memory{};
                return act(turn, memory);
            }
            Match &match = matches[turn.table.match_id];
            return match.error.empty() ? act(turn, match.memory) : forfeit(match.error);
        } catch (...) {
            return forfeit(what_was_thrown(searching ? "search" : "act"));
        }
    }

    void on_deal_end(const DealEnd &end) override {
        auto found = matches.find(end.table.match_id);
        if (found == matches.end()) return;
        Match &match = found->second;
        try {
            deal_ended(end, match.memory);
        } catch (...) {
            match.error = what_was_thrown("deal_ended");
            std::fprintf(stderr, "%s\n", match.error.c_str());
        }
    }

    void on_match_end(const MatchEnd &end) override {
        matches.erase(end.table.match_id);
        if (!end.reason.empty()) std::fprintf(stderr, "%s\n", end.reason.c_str());
    }

private:
    struct Match {
        Memory memory{};
        std::string error; // from deal_ended, to be reported at the match's next turn
    };

    std::unordered_map<std::string, Match> matches; // those under way, by their ids
    bool searching = param("search", false);
};

int main() {
    try {
        Bot bot;
        talk_to_referee(Hello{stateless, interleaved}, bot);
        return 0;
    } catch (const std::exception &exception) {
        std::fprintf(stderr, "error: %s\n", exception.what());
        return 1;
    }
}

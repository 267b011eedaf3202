// The conversation with the referee, and the parameters. Your own code goes in strategy.cpp.

#include "protocol.hpp"

#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "json.hpp"

// The referee keeps no more of these than 200 and 4,000 characters.
constexpr std::size_t NOTE_BYTES = 800, ERROR_BYTES = 4000;

// The referee's messages

static void read(JsonReader &json, Call &call) {
    if (json.accept_string("CALL_UNSPECIFIED")) call = Call::None;
    else if (json.accept_string("CALL_GREASE")) call = Call::Grease;
    else if (json.accept_string("CALL_NO_GREASE")) call = Call::NoGrease;
    else if (json.accept_string("CALL_BEAT")) call = Call::Beat;
    else if (json.accept_string("CALL_NO_BEAT")) call = Call::NoBeat;
    else json.skip_value(); // a call that is newer than this bot
}

static void read(JsonReader &json, Play &play) {
    read_object(json, field("seat", play.seat), field("move", play.move), field("call", play.call));
}

static void read(JsonReader &json, Trick &trick) {
    read_object(json,
        field("leader", trick.leader),
        field("plays", trick.plays),
        field("holder", trick.holder),
        field("points", trick.points));
}

static void read(JsonReader &json, Table &table) {
    read_object(json,
        field("matchId", table.match_id),
        field("players", table.players),
        field("target", table.target),
        field("dealNumber", table.deal_number),
        field("moveNumber", table.move_number),
        field("tricks", table.tricks),
        field("trick", table.trick),
        field("stockSize", table.stock_size),
        field("cardPoints", table.card_points),
        field("gamePoints", table.game_points));
}

static Turn read_turn(JsonReader &json) {
    Turn turn;
    read_object(json,
        field("seat", turn.seat),
        field("hand", turn.hand),
        field("legal", turn.legal),
        field("table", turn.table),
        field("moveTimeMs", turn.move_time_ms),
        field("reserveMs", turn.reserve_ms),
        field("randomSeed", turn.random_seed));
    return turn;
}

static DealEnd read_deal_end(JsonReader &json) {
    DealEnd end;
    read_object(json,
        field("seat", end.seat),
        field("table", end.table),
        field("winner", end.winner),
        field("award", end.award));
    return end;
}

static MatchEnd read_match_end(JsonReader &json) {
    MatchEnd end;
    read_object(json, field("table", end.table), field("reason", end.reason));
    return end;
}

// The bot's replies

static const char *name_of(Call call) {
    switch (call) {
    case Call::Grease: return "CALL_GREASE";
    case Call::NoGrease: return "CALL_NO_GREASE";
    case Call::Beat: return "CALL_BEAT";
    case Call::NoBeat: return "CALL_NO_BEAT";
    default: return "CALL_UNSPECIFIED";
    }
}

static void write_values(std::string &out, const std::map<Move, double> &values) {
    for (const auto &[move, chance] : values) {
        out += move == values.begin()->first ? '{' : ',';
        write_string(out, move.text());
        // In millionths, since some locales write a comma for a point. The referee refuses a NaN,
        // and says so in the note.
        bool fits = std::fabs(chance) < 1e9;
        out += fits ? ":" + std::to_string(std::llround(chance * 1e6)) + "e-6" : R"(:"NaN")";
    }
    out += '}';
}

static void write_choice(std::string &out, const Choice &choice) {
    if (!choice.error.empty()) {
        out += R"({"error":)";
        write_string(out, std::string_view(choice.error).substr(0, ERROR_BYTES));
        out += '}';
        return;
    }
    out += R"({"move":)";
    write_string(out, choice.move.text());
    if (choice.call != Call::None) {
        out += R"(,"call":)";
        write_string(out, name_of(choice.call));
    }
    if (!choice.note.empty()) {
        out += R"(,"note":)";
        write_string(out, std::string_view(choice.note).substr(0, NOTE_BYTES));
    }
    if (!choice.values.empty()) {
        out += R"(,"values":)";
        write_values(out, choice.values);
    }
    out += '}';
}

static void answer(JsonReader &json, Listener &listener, std::string &out) {
    std::uint32_t number = 0;
    std::string choices;
    auto answer_turn = [&] {
        if (!choices.empty()) choices += ',';
        write_choice(choices, listener.on_turn(read_turn(json)));
    };
    read_object(json,
        field("number", number),
        field("turns", [&] { read_array(json, answer_turn); }));
    out.append(R"({"answer":{"number":)").append(std::to_string(number));
    out.append(R"(,"choices":[)").append(choices).append("]}}\n");
}

// Appends the reply to a message. A DealEnd, or a kind that is newer than this bot, needs none.
static void reply(std::string_view line, Listener &listener, std::string &out) {
    constexpr const char *ready = "{\"ready\":{}}\n";
    JsonReader json(line);
    read_object(json,
        field("question", [&] { answer(json, listener, out); }),
        field("dealEnd", [&] { listener.on_deal_end(read_deal_end(json)); }),
        field("matchEnd", [&] {
            listener.on_match_end(read_match_end(json));
            out += ready;
        }),
        field("welcome", [&] {
            json.skip_value();
            out += ready;
        }));
}

// Standard input and output

// Gives a file of its own for what was stdout, so that nothing the bot prints reaches the referee.
static std::FILE *take_stdout() {
    std::FILE *referee = fdopen(dup(STDOUT_FILENO), "wb");
    if (!referee || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        throw std::runtime_error(std::string("cannot use stdout: ") + std::strerror(errno));
    }
    std::setvbuf(referee, nullptr, _IONBF, 0);
    std::setvbuf(stdout, nullptr, _IONBF, 0); // or a crash would lose the last lines of the log
    return referee;
}

// Waits for input, and appends all that has come. Gives false at the end of the input.
static bool receive(std::string &input) {
    static char block[64 * 1024];
    long size;
    do size = ::read(STDIN_FILENO, block, sizeof block);
    while (size < 0 && errno == EINTR);
    if (size > 0) input.append(block, size);
    return size > 0;
}

// Replies to each whole line of the input, and removes it. No line ends before `searched`.
static void reply_to_lines(
    std::string &input, std::size_t searched, Listener &listener, std::string &output) {
    std::size_t start = 0;
    for (auto end = input.find('\n', searched); end != input.npos; end = input.find('\n', start)) {
        input[end] = '\0';
        reply({&input[start], end - start}, listener, output);
        start = end + 1;
    }
    input.erase(0, start);
}

void talk_to_referee(Hello hello, Listener &listener) {
    std::FILE *referee = take_stdout();
    std::string input, output = R"({"hello":{"protocolVersion":1)";
    if (hello.stateless) output += R"(,"stateless":true)";
    if (hello.interleaved) output += R"(,"interleaved":true)";
    output += "}}\n";

    while (true) {
        // Hundreds of messages may come at once, so their replies are sent together.
        std::fwrite(output.data(), 1, output.size(), referee);
        output.clear();
        std::size_t searched = input.size();
        if (!receive(input)) return;
        reply_to_lines(input, searched, listener, output);
    }
}

// The parameters

struct Param {
    bool is_text = false;
    std::string text; // or else the number or the truth, as it was written
    double number = NAN;
};

static std::map<std::string, Param> read_params() {
    std::map<std::string, Param> params;
    const char *given = std::getenv("ZSIR_PARAMS");
    JsonReader json(given && *given ? given : "{}");
    json.expect('{');
    while (!json.accept('}')) {
        Param &found = params[json.string()];
        json.expect(':');
        found.is_text = json.peek() == '"';
        if (found.is_text) {
            found.text = json.string();
        } else if (json.peek() == '[' || json.peek() == '{') {
            json.skip_value();
        } else {
            found.text = json.word();
            char *rest;
            double number = std::strtod(found.text.c_str(), &rest);
            if (*rest == '\0') found.number = number;
        }
        json.accept(',');
    }
    return params;
}

static const Param *find_param(const std::string &name) {
    static const std::map<std::string, Param> params = read_params();
    auto found = params.find(name);
    return found == params.end() ? nullptr : &found->second;
}

static void require(bool fits, const std::string &name, const char *type) {
    if (!fits) throw std::invalid_argument("the parameter " + name + " must be " + type);
}

double param(const std::string &name, double otherwise) {
    const Param *found = find_param(name);
    require(!found || !std::isnan(found->number), name, "a number");
    return found ? found->number : otherwise;
}

int param(const std::string &name, int otherwise) {
    double number = param(name, static_cast<double>(otherwise));
    bool fits = number == std::floor(number) && number >= INT_MIN && number <= INT_MAX;
    require(fits, name, "a whole number that fits an int");
    return static_cast<int>(number);
}

bool param(const std::string &name, bool otherwise) {
    const Param *found = find_param(name);
    if (!found) return otherwise;
    bool is_truth = !found->is_text && (found->text == "true" || found->text == "false");
    require(is_truth, name, "true or false");
    return found->text == "true";
}

std::string param(const std::string &name, const char *otherwise) {
    const Param *found = find_param(name);
    require(!found || found->is_text, name, "text");
    return found ? found->text : otherwise;
}

// The conversation with the referee, and the parameters. Your own code goes in strategy.c.

#define _POSIX_C_SOURCE 200809L

#include "json.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "json_text.h"

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

static const char *const CALL_NAMES[] = {
    [CALL_UNSPECIFIED] = "CALL_UNSPECIFIED",
    [CALL_GREASE] = "CALL_GREASE",
    [CALL_NO_GREASE] = "CALL_NO_GREASE",
    [CALL_BEAT] = "CALL_BEAT",
    [CALL_NO_BEAT] = "CALL_NO_BEAT",
};

// The referee's messages. Their keys come in any order, and unknown ones are skipped.

static int read_int(Json *json) {
    return (int)json_whole_number(json);
}

static void read_text(Json *json, char *out, size_t capacity) {
    const char *text = json_string(json);
    for (size_t i = 0; i < capacity; i++) {
        out[i] = text[i];
        if (text[i] == '\0') return;
    }
    json_fail("a string is too long");
}

// Counts one more item of an array, and gives its index.
static int next_index(int *count, int capacity) {
    if (*count == capacity) json_fail("an array is too long");
    return (*count)++;
}

// Gives the number of moves that it read.
static int read_moves(Json *json, Move *moves, int capacity) {
    int count = 0;
    json_expect(json, '[');
    while (json_next(json, ']')) read_text(json, moves[next_index(&count, capacity)], sizeof(Move));
    return count;
}

static void read_scores(Json *json, int scores[2]) {
    int count = 0;
    json_expect(json, '[');
    while (json_next(json, ']')) scores[next_index(&count, 2)] = read_int(json);
}

static Call read_call(Json *json) {
    if (json_accept_string(json, "CALL_UNSPECIFIED")) return CALL_UNSPECIFIED; // as most are
    for (int call = CALL_GREASE; call < LENGTH(CALL_NAMES); call++) {
        if (json_accept_string(json, CALL_NAMES[call])) return (Call)call;
    }
    json_skip_value(json); // a call that is newer than this bot
    return CALL_UNSPECIFIED;
}

static void read_play(Json *json, Play *play) {
    json_expect(json, '{');
    while (json_next(json, '}')) {
        if (json_key(json, "seat")) play->seat = read_int(json);
        else if (json_key(json, "move")) read_text(json, play->move, sizeof play->move);
        else if (json_key(json, "call")) play->call = read_call(json);
        else json_skip_member(json);
    }
}

static void read_plays(Json *json, Trick *trick) {
    json_expect(json, '[');
    while (json_next(json, ']')) {
        read_play(json, &trick->plays[next_index(&trick->play_count, MAX_PLAYS)]);
    }
}

static void read_trick(Json *json, Trick *trick) {
    json_expect(json, '{');
    while (json_next(json, '}')) {
        if (json_key(json, "leader")) trick->leader = read_int(json);
        else if (json_key(json, "plays")) read_plays(json, trick);
        else if (json_key(json, "holder")) trick->holder = read_int(json);
        else if (json_key(json, "points")) trick->points = read_int(json);
        else json_skip_member(json);
    }
}

static void read_tricks(Json *json, Table *table) {
    json_expect(json, '[');
    while (json_next(json, ']')) {
        read_trick(json, &table->tricks[next_index(&table->trick_count, MAX_TRICKS)]);
    }
}

static void read_table(Json *json, Table *table) {
    json_expect(json, '{');
    while (json_next(json, '}')) {
        if (json_key(json, "matchId")) read_text(json, table->match_id, sizeof table->match_id);
        else if (json_key(json, "players")) table->players = read_int(json);
        else if (json_key(json, "target")) table->target = read_int(json);
        else if (json_key(json, "dealNumber")) table->deal_number = read_int(json);
        else if (json_key(json, "moveNumber")) table->move_number = read_int(json);
        else if (json_key(json, "tricks")) read_tricks(json, table);
        else if (json_key(json, "trick")) read_trick(json, &table->trick);
        else if (json_key(json, "stockSize")) table->stock_size = read_int(json);
        else if (json_key(json, "cardPoints")) read_scores(json, table->card_points);
        else if (json_key(json, "gamePoints")) read_scores(json, table->game_points);
        else json_skip_member(json);
    }
}

static void handle_turn(Json *json, Answer *answer) {
    Turn turn = {0};
    json_expect(json, '{');
    while (json_next(json, '}')) {
        if (json_key(json, "seat")) turn.seat = read_int(json);
        else if (json_key(json, "hand")) turn.hand_count = read_moves(json, turn.hand, MAX_HAND);
        else if (json_key(json, "legal"))
            turn.legal_count = read_moves(json, turn.legal, MAX_LEGAL);
        else if (json_key(json, "table")) read_table(json, &turn.table);
        else if (json_key(json, "moveTimeMs")) turn.move_time_ms = json_whole_number(json);
        else if (json_key(json, "reserveMs")) turn.reserve_ms = json_whole_number(json);
        else if (json_key(json, "randomSeed")) turn.random_seed = json_whole_number(json);
        else json_skip_member(json);
    }
    on_turn(&turn, answer);
}

static void handle_deal_end(Json *json) {
    DealEnd end = {0};
    json_expect(json, '{');
    while (json_next(json, '}')) {
        if (json_key(json, "seat")) end.seat = read_int(json);
        else if (json_key(json, "table")) read_table(json, &end.table);
        else if (json_key(json, "winner")) end.winner = read_int(json);
        else if (json_key(json, "award")) end.award = read_int(json);
        else json_skip_member(json);
    }
    on_deal_end(&end);
}

static void handle_match_end(Json *json) {
    MatchEnd end = {.reason = ""};
    json_expect(json, '{');
    while (json_next(json, '}')) {
        if (json_key(json, "table")) read_table(json, &end.table);
        else if (json_key(json, "reason")) end.reason = json_string(json);
        else json_skip_member(json);
    }
    on_match_end(&end);
}

// The bot's replies

struct Answer {
    Buffer choices;
};

static void write_values(Buffer *out, const Choice *choice) {
    for (int i = 0; i < choice->value_count && i < MAX_LEGAL; i++) {
        Value value = choice->values[i];
        buffer_add(out, i == 0 ? "{" : ",");
        json_write_string(out, value.move ? value.move : "");
        // In millionths, since some locales write a comma for a point. The referee refuses a NaN,
        // and says so in the note.
        char number[32] = ":\"NaN\"";
        if (value.chance > -1e9 && value.chance < 1e9) {
            snprintf(number, sizeof number, ":%.0fe-6", value.chance * 1e6);
        }
        buffer_add(out, number);
    }
    buffer_add(out, "}");
}

void add_choice(Answer *answer, const Choice *choice) {
    Buffer *out = &answer->choices;
    buffer_add(out, out->length == 0 ? "{\"move\":" : ",{\"move\":");
    json_write_string(out, choice->move ? choice->move : "");
    if (choice->call != CALL_UNSPECIFIED) {
        buffer_add(out, ",\"call\":");
        json_write_string(out, CALL_NAMES[choice->call]);
    }
    if (*choice->note) {
        buffer_add(out, ",\"note\":");
        json_write_string(out, choice->note);
    }
    if (choice->value_count > 0) {
        buffer_add(out, ",\"values\":");
        write_values(out, choice);
    }
    buffer_add(out, "}");
}

static void handle_question(Json *json, Buffer *out) {
    Answer answer = {0};
    unsigned long number = 0;
    json_expect(json, '{');
    while (json_next(json, '}')) {
        if (json_key(json, "number")) {
            number = json_whole_number(json);
        } else if (json_key(json, "turns")) {
            json_expect(json, '[');
            while (json_next(json, ']')) handle_turn(json, &answer);
        } else {
            json_skip_member(json);
        }
    }
    char start[64];
    snprintf(start, sizeof start, "{\"answer\":{\"number\":%lu,\"choices\":[", number);
    buffer_add(out, start);
    buffer_add_bytes(out, answer.choices.bytes, answer.choices.length);
    buffer_add(out, "]}}\n");
    free(answer.choices.bytes);
}

// Adds the reply to a message. A DealEnd, or a kind that is newer than this bot, needs none.
static void reply(Json *json, Buffer *out) {
    const char *ready = "{\"ready\":{}}\n";
    json_expect(json, '{');
    while (json_next(json, '}')) {
        if (json_key(json, "question")) {
            handle_question(json, out);
        } else if (json_key(json, "dealEnd")) {
            handle_deal_end(json);
        } else if (json_key(json, "matchEnd")) {
            handle_match_end(json);
            buffer_add(out, ready);
        } else if (json_key(json, "welcome")) {
            json_skip_value(json);
            buffer_add(out, ready);
        } else {
            json_skip_member(json);
        }
    }
}

// The parameters

typedef struct Param {
    const char *name;
    const char *text; // or NULL if it is not text
    bool is_number;   // which true and false are too
    double number;
    struct Param *next;
} Param;

static Buffer params_json; // which holds their names and texts
static Param *params;

static void read_param(Json *json, Param *param) {
    param->name = json_string(json);
    json_colon(json);
    if (*json->at == '"') {
        param->text = json_string(json);
        return;
    }
    char first = *json->at;
    param->is_number = first != '[' && first != '{' && first != 'n';
    param->number = first == 't' ? 1 : strtod(json->at, NULL); // which makes 0 of false
    json_skip_value(json);
}

static void read_params(void) {
    const char *given = getenv("ZSIR_PARAMS");
    if (!given || !*given) return;
    buffer_add_bytes(&params_json, given, strlen(given) + 1);
    Json json = {params_json.bytes, params_json.bytes + strlen(given)};
    json_expect(&json, '{');
    while (json_next(&json, '}')) {
        Param *param = calloc(1, sizeof *param);
        if (!param) json_fail("out of memory");
        read_param(&json, param);
        param->next = params;
        params = param;
    }
}

static const Param *find_param(const char *name) {
    const Param *param = params;
    while (param && strcmp(param->name, name) != 0) param = param->next;
    return param;
}

static void require(bool fits, const char *name, const char *type) {
    if (fits) return;
    fprintf(stderr, "error: the parameter %s must be %s\n", name, type);
    exit(EXIT_FAILURE);
}

double param(const char *name, double otherwise) {
    const Param *found = find_param(name);
    require(!found || found->is_number, name, "a number, true or false");
    return found ? found->number : otherwise;
}

const char *text_param(const char *name, const char *otherwise) {
    const Param *found = find_param(name);
    require(!found || found->text, name, "text");
    return found ? found->text : otherwise;
}

// Standard input and output

// Gives a file of its own for what was stdout, so that nothing the bot prints reaches the referee.
static FILE *take_stdout(void) {
    FILE *referee = fdopen(dup(STDOUT_FILENO), "wb");
    if (!referee || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        perror("error: cannot use stdout");
        exit(EXIT_FAILURE);
    }
    setvbuf(referee, NULL, _IONBF, 0);
    setvbuf(stdout, NULL, _IONBF, 0); // or a crash would lose the last lines of the log
    return referee;
}

// Waits for input, and adds all that has come. Gives false at the end of the input.
static bool receive(Buffer *input) {
    enum { BLOCK = 64 * 1024 };
    buffer_reserve(input, BLOCK);
    long size;
    do size = read(STDIN_FILENO, input->bytes + input->length, BLOCK);
    while (size < 0 && errno == EINTR);
    if (size > 0) input->length += (size_t)size;
    return size > 0;
}

// Replies to each whole line of the input, and removes it. No line ends before `searched`.
static void reply_to_lines(Buffer *input, size_t searched, Buffer *output) {
    char *start = input->bytes, *last = start + input->length;
    char *end = memchr(start + searched, '\n', input->length - searched);
    if (!end) return;
    for (; end; end = memchr(start, '\n', (size_t)(last - start))) {
        *end = '\0';
        reply(&(Json){start, end}, output);
        start = end + 1;
    }
    input->length = (size_t)(last - start);
    memmove(input->bytes, start, input->length);
}

void talk_to_referee(Hello hello) {
    FILE *referee = take_stdout();
    read_params();
    Buffer input = {0}, output = {0};
    buffer_add(&output, "{\"hello\":{\"protocolVersion\":1");
    if (hello.stateless) buffer_add(&output, ",\"stateless\":true");
    if (hello.interleaved) buffer_add(&output, ",\"interleaved\":true");
    buffer_add(&output, "}}\n");

    while (true) {
        // Hundreds of messages may come at once, so their replies are sent together.
        fwrite(output.bytes, 1, output.length, referee);
        output.length = 0;
        size_t searched = input.length;
        if (!receive(&input)) break;
        reply_to_lines(&input, searched, &output);
    }
    free(input.bytes);
    free(output.bytes);
    fclose(referee);
}

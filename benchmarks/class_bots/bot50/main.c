// The connection to the referee: one JSON object a line, on stdin and stdout.
// Your own code goes in strategy.c.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bot.h"
#include "json.h"

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

static const char *const CALL_NAMES[] = {
    [CALL_UNSPECIFIED] = "CALL_UNSPECIFIED",
    [CALL_GREASE] = "CALL_GREASE",
    [CALL_NO_GREASE] = "CALL_NO_GREASE",
    [CALL_BEAT] = "CALL_BEAT",
    [CALL_NO_BEAT] = "CALL_NO_BEAT",
};

double param(const char *name, double otherwise) {
    static char text[64 * 1024];
    static const Json *params;
    if (!params) {
        const char *given = getenv("ZSIR_PARAMS");
        snprintf(text, sizeof text, "%s", given ? given : "{}");
        params = json_parse(text);
    }
    return json_get(params, name) ? json_number(params, name) : otherwise;
}

static Call read_call(const char *name) {
    for (int i = 0; i < LENGTH(CALL_NAMES); i++) {
        if (strcmp(name, CALL_NAMES[i]) == 0) return (Call)i;
    }
    return CALL_UNSPECIFIED;
}

// Gives the number of moves that it read.
static int read_moves(const Json *item, Move *moves, int capacity) {
    int count = 0;
    for (; item && count < capacity; item = item->next) {
        snprintf(moves[count++], sizeof(Move), "%s", item->string ? item->string : "");
    }
    return count;
}

static void read_scores(const Json *item, int scores[2]) {
    for (int side = 0; item && side < 2; item = item->next) scores[side++] = (int)item->number;
}

static Play read_play(const Json *json) {
    Play play = {
        .seat = (int)json_number(json, "seat"),
        .call = read_call(json_string(json, "call")),
    };
    snprintf(play.move, sizeof play.move, "%s", json_string(json, "move"));
    return play;
}

static Trick read_trick(const Json *json) {
    Trick trick = {
        .leader = (int)json_number(json, "leader"),
        .holder = (int)json_number(json, "holder"),
        .points = (int)json_number(json, "points"),
    };
    const Json *item = json_items(json, "plays");
    for (; item && trick.play_count < MAX_PLAYS; item = item->next) {
        trick.plays[trick.play_count++] = read_play(item);
    }
    return trick;
}

static Table read_table(const Json *json) {
    Table table = {
        .players = (int)json_number(json, "players"),
        .target = (int)json_number(json, "target"),
        .deal_number = (int)json_number(json, "dealNumber"),
        .move_number = (int)json_number(json, "moveNumber"),
        .trick = read_trick(json_get(json, "trick")),
        .stock_size = (int)json_number(json, "stockSize"),
    };
    const Json *item = json_items(json, "tricks");
    for (; item && table.trick_count < MAX_TRICKS; item = item->next) {
        table.tricks[table.trick_count++] = read_trick(item);
    }
    read_scores(json_items(json, "cardPoints"), table.card_points);
    read_scores(json_items(json, "gamePoints"), table.game_points);
    return table;
}

static Turn read_turn(const Json *json) {
    Turn turn = {
        .seat = (int)json_number(json, "seat"),
        .table = read_table(json_get(json, "table")),
        .move_time_ms = (uint32_t)json_number(json, "moveTimeMs"),
        .reserve_ms = (uint32_t)json_number(json, "reserveMs"),
        .random_seed = (uint32_t)json_number(json, "randomSeed"),
    };
    turn.hand_count = read_moves(json_items(json, "hand"), turn.hand, MAX_HAND);
    turn.legal_count = read_moves(json_items(json, "legal"), turn.legal, MAX_LEGAL);
    return turn;
}

static void write_choice(const Choice *choice) {
    printf("{\"move\":");
    json_write_string(stdout, choice->move ? choice->move : "");
    printf(",\"call\":\"%s\",\"note\":", CALL_NAMES[choice->call]);
    json_write_string(stdout, choice->note);
    printf("}");
}

static void answer(const Json *question) {
    printf("{\"answer\":{\"number\":%.0f,\"choices\":[", json_number(question, "number"));
    for (const Json *item = json_items(question, "turns"); item; item = item->next) {
        Turn turn = read_turn(item);
        Choice choice = choose(&turn);
        write_choice(&choice);
        if (item->next) printf(",");
    }
    puts("]}}");
}

int main(void) {
    // If choose remembers nothing between turns, true here plays many times faster.
    puts("{\"hello\":{\"protocolVersion\":1,\"stateless\":false}}");
    fflush(stdout);

    for (Json *message; (message = json_read(stdin)); json_free(message)) {
        const Json *question = json_get(message, "question");
        const Json *match_end = json_get(message, "matchEnd");
        const char *reason = json_string(match_end, "reason");
        if (*reason) fprintf(stderr, "%s\n", reason);

        // Anything else, a dealEnd or a kind newer than this bot, needs no reply.
        if (question) answer(question);
        else if (match_end || json_get(message, "welcome")) puts("{\"ready\":{}}");
        fflush(stdout);
    }
    return 0;
}

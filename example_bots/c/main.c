// Keeps a Memory for each match, and calls your strategy with it. The strategy is in strategy.c.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bot.h"
#include "json.h"

// If all that choose remembers is in its Memory, true here plays many times faster.
static const bool interleaved = false;
// If it remembers nothing at all, true here is faster still.
static const bool stateless = false;

typedef struct Match {
    struct Match *next; // in its bucket
    Memory memory;
    char id[];
} Match;

enum { BUCKETS = 4096 };
static Match *matches[BUCKETS]; // those under way, in a hash table by their ids

// Gives the link to the match with this id, which is NULL if there is no such match.
static Match **find_match(const char *id) {
    unsigned hash = 0;
    for (const char *c = id; *c; c++) hash = hash * 31 + (unsigned char)*c;
    Match **link = &matches[hash % BUCKETS];
    while (*link && strcmp((*link)->id, id) != 0) link = &(*link)->next;
    return link;
}

static Match *new_match(const char *id) {
    Match *match = calloc(1, sizeof(Match) + strlen(id) + 1);
    if (!match) {
        perror("error: cannot start a match");
        exit(EXIT_FAILURE);
    }
    strcpy(match->id, id);
    return match;
}

static void drop_match(const char *id) {
    Match **link = find_match(id), *match = *link;
    if (!match) return;
    *link = match->next;
    free(match); // first free anything that its Memory points to
}

void on_turn(Turn *turn, Answer *answer) {
    Match **link = find_match(turn->table.match_id);
    if (!*link) *link = new_match(turn->table.match_id);
    turn->memory = &(*link)->memory;
    Choice choice = choose(turn);
    add_choice(answer, &choice);
    if (stateless) drop_match(turn->table.match_id); // it is not told when a match ends
}

// Note here what you want to remember of a deal that has been played out.
void on_deal_end(const DealEnd *end) {
    Match *match = *find_match(end->table.match_id);
    if (match) match->memory.card_points += end->table.card_points[end->seat % 2];
}

void on_match_end(const MatchEnd *end) {
    drop_match(end->table.match_id);
    if (*end->reason) fprintf(stderr, "%s\n", end->reason);
}

int main(void) {
    talk_to_referee((Hello){.stateless = stateless, .interleaved = interleaved});
    return 0;
}

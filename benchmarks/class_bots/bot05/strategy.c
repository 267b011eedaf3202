// A Zsírozás bot to start from. Try it: zsir match . random

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "bot.h"

// How much it hurts to give this card away.
static int cost(const char *card) {
    if (card[0] == '7') return 20;
    return card[0] == 'A' || card[0] == 'T' ? 10 : 0;
}

// A seven, or a card of the rank that was led, captures the trick.
static bool captures(const char *card, const Trick *trick) {
    return trick->play_count > 0 && (card[0] == '7' || card[0] == trick->plays[0].move[0]);
}

// Called for each of your turns. Return one of turn->legal, with a call or a note if you like.
Choice choose(const Turn *turn) {
    const Trick *trick = &turn->table.trick;
    bool holding = trick->holder % 2 == turn->seat % 2; // also true when you are to lead

    bool may_pass = false;
    const char *cheapest = NULL;
    const char *capture = NULL; // the cheapest card that captures
    for (int i = 0; i < turn->legal_count; i++) {
        const char *move = turn->legal[i];
        if (strcmp(move, "pass") == 0) {
            may_pass = true;
            continue;
        }
        if (!cheapest || cost(move) < cost(cheapest)) cheapest = move;
        if (captures(move, trick) && (!capture || cost(move) < cost(capture))) capture = move;
    }

    // Aces and tens score. Capture a trick that has some, or any trick if it costs nothing.
    if (!holding && capture && (trick->points > 0 || cost(capture) == 0)) {
        Choice choice = {.move = capture};
        snprintf(choice.note, sizeof choice.note, "for %d points", trick->points);
        return choice;
    }

    // You led, and an opponent holds the trick: you may let it go.
    if (may_pass) return (Choice){.move = "pass"};

    // Lead a rank that we hold twice, the most valuable one first.
    const char *pair = NULL;
    for (int i = 0; trick->play_count == 0 && i < turn->hand_count; i++) {
        for (int j = 0; j < i; j++) {
            const char *card = turn->hand[i];
            if (card[0] != turn->hand[j][0] || card[0] == '7') continue;
            if (!pair || cost(card) > cost(pair)) pair = card;
        }
    }
    return (Choice){.move = pair ? pair : cheapest};
}

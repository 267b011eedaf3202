// A Zsírozás bot to start from. Try it: zsir match . random

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "bot.h"

static bool is_fat(const char *card) {
    return card[0] == 'A' || card[0] == 'T';
}

// How much it hurts to give this card away.
static int cost(const char *card) {
    if (card[0] == '7') return 20;
    return is_fat(card) ? 10 : 0;
}

// A seven, or a card of the rank that was led, captures the trick.
static bool captures(const char *card, const Trick *trick) {
    return trick->play_count > 0 && (card[0] == '7' || card[0] == trick->plays[0].move[0]);
}

static Choice pick(const Turn *turn) {
    const Trick *trick = &turn->table.trick;
    bool holding = trick->holder % 2 == turn->seat % 2; // also true when you are to lead
    Call advice = CALL_UNSPECIFIED;                     // what your partner last called
    if (trick->play_count >= 2) advice = trick->plays[trick->play_count - 2].call;

    bool may_pass = false;
    const char *cheapest = NULL;
    const char *fat = NULL;
    const char *capture = NULL; // the cheapest card that captures
    for (int i = 0; i < turn->legal_count; i++) {
        const char *move = turn->legal[i];
        if (strcmp(move, "pass") == 0) {
            may_pass = true;
            continue;
        }
        if (!cheapest || cost(move) < cost(cheapest)) cheapest = move;
        if (!fat && is_fat(move)) fat = move;
        if (captures(move, trick) && (!capture || cost(move) < cost(capture))) capture = move;
    }

    // Aces and tens score. Capture a trick that has some, or any trick if it costs nothing.
    bool wanted = trick->points > 0 || advice == CALL_BEAT;
    if (!holding && capture && (wanted || (cost(capture) == 0 && advice != CALL_NO_BEAT))) {
        Choice choice = {.move = capture};
        snprintf(choice.note, sizeof choice.note, "for %d points", trick->points);
        return choice;
    }

    // You led, and an opponent holds the trick: you may let it go.
    if (may_pass) return (Choice){.move = "pass"};

    if (fat && holding && advice == CALL_GREASE) return (Choice){.move = fat};

    // Ideas: lead a rank that you hold twice, or count the cards in turn->table.tricks.
    return (Choice){.move = cheapest};
}

// What to tell a partner who has yet to play in this circuit.
static Call advise(const Turn *turn, const char *move) {
    const Trick *trick = &turn->table.trick;
    if (turn->table.players == 2 || strcmp(move, "pass") == 0 || trick->play_count % 4 >= 2) {
        return CALL_UNSPECIFIED;
    }
    if (trick->play_count > 0 && !captures(move, trick)) {
        return trick->points > 0 || is_fat(move) ? CALL_BEAT : CALL_NO_BEAT;
    }
    char led = trick->play_count > 0 ? trick->plays[0].move[0] : move[0];
    for (int i = 0; i < turn->hand_count; i++) {
        const char *card = turn->hand[i];
        if (strcmp(card, move) != 0 && (card[0] == '7' || card[0] == led)) return CALL_GREASE;
    }
    return CALL_NO_GREASE;
}

// Called for each of your turns. Return one of turn->legal, with a call or a note if you like.
Choice choose(const Turn *turn) {
    Choice choice = pick(turn);
    choice.call = advise(turn, choice.move);
    if (turn->table.deal_number > 0 && turn->table.trick_count == 0) {
        snprintf(choice.note, sizeof choice.note, "%d card points in earlier deals",
                 turn->memory->card_points);
    }
    return choice;
}

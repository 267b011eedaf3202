// Priority-based player.

#include <stddef.h>
#include <string.h>

#include "bot.h"

static const char *find(const Turn *t, const char *wanted) {
    for (; *wanted; wanted++)
        for (int i = 0; i < t->hand_count; i++)
            if (t->hand[i][0] == *wanted) return t->hand[i];
    return NULL;
}

Choice choose(const Turn *t) {
    const Trick *now = &t->table.trick;
    int held[128] = {0}, out[128] = {0}, n = 0;
    char list[16] = "";
    for (int i = 0; i < t->hand_count; i++) held[(int)t->hand[i][0]]++;
    for (int i = 0; i < t->table.trick_count; i++)
        for (int j = 0; j < t->table.tricks[i].play_count; j++)
            out[(int)t->table.tricks[i].plays[j].move[0]]++;

    if (now->play_count == 0) {
        for (const char *r = "TA"; *r; r++)
            if (2 * held[(int)*r] + out[(int)*r] + held['7'] > 4) list[n++] = *r;
        for (const char *r = "OK8U9"; *r; r++)
            if (held[(int)*r] + out[(int)*r] > 2) list[n++] = *r;
    } else {
        char led = now->plays[0].move[0];
        if (led != '7' || now->points) list[n++] = led;
        if (now->points || (held['7'] >= 2 && t->table.stock_size <= 13)) list[n++] = '7';
    }
    const char *card = find(t, list);
    if (card) return (Choice){.move = card};
    if (!strcmp(t->legal[t->legal_count - 1], "pass")) return (Choice){.move = "pass"};
    return (Choice){.move = find(t, "9U8KOTA7")};
}

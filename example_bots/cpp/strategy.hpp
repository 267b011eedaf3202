// What your strategy remembers, and the functions that main.cpp calls.
#pragma once

#include "bot.hpp"

// What you keep during one match. Each match starts with a new one, which is destroyed at its end.
struct Memory {
    int card_points = 0; // your side's in the earlier deals: a turn does not hold them
};

// In strategy.cpp:
Choice act(const Turn &turn, Memory &memory);
void deal_ended(const DealEnd &end, Memory &memory);
int cost(Move card);

// In search.cpp:
Choice search(const Turn &turn);

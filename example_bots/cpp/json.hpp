// Just enough JSON. It is read in one pass, straight into the variables that want it.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "bot.hpp"

// A place in a JSON text, which each function moves on. Bad input throws std::runtime_error.
class JsonReader {
public:
    // A '\0' must follow the text, as it does that of a std::string.
    explicit JsonReader(std::string_view text) : at(text.data()), end(at + text.size()) {
        skip_spaces();
    }

    char peek() const { return *at; }

    // Takes this character if it comes next.
    bool accept(char sign) {
        if (*at != sign) return false;
        at++;
        skip_spaces();
        return true;
    }

    void expect(char sign) {
        if (!accept(sign)) fail_for_want_of(sign);
    }

    // Takes this string, which has no escapes, if it comes next.
    template <std::size_t size>
    bool accept_string(const char (&text)[size]) {
        if (static_cast<std::size_t>(end - at) <= size) return false;
        if (at[size] != '"' || std::memcmp(at + 1, text, size - 1) != 0 || *at != '"') return false;
        at += size + 1;
        skip_spaces();
        return true;
    }

    std::uint32_t whole_number() {
        if (!at_digit()) fail("expected a whole number");
        std::uint32_t number = 0;
        while (at_digit()) number = number * 10 + (*at++ - '0');
        skip_spaces();
        return number;
    }

    // Gives what is between a string's quotes, with its escapes as they are.
    std::string_view raw_string() {
        if (*at != '"') fail("expected a string");
        const char *start = ++at;
        for (; *at != '"'; at++) {
            if (*at == '\\') at++;
            if (at == end) fail("a string is unfinished");
        }
        std::string_view raw(start, at - start);
        accept('"');
        return raw;
    }

    std::string string();    // in UTF-8
    std::string_view word(); // a number, true, false or null
    void skip_value();

private:
    bool at_digit() const { return *at >= '0' && *at <= '9'; }

    void skip_spaces() {
        while (*at <= ' ' && (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n')) at++;
    }

    [[noreturn]] static void fail(const char *problem);
    [[noreturn]] static void fail_for_want_of(char sign);

    const char *at;
    const char *end;
};

// A key of an object, with the variable that its value is read into, or a function that reads it.
template <std::size_t size, class Target>
struct Field {
    const char (&key)[size];
    Target &target;
};

template <std::size_t size, class Target>
Field<size, std::remove_reference_t<Target>> field(const char (&key)[size], Target &&target) {
    return {key, target};
}

template <std::size_t size, class Target>
[[gnu::always_inline]] inline bool read_if_next(JsonReader &json, Field<size, Target> wanted) {
    if (!json.accept_string(wanted.key)) return false;
    json.expect(':');
    if constexpr (std::is_invocable_v<Target>) wanted.target();
    else read(json, wanted.target);
    json.accept(',');
    return true;
}

// Reads these fields in any order, and skips all others. It is quickest if they come in this order.
template <class... Fields>
[[gnu::always_inline]] inline void read_object(JsonReader &json, Fields... fields) {
    json.expect('{');
    while (!json.accept('}')) {
        bool known = false;
        ((known |= read_if_next(json, fields)), ...);
        if (known) continue;
        json.raw_string();
        json.expect(':');
        json.skip_value();
        json.accept(',');
    }
}

// Calls the function at each item of an array, to read it.
template <class Function>
void read_array(JsonReader &json, Function read_item) {
    json.expect('[');
    while (!json.accept(']')) {
        read_item();
        json.accept(',');
    }
}

inline void read(JsonReader &json, std::uint32_t &number) { number = json.whole_number(); }
inline void read(JsonReader &json, int &number) { number = static_cast<int>(json.whole_number()); }
inline void read(JsonReader &json, bool &truth) { truth = json.word() == "true"; }
inline void read(JsonReader &json, std::string &text) { text = json.string(); }

inline void read(JsonReader &json, Move &move) {
    std::string_view text = json.raw_string();
    move = text.size() == 2 ? Move{text[0], text[1]} : PASS;
}

template <class Item, int capacity>
void read(JsonReader &json, List<Item, capacity> &list) {
    read_array(json, [&] { read(json, list.push_back({})); });
}

template <class Item, std::size_t size>
void read(JsonReader &json, std::array<Item, size> &items) {
    std::size_t index = 0;
    read_array(json, [&] { read(json, items.at(index++)); });
}

// Appends text as a JSON string. A byte that is not UTF-8 becomes the replacement character.
void write_string(std::string &out, std::string_view text);

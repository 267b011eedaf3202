// Just enough JSON, read in one pass. Bad input ends the program, with a message on stderr.
#ifndef JSON_H
#define JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// A place in a JSON text, which each function moves on. Reading a string changes the text.
typedef struct {
    char *at;
    char *end; // where its '\0' is
} Json;

_Noreturn void json_fail(const char *problem);
char *json_string(Json *json); // in UTF-8; it lasts as long as the text does
void json_skip_value(Json *json);
void json_skip_member(Json *json); // a key and its value

// These are short, and called very often, so they are here for the compiler to inline.

// Skips white space, and then takes this character if it comes next.
static inline bool json_accept(Json *json, char sign) {
    while (*json->at != sign) {
        char c = *json->at;
        if (c > ' ' || (c != ' ' && c != '\t' && c != '\r' && c != '\n')) return false;
        json->at++;
    }
    json->at++;
    return true;
}

static inline void json_expect(Json *json, char sign) {
    if (!json_accept(json, sign)) json_fail("a bracket, a quote or a colon is missing");
}

static inline void json_skip_spaces(Json *json) {
    if (*json->at <= ' ') json->at += strspn(json->at, " \t\r\n");
}

// Moves to the next item of an object or array. At its closing bracket, takes it and gives false.
static inline bool json_next(Json *json, char closing) {
    if (json_accept(json, closing)) return false;
    json_accept(json, ',');
    json_skip_spaces(json);
    return true;
}

// Takes this string, which has no escapes, if it comes next.
static inline bool json_accept_string(Json *json, const char *text) {
    size_t length = strlen(text);
    char *at = json->at;
    if ((size_t)(json->end - at) < length + 2) return false;
    if (at[length + 1] != '"' || memcmp(at + 1, text, length) != 0 || *at != '"') return false;
    json->at += length + 2;
    return true;
}

static inline void json_colon(Json *json) {
    json_expect(json, ':');
    json_skip_spaces(json);
}

// Takes this key if it comes next. Its value must then be read.
static inline bool json_key(Json *json, const char *key) {
    if (!json_accept_string(json, key)) return false;
    json_colon(json);
    return true;
}

static inline uint32_t json_whole_number(Json *json) {
    uint32_t number = 0;
    char *at = json->at;
    for (; *at >= '0' && *at <= '9'; at++) number = number * 10 + (uint32_t)(*at - '0');
    if (at == json->at) json_fail("expected a whole number");
    json->at = at;
    return number;
}

// Bytes that grow as they are written.
typedef struct {
    char *bytes;
    size_t length;
    size_t capacity;
} Buffer;

void buffer_reserve(Buffer *buffer, size_t more);
void buffer_add_bytes(Buffer *buffer, const char *bytes, size_t length);
void buffer_add(Buffer *buffer, const char *text);

// Adds text as a JSON string. A byte that is not UTF-8 becomes the replacement character.
void json_write_string(Buffer *buffer, const char *text);

#endif

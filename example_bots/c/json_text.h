// Just enough JSON, read in one pass. Bad input ends the program, with a message on stderr.
#ifndef JSON_TEXT_H
#define JSON_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A place in a JSON text, which each function moves on. Reading a string changes the text.
typedef struct {
    char *at;
    char *end; // where its '\0' is
} Json;

static _Noreturn void json_fail(const char *problem);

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

enum { REPLACEMENT_CHARACTER = 0xFFFD };

static _Noreturn void json_fail(const char *problem) {
    fprintf(stderr, "error: cannot read JSON: %s\n", problem);
    exit(EXIT_FAILURE);
}

// Gives the number in the \u escape that the text begins with, or -1 if there is none.
static long escaped_number(const char *text) {
    if (strncmp(text, "\\u", 2) != 0 || strspn(text + 2, "0123456789abcdefABCDEF") < 4) return -1;
    char digits[5] = "";
    memcpy(digits, text + 2, 4);
    return strtol(digits, NULL, 16);
}

// Reads an escape, and gives the character that it stands for.
static long read_escape(Json *json) {
    static const char names[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *name = memchr(names, json->at[1], sizeof names - 1);
    if (name) {
        json->at += 2;
        return meanings[name - names];
    }
    long code = escaped_number(json->at);
    if (code < 0) json_fail("bad escape");
    json->at += 6;
    if (code < 0xD800 || code > 0xDFFF) return code;
    long low = escaped_number(json->at); // the second half of a surrogate pair
    if (code > 0xDBFF || low < 0xDC00 || low > 0xDFFF) return REPLACEMENT_CHARACTER;
    json->at += 6;
    return 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
}

static char *write_utf8(char *out, long code) {
    static const int first_bytes[] = {0x00, 0xC0, 0xE0, 0xF0};
    int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *out++ = (char)(first_bytes[more] | code >> 6 * more);
    while (more--) *out++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return out;
}

// The string stays where it was in the text, since an escape only ever shrinks.
// Gives a string in UTF-8, which lasts as long as the text does.
static char *json_string(Json *json) {
    json_expect(json, '"');
    char *text = json->at, *out = text;
    while (*json->at != '"') {
        if (*json->at == '\0') json_fail("a string is unfinished");
        if (*json->at == '\\') out = write_utf8(out, read_escape(json));
        else *out++ = *json->at++;
    }
    json->at++;
    *out = '\0';
    return text;
}

// Skips a number, true, false or null.
static void skip_word(Json *json) {
    size_t length = strcspn(json->at, "\",:[]{} \t\r\n");
    if (length == 0) json_fail("expected a value");
    json->at += length;
}

static void json_skip_member(Json *json);

static void json_skip_value(Json *json) {
    int depth = 0;
    do {
        if (json_accept(json, '{') || json_accept(json, '[')) depth++;
        else if (depth > 0 && (json_accept(json, '}') || json_accept(json, ']'))) depth--;
        else if (depth > 0 && (json_accept(json, ',') || json_accept(json, ':'))) continue;
        else if (*json->at == '"') json_string(json);
        else skip_word(json);
    } while (depth > 0);
}

// Skips a key and its value.
static void json_skip_member(Json *json) {
    json_string(json);
    json_colon(json);
    json_skip_value(json);
}

static void buffer_reserve(Buffer *buffer, size_t more) {
    if (buffer->capacity - buffer->length > more) return;
    buffer->capacity = 2 * (buffer->length + more) + 64;
    buffer->bytes = realloc(buffer->bytes, buffer->capacity);
    if (!buffer->bytes) {
        perror("error: cannot hold a message");
        exit(EXIT_FAILURE);
    }
}

static void buffer_add_bytes(Buffer *buffer, const char *bytes, size_t length) {
    if (length == 0) return;
    buffer_reserve(buffer, length);
    memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
}

static void buffer_add(Buffer *buffer, const char *text) {
    buffer_add_bytes(buffer, text, strlen(text));
}

// Gives the length of the UTF-8 character that the text begins with, or 0 if it is none.
static size_t utf8_length(const unsigned char *text) {
    static const long lowest_codes[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*text < 0x80) return 1;
    if (*text < 0xC0 || *text > 0xF4) return 0;
    size_t length = *text >= 0xF0 ? 4 : *text >= 0xE0 ? 3 : 2;
    long code = *text & 0x7F >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80) return 0;
        code = code << 6 | (text[i] & 0x3F);
    }
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < lowest_codes[length] || code > 0x10FFFF || is_surrogate ? 0 : length;
}

// Adds text as a JSON string. A byte that is not UTF-8 becomes the replacement character.
static void json_write_string(Buffer *buffer, const char *text) {
    buffer_reserve(buffer, 6 * strlen(text) + 2); // an escape has six bytes
    char *out = buffer->bytes + buffer->length;
    *out++ = '"';
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        size_t length = utf8_length(c);
        if (length == 0 || *c < ' ' || *c == '"' || *c == '\\') {
            out += snprintf(out, 7, "\\u%04x", (unsigned)(length ? *c : REPLACEMENT_CHARACTER));
            c++;
        } else {
            while (length--) *out++ = (char)*c++;
        }
    }
    *out++ = '"';
    buffer->length = (size_t)(out - buffer->bytes);
}

#endif

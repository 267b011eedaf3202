#include "json.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 1000 }; // keeps the recursion within the stack

static void require(bool condition, const char *problem) {
    if (condition) return;
    fprintf(stderr, "Cannot read JSON: %s.\n", problem);
    exit(EXIT_FAILURE);
}

static void *resize(void *memory, size_t size) {
    memory = realloc(memory, size);
    require(memory, "out of memory");
    return memory;
}

// A string that grows.
typedef struct {
    char *bytes;
    size_t length, capacity;
} Text;

static void append(Text *text, int byte) {
    if (text->length == text->capacity) {
        text->capacity = 2 * text->capacity + 16;
        text->bytes = resize(text->bytes, text->capacity);
    }
    text->bytes[text->length++] = (char)byte;
}

static void append_utf8(Text *text, long code) {
    static const int lead[] = {0x00, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    append(text, lead[more] | (int)(code >> 6 * more));
    while (more--) append(text, 0x80 | (int)(code >> 6 * more & 0x3F));
}

// Skips white space, and tells what comes next.
static int peek(FILE *in) {
    int c = getc(in);
    while (isspace(c)) c = getc(in);
    return ungetc(c, in);
}

// Takes this character if it comes next.
static bool accept(FILE *in, int c) {
    return peek(in) == c && getc(in) == c;
}

static long read_hex(FILE *in) {
    char digits[5] = "";
    require(fread(digits, 1, 4, in) == 4 && strspn(digits, "0123456789abcdefABCDEF") == 4,
            "bad \\u escape");
    return strtol(digits, NULL, 16);
}

// Reads what follows a backslash, and gives the character that it stands for.
static long read_escape(FILE *in) {
    static const char names[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    int c = getc(in);
    if (c != 'u') {
        const char *name = memchr(names, c, sizeof names - 1);
        require(name, "unknown escape");
        return meanings[name - names];
    }
    long code = read_hex(in);
    if (code < 0xD800 || code > 0xDBFF) return code;
    require(getc(in) == '\\' && getc(in) == 'u', "half a surrogate pair");
    return 0x10000 + ((code & 0x3FF) << 10 | (read_hex(in) & 0x3FF));
}

static char *read_string(FILE *in) {
    require(accept(in, '"'), "expected a string");
    Text text = {0};
    for (int c; (c = getc(in)) != '"';) {
        require(c >= ' ', "unfinished string");
        if (c == '\\') append_utf8(&text, read_escape(in));
        else append(&text, c);
    }
    append(&text, '\0');
    return text.bytes;
}

// Reads a number, true, false or null.
static double read_word(FILE *in) {
    Text word = {0};
    int c;
    while (isalnum(c = getc(in)) || c == '+' || c == '-' || c == '.') append(&word, c);
    ungetc(c, in);
    append(&word, '\0');

    double number = strcmp(word.bytes, "true") == 0;
    if (!number && strcmp(word.bytes, "false") != 0 && strcmp(word.bytes, "null") != 0) {
        char *end;
        number = strtod(word.bytes, &end);
        require(end != word.bytes && *end == '\0', "expected a value");
    }
    free(word.bytes);
    return number;
}

static Json *read_value(FILE *in, int depth);

// Reads the items of an object or array, up to its closing bracket, and gives the first.
static Json *read_items(FILE *in, int close, int depth) {
    require(depth < MAX_DEPTH, "nested too deeply");
    if (accept(in, close)) return NULL;
    Json *first, **link = &first;
    do {
        char *key = close == '}' ? read_string(in) : NULL;
        require(!key || accept(in, ':'), "expected a colon");
        *link = read_value(in, depth + 1);
        (*link)->key = key;
        link = &(*link)->next;
    } while (accept(in, ','));
    require(accept(in, close), "expected a comma or a closing bracket");
    return first;
}

static Json *read_value(FILE *in, int depth) {
    Json *json = resize(NULL, sizeof *json);
    *json = (Json){0};
    if (accept(in, '{')) json->first = read_items(in, '}', depth);
    else if (accept(in, '[')) json->first = read_items(in, ']', depth);
    else if (peek(in) == '"') json->string = read_string(in);
    else json->number = read_word(in);
    return json;
}

Json *json_read(FILE *in) {
    return peek(in) == EOF ? NULL : read_value(in, 0);
}

void json_free(Json *json) {
    while (json) {
        Json *next = json->next;
        json_free(json->first);
        free(json->key);
        free(json->string);
        free(json);
        json = next;
    }
}

const Json *json_get(const Json *object, const char *key) {
    for (const Json *item = object ? object->first : NULL; item; item = item->next) {
        if (item->key && strcmp(item->key, key) == 0) return item;
    }
    return NULL;
}

const Json *json_items(const Json *object, const char *key) {
    const Json *json = json_get(object, key);
    return json ? json->first : NULL;
}

double json_number(const Json *object, const char *key) {
    const Json *json = json_get(object, key);
    return json ? json->number : 0;
}

const char *json_string(const Json *object, const char *key) {
    const Json *json = json_get(object, key);
    return json && json->string ? json->string : "";
}

// The length of the UTF-8 character that starts here, or 0 if it is cut short.
static int utf8_length(const unsigned char *c) {
    int length = 1 + (*c >= 0xC0) + (*c >= 0xE0) + (*c >= 0xF0);
    for (int i = 1; i < length; i++) {
        if ((c[i] & 0xC0) != 0x80) return 0;
    }
    return length;
}

void json_write_string(FILE *out, const char *text) {
    putc('"', out);
    // Stop at half a character, which snprintf leaves when it truncates.
    for (const unsigned char *c = (const unsigned char *)text; *c && utf8_length(c); c++) {
        if (*c < ' ' || *c == '"' || *c == '\\') fprintf(out, "\\u%04x", (unsigned)*c);
        else putc(*c, out);
    }
    putc('"', out);
}

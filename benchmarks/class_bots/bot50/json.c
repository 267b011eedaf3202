#include "json.h"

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

// Gives NULL at the end of the input. The line lasts until the next one is read.
static char *read_line(FILE *in) {
    static char *line;
    static size_t capacity;
    size_t length = 0;
    do {
        if (capacity - length < 2) line = resize(line, capacity = 2 * capacity + 4096);
        if (!fgets(line + length, (int)(capacity - length), in)) return length ? line : NULL;
        length += strlen(line + length);
    } while (length == 0 || line[length - 1] != '\n');
    return line;
}

// From here on, *at is the next character of the line, and each function moves it on.

// Skips white space, and then takes this character if it comes next.
static bool accept(char **at, char c) {
    while (**at == ' ' || **at == '\t' || **at == '\r' || **at == '\n') ++*at;
    if (**at != c) return false;
    ++*at;
    return true;
}

static bool accept_word(char **at, const char *word) {
    if (**at != *word || strncmp(*at, word, strlen(word)) != 0) return false;
    *at += strlen(word);
    return true;
}

static long read_hex(char **at) {
    char digits[5] = "";
    require(strspn(*at, "0123456789abcdefABCDEF") >= 4, "bad \\u escape");
    memcpy(digits, *at, 4);
    *at += 4;
    return strtol(digits, NULL, 16);
}

// Reads what follows a backslash, and gives the character that it stands for.
static long read_escape(char **at) {
    static const char names[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    if (!accept_word(at, "u")) {
        const char *name = memchr(names, *(*at)++, sizeof names - 1);
        require(name, "unknown escape");
        return meanings[name - names];
    }
    long code = read_hex(at);
    if (code < 0xD800 || code > 0xDBFF) return code;
    require(accept_word(at, "\\u"), "half a surrogate pair");
    return 0x10000 + ((code & 0x3FF) << 10 | (read_hex(at) & 0x3FF));
}

static char *write_utf8(char *out, long code) {
    static const int lead[] = {0x00, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(lead[more] | code >> 6 * more);
    while (more--) *out++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return out;
}

// Reads what follows a quote. The text stays in the line, as an escape only ever shrinks.
static char *read_string(char **at) {
    char *text = *at, *out = text;
    for (unsigned char c; (c = (unsigned char)*(*at)++) != '"';) {
        require(c >= ' ', "unfinished string");
        if (c == '\\') out = write_utf8(out, read_escape(at));
        else *out++ = (char)c;
    }
    *out = '\0';
    return text;
}

// Reads a number, true, false or null.
static double read_word(char **at) {
    if (accept_word(at, "true")) return 1;
    if (accept_word(at, "false") || accept_word(at, "null")) return 0;
    char *start = *at;
    double number = (double)strtol(start, at, 10); // as nearly all are, and it is much quicker
    if (**at == '.' || **at == 'e' || **at == 'E' || *at - start > 9) number = strtod(start, at);
    require(*at != start, "expected a value");
    return number;
}

static Json *read_value(char **at, int depth);

// Reads the items of an object or array, up to its closing bracket, and gives the first.
static Json *read_items(char **at, char close, int depth) {
    require(depth < MAX_DEPTH, "nested too deeply");
    if (accept(at, close)) return NULL;
    Json *first, **link = &first;
    do {
        require(close != '}' || accept(at, '"'), "expected a key");
        char *key = close == '}' ? read_string(at) : NULL;
        require(!key || accept(at, ':'), "expected a colon");
        *link = read_value(at, depth + 1);
        (*link)->key = key;
        link = &(*link)->next;
    } while (accept(at, ','));
    require(accept(at, close), "expected a comma or a closing bracket");
    return first;
}

static Json *read_value(char **at, int depth) {
    Json *json = resize(NULL, sizeof *json);
    *json = (Json){0};
    if (accept(at, '{')) json->first = read_items(at, '}', depth);
    else if (accept(at, '[')) json->first = read_items(at, ']', depth);
    else if (accept(at, '"')) json->string = read_string(at);
    else json->number = read_word(at);
    return json;
}

Json *json_parse(char *text) {
    return read_value(&text, 0);
}

Json *json_read(FILE *in) {
    char *line = read_line(in);
    return line ? json_parse(line) : NULL;
}

void json_free(Json *json) {
    while (json) {
        Json *next = json->next;
        json_free(json->first);
        free(json);
        json = next;
    }
}

const Json *json_get(const Json *object, const char *key) {
    for (const Json *item = object ? object->first : NULL; item; item = item->next) {
        if (item->key && *item->key == *key && strcmp(item->key, key) == 0) return item;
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

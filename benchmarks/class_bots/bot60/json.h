// Just enough JSON. Bad input ends the program, with a message on stderr.
#ifndef JSON_H
#define JSON_H

#include <stdio.h>

// A value. The items of an array or object are a list: for (i = json->first; i; i = i->next).
typedef struct Json {
    char *key;          // its name, if it is in an object
    char *string;       // its text in UTF-8, if it is a string
    double number;      // its value, if it is a number; true is 1
    struct Json *first; // its first item, if it is an array or object
    struct Json *next;  // the item after it
} Json;

// Reads the value on the next line, or NULL at the end. Its strings last until the next call.
Json *json_read(FILE *in);
Json *json_parse(char *text); // its strings stay in the text, which is changed
void json_free(Json *json);

// Look up a key. If it or the object is missing, these give NULL, NULL, 0 and "".
const Json *json_get(const Json *object, const char *key);
const Json *json_items(const Json *object, const char *key);
double json_number(const Json *object, const char *key);
const char *json_string(const Json *object, const char *key);

// Writes UTF-8 text as a JSON string.
void json_write_string(FILE *out, const char *text);

#endif

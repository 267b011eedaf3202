// The parts of reading and writing JSON that are too long or too rare for json.hpp.

#include "json.hpp"

#include <cstdio>
#include <stdexcept>

constexpr unsigned REPLACEMENT_CHARACTER = 0xFFFD;

void JsonReader::fail(const char *problem) {
    throw std::runtime_error(std::string("cannot read JSON: ") + problem);
}

void JsonReader::fail_for_want_of(char sign) {
    fail((std::string("expected ") + sign).c_str());
}

std::string_view JsonReader::word() {
    std::string_view found(at, std::strcspn(at, "\",:[]{} \t\r\n"));
    if (found.empty()) fail("expected a value");
    at += found.size();
    skip_spaces();
    return found;
}

void JsonReader::skip_value() {
    int depth = 0;
    do {
        if (accept('{') || accept('[')) depth++;
        else if (depth > 0 && (accept('}') || accept(']'))) depth--;
        else if (depth > 0 && (accept(',') || accept(':'))) continue;
        else if (peek() == '"') raw_string();
        else word();
    } while (depth > 0);
}

static void write_utf8(std::string &out, unsigned code) {
    constexpr unsigned first_bytes[] = {0x00, 0xC0, 0xE0, 0xF0};
    int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    out += static_cast<char>(first_bytes[more] | code >> 6 * more);
    while (more-- > 0) out += static_cast<char>(0x80 | (code >> 6 * more & 0x3F));
}

// Gives the number in the \u escape that the text begins with, or 0 if there is none.
static unsigned escaped_number(std::string_view text) {
    unsigned number = 0;
    std::sscanf(std::string(text.substr(0, 6)).c_str(), "\\u%4x", &number);
    return number;
}

// Removes the escape that the text begins with, and gives the character that it stands for.
static unsigned take_escape(std::string_view &text) {
    constexpr std::string_view names = "\"\\/bfnrt", meanings = "\"\\/\b\f\n\r\t";
    if (std::size_t index = names.find(text[1]); index != names.npos) {
        text.remove_prefix(2);
        return meanings[index];
    }
    if (text[1] != 'u' || text.size() < 6) throw std::runtime_error("cannot read JSON: bad escape");
    unsigned code = escaped_number(text);
    text.remove_prefix(6);
    if (code < 0xD800 || code > 0xDFFF) return code;
    unsigned low = escaped_number(text); // the second half of a surrogate pair
    if (code > 0xDBFF || low < 0xDC00 || low > 0xDFFF) return REPLACEMENT_CHARACTER;
    text.remove_prefix(6);
    return 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
}

std::string JsonReader::string() {
    std::string_view rest = raw_string();
    std::string text;
    for (std::size_t plain; (plain = rest.find('\\')) != rest.npos;) {
        text += rest.substr(0, plain);
        rest.remove_prefix(plain);
        write_utf8(text, take_escape(rest));
    }
    text += rest;
    return text;
}

// Gives the length of the UTF-8 character of several bytes that the text begins with, or else 0.
static std::size_t utf8_length(std::string_view text) {
    constexpr unsigned lowest_codes[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char first = text[0];
    std::size_t length = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : 2;
    if (first < 0xC0 || first > 0xF4 || length > text.size()) return 0;
    unsigned code = first & 0x7F >> length;
    for (unsigned char byte : text.substr(1, length - 1)) {
        if ((byte & 0xC0) != 0x80) return 0;
        code = code << 6 | (byte & 0x3F);
    }
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < lowest_codes[length] || code > 0x10FFFF || is_surrogate ? 0 : length;
}

void write_string(std::string &out, std::string_view text) {
    out += '"';
    while (!text.empty()) {
        unsigned char first = text[0];
        std::size_t length = first < 0x80 ? 1 : utf8_length(text);
        if (length == 0 || first < ' ' || first == '"' || first == '\\') {
            char escape[sizeof "\\u0000"];
            std::snprintf(escape, sizeof escape, "\\u%04x", length ? first : REPLACEMENT_CHARACTER);
            out += escape;
            text.remove_prefix(1);
        } else {
            for (char byte : text.substr(0, length)) out += byte;
            text.remove_prefix(length);
        }
    }
    out += '"';
}

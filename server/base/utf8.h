/* Text as UTF-8. */
#pragma once

#include "base/bytes.h"

bool utf8_is_ascii(struct slice text);

/* Strict: overlong forms and surrogates are invalid. */
bool utf8_is_valid(struct slice text);

/* Puts '?' in place of each byte that makes it invalid. For sentences, never for data. */
void utf8_mend(char *text, size_t size);

/* As many whole characters as fit in `most` bytes. */
struct slice utf8_prefix(struct slice text, size_t most);

/* The text after its byte order mark, if it has one. */
struct slice utf8_without_mark(struct slice text);

/* The text without the ASCII white space at its ends. */
struct slice text_trim(struct slice text);

/* Where the character that starts at `at` ends. Safe on any bytes. */
static inline size_t utf8_next(struct slice text, size_t at) {
    do
        at++;
    while (at < text.size && (text.data[at] & 0xc0) == 0x80);
    return at;
}

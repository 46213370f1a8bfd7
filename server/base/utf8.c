#include "base/utf8.h"

#include <ctype.h>
#include <stdint.h>
#include <unistr.h>

constexpr uint64_t HIGH_BITS = 0x8080808080808080;

static inline bool words_are_ascii(const char *bytes, size_t size) {
    uint64_t all = 0;
    for (uint64_t word, at = 0; at < size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        all |= word;
    }
    return !(all & HIGH_BITS);
}

static size_t ascii_prefix(struct slice text) {
    enum { WORD = sizeof(uint64_t), STRIDE = 8 * WORD };
    size_t at = 0;
    while (text.size - at >= STRIDE && words_are_ascii(text.data + at, STRIDE))
        at += STRIDE;
    while (text.size - at >= WORD && words_are_ascii(text.data + at, WORD))
        at += WORD;
    while (at < text.size && !(text.data[at] & 0x80))
        at++;
    return at;
}

bool utf8_is_ascii(struct slice text) {
    return ascii_prefix(text) == text.size;
}

bool utf8_is_valid(struct slice text) {
    size_t ascii = ascii_prefix(text);
    return ascii == text.size || !u8_check((const uint8_t *)text.data + ascii, text.size - ascii);
}

void utf8_mend(char *text, size_t size) {
    uint8_t *at = (uint8_t *)text, *end = at + size;
    while ((at = (uint8_t *)u8_check(at, (size_t)(end - at))))
        *at = '?';
}

struct slice utf8_prefix(struct slice text, size_t most) {
    size_t size = 0;
    while (size < text.size && utf8_next(text, size) <= most)
        size = utf8_next(text, size);
    return (struct slice){text.data, size};
}

struct slice utf8_without_mark(struct slice text) {
    struct slice mark = SLICE("\xef\xbb\xbf");
    if (!slice_starts_with(text, mark))
        return text;
    return (struct slice){text.data + mark.size, text.size - mark.size};
}

struct slice text_trim(struct slice text) {
    while (text.size && isspace((unsigned char)text.data[0]))
        text = (struct slice){text.data + 1, text.size - 1};
    while (text.size && isspace((unsigned char)text.data[text.size - 1]))
        text.size--;
    return text;
}

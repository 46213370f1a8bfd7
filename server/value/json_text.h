/* The bytes that cannot stand as they are within a JSON string. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t byte_vector __attribute__((vector_size(16)));
typedef uint64_t word_vector __attribute__((vector_size(16)));

/* The first control character, quote or backslash; or the end. Byte by byte is the faster way for
 * names, whose lengths repeat, so that the processor can guess them and run ahead. */
static inline const char *json_find_special_in_name(const char *at, const char *end) {
    static const bool special[UINT8_MAX + 1] = {
        [0 ... ' ' - 1] = true, ['"'] = true, ['\\'] = true};
    while (at < end && !special[(uint8_t)*at])
        at++;
    return at;
}

/* The same for any text. */
[[gnu::always_inline]] static inline const char *json_find_special(const char *at,
                                                                   const char *end) {
    for (byte_vector bytes; end - at >= (long)sizeof bytes; at += sizeof bytes) {
        memcpy(&bytes, at, sizeof bytes);
        word_vector special = (word_vector)((bytes < ' ') | (bytes == '"') | (bytes == '\\'));
        if (special[0])
            return at + __builtin_ctzll(le64toh(special[0])) / 8;
        if (special[1])
            return at + 8 + __builtin_ctzll(le64toh(special[1])) / 8;
    }
    return json_find_special_in_name(at, end);
}

/* The bytes that cannot stand as they are within a JSON string. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t byte_vector __attribute__((vector_size(16)));
typedef uint64_t word_vector __attribute__((vector_size(16)));

/* The first control character, quote or backslash; or the end. */
__attribute__((always_inline)) static inline const char *json_find_special(const char *at,
                                                                           const char *end) {
    for (byte_vector bytes; end - at >= (long)sizeof bytes; at += sizeof bytes) {
        memcpy(&bytes, at, sizeof bytes);
        word_vector special = (word_vector)((bytes < ' ') | (bytes == '"') | (bytes == '\\'));
        if (special[0])
            return at + __builtin_ctzll(le64toh(special[0])) / 8;
        if (special[1])
            return at + 8 + __builtin_ctzll(le64toh(special[1])) / 8;
    }
    while (at < end && (uint8_t)*at >= ' ' && *at != '"' && *at != '\\')
        at++;
    return at;
}

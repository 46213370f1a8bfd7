/* The bytes that cannot stand as they are within a JSON string. */
#pragma once

#include <endian.h>

#include <stdint.h>
#include <string.h>

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* The first control character, quote or backslash; or the end. Looks at eight bytes at a time. */
static inline const char *json_find_special(const char *at, const char *end) {
    for (uint64_t word = 0; end - at >= (long)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        word = le64toh(word);
        /* Subtracting from too small a byte sets its high bit, and spoils only later bytes. */
        uint64_t borrowed = (word - EACH_BYTE(' ')) | ((word ^ EACH_BYTE('"')) - EACH_BYTE(1)) |
                            ((word ^ EACH_BYTE('\\')) - EACH_BYTE(1));
        uint64_t special = borrowed & ~word & EACH_BYTE(0x80);
        if (special)
            return at + __builtin_ctzll(special) / 8;
    }
    while (at < end && (uint8_t)*at >= ' ' && *at != '"' && *at != '\\')
        at++;
    return at;
}

/* A value of JSON's data model, small enough to copy. It borrows its bytes. */
#pragma once

#include "base/bytes.h"

#include <stdint.h>

enum value_kind {
    VALUE_NULL,
    VALUE_BOOLEAN,
    VALUE_INTEGER,
    VALUE_REAL,   /* always finite */
    VALUE_DIGITS, /* a number as JSON spelled it, of any size and precision */
    VALUE_TEXT,   /* any bytes: a key or a header need not be UTF-8 */
    VALUE_ARRAY,  /* the bytes begin with its packed form (packed.h), and may run on past it */
    VALUE_OBJECT, /* likewise */
};

/* Why a value is null, from the most harmless to the most suspect. */
enum null_cause {
    NULL_NO_ROW = -1,
    NULL_STATED,
    NULL_MISSING,
    NULL_NONE, /* no value has it: as a threshold, it lets every null by */
};

struct value {
    enum value_kind kind;
    enum null_cause cause;
    union {
        bool boolean;
        int64_t integer;
        double real;
        struct slice bytes; /* of a null: the name of the field that it came from, if known */
    };
};

/* Every word is named. Left to fill in the rest, GCC builds the value on the stack and copies it in
 * wider pieces than it wrote, which stalls the processor. */
static inline struct value value_of(enum value_kind kind, struct slice bytes) {
    return (struct value){kind, NULL_STATED, .bytes = {bytes.data, bytes.size}};
}

static inline struct value value_null(enum null_cause cause) {
    struct value value = value_of(VALUE_NULL, (struct slice){});
    value.cause = cause;
    return value;
}

static inline struct value value_boolean(bool boolean) {
    static const struct value booleans[] = {{VALUE_BOOLEAN, .boolean = false},
                                            {VALUE_BOOLEAN, .boolean = true}};
    return booleans[boolean];
}

static inline struct value value_integer(int64_t integer) {
    struct value value = value_of(VALUE_INTEGER, (struct slice){});
    value.integer = integer;
    return value;
}

static inline struct value value_real(double real) {
    struct value value = value_of(VALUE_REAL, (struct slice){});
    value.real = real;
    return value;
}

static inline struct value value_digits(struct slice digits) {
    return value_of(VALUE_DIGITS, digits);
}

static inline struct value value_text(struct slice text) {
    return value_of(VALUE_TEXT, text);
}

static inline bool value_is_number(const struct value *value) {
    return value->kind >= VALUE_INTEGER && value->kind <= VALUE_DIGITS;
}

static inline bool value_has_bytes(const struct value *value) {
    return value->kind >= VALUE_DIGITS;
}

static inline bool value_is_container(const struct value *value) {
    return value->kind >= VALUE_ARRAY;
}

/* As in "an array". */
const char *value_kind_name(enum value_kind kind);

/* Text as it is, and any other scalar as JSON spells it, in `room` if need be. */
struct slice value_spell(const struct value *scalar, struct spelling *room);

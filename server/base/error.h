/* A code for programs to branch on, and a sentence for people. The sentence never holds a key, a
 * value or a secret. */
#pragma once

#include "base/limits.h"

enum error_code {
    ERROR_INVALID,     /* the input is wrong, and would be wrong again */
    ERROR_USAGE,       /* the command line or the configuration is wrong */
    ERROR_TOO_LARGE,   /* the input is past a stated limit */
    ERROR_NOT_FOUND,   /* a named thing does not exist */
    ERROR_NOT_READY,   /* the table cannot answer yet */
    ERROR_STALE,       /* the table has not been confirmed lately */
    ERROR_UNAVAILABLE, /* something outside is away; trying again may work */
    ERROR_DENIED,      /* credentials or permissions were refused */
    ERROR_DAMAGED,     /* stored bytes are not what was written */
    ERROR_UNSUPPORTED, /* made by, or needs, a newer version */
    ERROR_SYSTEM,      /* the disk or the operating system failed */
};

struct error {
    enum error_code code;
    char text[LIMIT_ERROR_TEXT];
};

[[gnu::format(printf, 3, 4)]] void error_set(struct error *error, enum error_code code,
                                             const char *format, ...);

/* Puts "CONTEXT: " before the sentence. */
[[gnu::format(printf, 2, 3)]] void error_prefix(struct error *error, const char *format, ...);

/* Puts a subject before a sentence that has none, such as "is empty". */
void error_lead(struct error *error, const char *subject);

/* Each is false, so that a function can end with `return fail(error, ...)`. */
#define fail(error, ...) (error_set(error, __VA_ARGS__), false)
#define fail_within(error, ...) (error_prefix(error, __VA_ARGS__), false)
#define fail_errno(error, ...) \
    (error_set(error, ERROR_SYSTEM, "%m"), fail_within(error, __VA_ARGS__))

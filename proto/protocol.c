#include "proto/protocol.h"

#include "proto/reader.h"

static const char *const code_names[] = {
    [KTABLE_OK] = "ok",
    [KTABLE_NOT_READY] = "not_ready",
    [KTABLE_STALE] = "stale",
    [KTABLE_BAD_ROW] = "bad_row",
    [KTABLE_NO_TABLE] = "no_table",
    [KTABLE_BAD_REQUEST] = "bad_request",
    [KTABLE_TOO_LARGE] = "too_large",
    [KTABLE_DENIED] = "denied",
    [KTABLE_INTERNAL] = "internal",
    [KTABLE_UNREACHABLE] = "unreachable",
    [KTABLE_TIMEOUT] = "timeout",
    [KTABLE_BAD_REPLY] = "bad_reply",
    [KTABLE_NO_MEMORY] = "no_memory",
};

const char *ktable_code_name(enum ktable_code code) {
    return (size_t)code < sizeof code_names / sizeof *code_names ? code_names[code] : "unknown";
}

enum ktable_code wire_code_named(struct ktable_bytes name) {
    enum ktable_code code = KTABLE_NOT_READY;
    while (code < KTABLE_INTERNAL && !wire_is(name, code_names[code]))
        code++;
    return code;
}

/* Steps over JSON that nobody reads, checking its syntax at a fraction of yajl's cost. It is only a
 * short cut: whatever it does not vouch for is left to yajl, which names the fault. */
#pragma once

/* Where the value that starts at `at` ends. Null if it is not valid, or is deeply nested. */
const char *json_skip_value(const char *at, const char *end);

/* The first byte that is not JSON's white space; or the end. */
static inline const char *json_skip_space(const char *at, const char *end) {
    while (at < end && (unsigned char)*at <= ' ' &&
           (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

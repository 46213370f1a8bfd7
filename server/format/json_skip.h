/* Finds the members of an object that nobody reads, checking their syntax at a fraction of yajl's
 * cost. It is only a short cut: whatever it does not vouch for is left to yajl, which names the
 * fault. */
#pragma once

#include "value/name_set.h"

struct json_skipper {
    const struct name_set *wanted;
    const char *at; /* just past the brace or the comma before a member; null once there is none */
    const char *end;
};

/* It finds nothing unless the text is an object and there is a set of names. */
struct json_skipper json_skipper_of(struct slice text, const struct name_set *wanted);

/* The next stretch of unwanted members, from the first one's value to the end of the last one's. So
 * with any other value in its place, the object is as valid, and what is wanted is the same. */
bool json_next_unwanted(struct json_skipper *skipper, struct slice *stretch);

/* The first byte that is not JSON's white space; or the end. */
static inline const char *json_skip_space(const char *at, const char *end) {
    while (at < end && (unsigned char)*at <= ' ' &&
           (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

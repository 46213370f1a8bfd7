/* Finds where each member of an object lies, checking its syntax at a fraction of yajl's cost, so
 * that yajl need read only the values that are wanted. It names no fault: a text that it does not
 * vouch for is left to yajl. */
#pragma once

#include "base/bytes.h"

struct json_skipper {
    const char *at; /* just past the brace or the comma before a member; null once there is none */
    const char *end;
    bool vouches; /* set after the last member, if the text is an object and nothing else */
};

struct json_member {
    struct slice name; /* as it is written */
    struct slice value;
    bool name_has_escapes;
};

/* It finds no member unless the text begins as an object. */
struct json_skipper json_skipper_of(struct slice text);

bool json_next_member(struct json_skipper *skipper, struct json_member *member);

/* The first byte that is not JSON's white space; or the end. */
static inline const char *json_skip_space(const char *at, const char *end) {
    while (at < end && (unsigned char)*at <= ' ' &&
           (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

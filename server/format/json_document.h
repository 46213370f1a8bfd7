/* A whole JSON text as one value, for what is read once rather than for every message. */
#pragma once

#include "base/error.h"
#include "value/arena.h"
#include "value/value.h"

/* The value lives in the arena. The error completes a sentence that begins "the value". */
bool json_parse(struct slice text, struct arena *arena, struct value *value, struct error *error);

/* Likewise, but text may hold any bytes, as it does in what kcat -J prints. */
bool json_parse_any_bytes(struct slice text, struct arena *arena, struct value *value,
                          struct error *error);

/* An object's member if it is text, else null. */
struct slice json_text_member(const struct value *object, const char *name);

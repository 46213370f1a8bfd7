/* Values as compact JSON, with numbers digit for digit. Each function appends to the buffer. False
 * means text that is not UTF-8 or a damaged container, and leaves the JSON unfinished. */
#pragma once

#include "value/arena.h"
#include "value/name_set.h"
#include "value/value.h"

bool json_write(struct buffer *json, const struct value *value);
bool json_write_text(struct buffer *json, struct slice text);

/* With the members of objects in order of name, but for objects within arrays. Avro keys are
 * stored so. */
bool json_write_sorted(struct buffer *json, const struct value *value, struct arena *scratch);

/* Writes `"name":value,` for each member of an object that is not left out. */
bool json_write_members(struct buffer *json, const struct value *object,
                        const struct name_set *left_out);

/* Ends a container whose every item was followed by a comma. */
static inline void json_close(struct buffer *json, char bracket) {
    json->size -= json->data[json->size - 1] == ',';
    buffer_append_byte(json, bracket);
}

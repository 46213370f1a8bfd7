/* Avro's binary encoding as events. A union is the value of its branch, a record or a map is an
 * object, and an enum is its symbol. No memory is taken on the word of a length in the data. */
#pragma once

#include "format/avro_schema.h"
#include "format/sink.h"

/* Reads exactly one value, using `room` for text that it makes. The error completes a sentence that
 * begins "the value". */
bool avro_read(const struct avro_type *type, struct slice bytes, struct sink *sink,
               struct buffer *room, struct error *error);

/* The {"schema": ..., "payload": ...} wrapper that Kafka Connect's JSON converter writes. */
#pragma once

#include "format/json_reader.h"

/* As json_read, but of a wrapper it sends the payload alone. A wrapper has just those two members,
 * and its schema is null or an object with a "type". None of these names has an escape. */
bool envelope_read(struct json_reader *reader, struct slice text, struct sink *sink,
                   struct error *error);

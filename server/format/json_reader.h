/* Strict JSON as events, through yajl. A reader serves one thread. */
#pragma once

#include "base/error.h"
#include "format/sink.h"

struct json_reader;

struct json_reader *json_reader_new();
void json_reader_free(struct json_reader *reader);

/* Lets text hold bytes that are not UTF-8, so what is read is not fit for every sink. */
void json_reader_accept_any_bytes(struct json_reader *reader);

/* Reads exactly one value. The sink's source lasts as long as the text, but only until the reader
 * is used again. The error completes a sentence that begins "the value". */
bool json_read(struct json_reader *reader, struct slice text, struct sink *sink,
               struct error *error);

bool json_is_valid(struct json_reader *reader, struct slice text);

/* yajl's version: 20100 is 2.1.0. */
int json_library_version();

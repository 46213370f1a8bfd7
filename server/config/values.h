/* The kinds of value that settings take. */
#pragma once

#include "config/source.h"

#include <stdint.h>

#define WORD_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define NAME_BYTES WORD_BYTES ".-"

/* Without the pair of quotes around it, if it has one. */
struct slice unquoted(struct slice text);

/* Stores the text's meaning in a field of an options struct. The source owns what it points to. */
typedef bool value_reader(struct source *source, const char *text, void *field,
                          struct error *error);

/* Into a `const char *`. */
value_reader read_text, read_path, read_socket_path, read_registry_url, read_topic;

/* Into an `int64_t`. */
value_reader read_count, read_threads, read_duration, read_positive_duration, read_freshness;

/* Into a field of the type that the setting has. */
value_reader read_address, read_log_level, read_log_format, read_guarantee, read_start;

/* Into a whole `struct stream_options`, as a list takes two fields. */
value_reader read_from, read_partitions;

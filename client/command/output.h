/* What ktable prints. No control character in data or in a server's text gets through raw. */
#pragma once

#include "client/command/command.h"

static inline struct ktable_bytes bytes_of(struct slice slice) {
    return (struct ktable_bytes){slice.data, slice.size};
}

/* Text with its control characters escaped. Bytes that are not UTF-8 are shown as 0x and hex. */
void print_safely(FILE *out, struct ktable_bytes text);

/* The str or bin that a map holds under this name; empty if there is none. */
struct ktable_bytes text_field(struct wire_reader map, const char *name);

/* Each writes a line to standard error, and returns EXIT_TROUBLE. */
[[gnu::format(printf, 1, 2)]] enum exit_status complain(const char *format, ...);
enum exit_status complain_of_request(const struct ktable *client, enum ktable_code code);

/* If standard error is a terminal, a line there that the next one, or a complaint, replaces. */
[[gnu::format(printf, 1, 2)]] void show_progress(const char *format, ...);
void erase_progress();

/* A line of JSON on standard output. */
enum exit_status print_json(struct ktable_bytes value);

/* Prints the answers to lookups, and sums them up. Start with row_printer_of. */
struct row_printer {
    unsigned options; /* for the library */
    bool hex;
    int64_t found, errors;
};

struct row_printer row_printer_of(const struct invocation *invocation);

/* One JSON line with the key and the answer, whatever that is. */
void print_keyed_row(struct row_printer *printer, struct ktable_bytes key,
                     const struct ktable_row *row);

/* The value alone, of a row that was found. */
enum exit_status print_bare_row(const struct row_printer *printer, const struct ktable_row *row);

enum exit_status row_printer_finish(const struct row_printer *printer);

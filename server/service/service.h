/* The open tables and streams, as the socket and the HTTP port see them.
 *
 * Whoever opens them fills this in before the loop runs, and keeps it until the loop has ended. The
 * lists then never change, so any thread may read them. The counts belong to the loop's thread,
 * which is why they need no locks. */
#pragma once

#include "stream/stream.h"
#include "table/table.h"

struct served_table {
    struct table *table;
    int64_t lookups[LOOKUP_RESULT_COUNT];
};

/* Starts zeroed. */
struct service {
    struct served_table *tables;
    size_t table_count;
    struct stream **streams;
    size_t stream_count;
    struct socket_figures socket;
    struct lookup_times lookup_times;
};

/* Tables and streams are borrowed: service_free leaves them open. */
void service_add_table(struct service *service, struct table *table);
void service_add_stream(struct service *service, struct stream *stream);
void service_free(struct service *service);

const char *service_table_name(const struct service *service, size_t index);
const char *service_stream_name(const struct service *service, size_t index);

/* Null with ERROR_NOT_FOUND, and a sentence that offers the nearest name. */
struct served_table *service_find_table(const struct service *service, struct slice name,
                                        struct error *error);
struct stream *service_find_stream(const struct service *service, struct slice name,
                                   struct error *error);

/* Adds this many requests, each of which took this long, to lookup_times. */
void service_time_lookups(struct service *service, int64_t requests, int64_t elapsed_us);

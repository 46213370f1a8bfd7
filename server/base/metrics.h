/* Every figure that the server reports, declared once. The lists give the structs below, the fields
 * of `status`, the Prometheus families and their reference.
 *
 * X(field, kind, family, help): a MILLISECONDS field is a gauge, and a TOTAL_MICROSECONDS field a
 * counter, that Prometheus gets in seconds. */
#pragma once

#include <stdint.h>

enum metric_kind {
    METRIC_COUNTER,
    METRIC_GAUGE,
    METRIC_MILLISECONDS,
    METRIC_TOTAL_MICROSECONDS,
};

/* A figure that is not known yet: nil in `status`, and absent from Prometheus. */
constexpr int METRIC_UNKNOWN = -1;

/* clang-format off */
#define TABLE_METRICS(X) \
    X(rows, GAUGE, "rows", "Keys that have a row, bad rows included.") \
    X(bad_rows, GAUGE, "bad_rows", "Rows whose value could not be read.") \
    X(unreadable_keys, GAUGE, "unreadable_keys", "Records whose key could not be read, and that are not deleted yet.") \
    X(split_keys, GAUGE, "split_keys", "Keys that have records in more than one partition.") \
    X(null_keys, GAUGE, "null_keys", "Records skipped for having no key, since the table was last built.") \
    X(records_read, COUNTER, "records_read_total", "Records read from the topic since the server started.") \
    X(lag, GAUGE, "lag", "Offsets of the topic that are still to be read.") \
    X(load_size, GAUGE, "load_size", "Offsets that the load under way has to read in all.") \
    X(newest_row_age_ms, MILLISECONDS, "newest_row_age_seconds", "Age of the newest record, by its timestamp or, if that lay ahead, its arrival.") \
    X(confirmed_age_ms, MILLISECONDS, "confirmed_age_seconds", "Time since the table was last known to equal its topic.") \
    X(rebuilds, COUNTER, "rebuilds_total", "Rebuilds begun since the server started.") \
    X(file_bytes, GAUGE, "file_bytes", "Size of the table's file.")

#define STREAM_METRICS(X) \
    X(in, COUNTER, "in_total", "Messages given a verdict.") \
    X(out, COUNTER, "out_total", "Messages delivered to the sink.") \
    X(filtered, COUNTER, "filtered_total", "Messages stopped by keep_if, or for having a null value.") \
    X(dropped, COUNTER, "dropped_total", "Messages stopped by drop_if.") \
    X(dead_lettered, COUNTER, "dead_lettered_total", "Messages delivered to the dead-letter topic.") \
    X(skipped, COUNTER, "skipped_total", "Messages passed over with ktable skip.") \
    X(lag, GAUGE, "lag", "Offsets still to be processed in this instance's partitions.") \
    X(partitions, GAUGE, "partitions", "Source partitions that this instance holds.") \
    X(barrier_wait_us, TOTAL_MICROSECONDS, "barrier_wait_seconds_total", "Time spent waiting for tables to be confirmed.")

#define SOCKET_METRICS(X) \
    X(connections, GAUGE, "connections", "Clients connected to the socket.") \
    X(requests, COUNTER, "requests_total", "Requests read from the socket.") \
    X(refused_connections, COUNTER, "refused_connections_total", "Clients turned away at the limit on connections.") \
    X(bad_clients, COUNTER, "bad_clients_total", "Connections closed for a malformed or oversized request, or for holding too much memory.")

/* X(NAME, label): what became of each key that get or mget asked for. */
#define LOOKUP_RESULTS(X) \
    X(FOUND, "found") \
    X(NOT_FOUND, "not_found") \
    X(NOT_READY, "not_ready") \
    X(STALE, "stale") \
    X(BAD_ROW, "bad_row") \
    X(ERROR, "error")

/* The upper bounds of the histogram of lookup times, in microseconds. */
#define LOOKUP_BUCKETS_US 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 10000, 100000, 1000000
/* clang-format on */

#define METRIC_FIELD(field, kind, family, help) int64_t field;

struct table_figures {
    TABLE_METRICS(METRIC_FIELD)
};

/* How far a load has come, from a table's figures. METRIC_UNKNOWN if none is under way. */
static inline int load_percent(int64_t load_size, int64_t lag) {
    if (load_size <= 0 || lag < 0)
        return METRIC_UNKNOWN;
    return lag >= load_size ? 0 : (int)(100.0 * (double)(load_size - lag) / (double)load_size);
}

struct stream_figures {
    STREAM_METRICS(METRIC_FIELD)
};

struct socket_figures {
    SOCKET_METRICS(METRIC_FIELD)
};

#define LOOKUP_RESULT_CONSTANT(name, label) LOOKUP_##name,
enum lookup_result { LOOKUP_RESULTS(LOOKUP_RESULT_CONSTANT) LOOKUP_RESULT_COUNT };

enum { LOOKUP_BUCKET_COUNT = sizeof((int[]){LOOKUP_BUCKETS_US}) / sizeof(int) };

/* From a get or mget being read to its answer being ready. The buckets are not cumulative, and the
 * extra one is for what outlasts every bound. */
struct lookup_times {
    int64_t buckets[LOOKUP_BUCKET_COUNT + 1];
    int64_t total_us;
};

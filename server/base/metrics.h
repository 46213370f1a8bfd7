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
#define METRIC_UNKNOWN (-1)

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
    X(newest_row_age_ms, MILLISECONDS, "newest_row_age_seconds", "Age of the newest record, by its timestamp.") \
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
/* clang-format on */

#define METRIC_FIELD(field, kind, family, help) int64_t field;

struct table_figures {
    TABLE_METRICS(METRIC_FIELD)
};

struct stream_figures {
    STREAM_METRICS(METRIC_FIELD)
};

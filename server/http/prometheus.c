/* Label values are names from the configuration, which holds them to letters, digits and "._-", or
 * words of our own. None needs escaping, and none is data. */
#include "http/prometheus.h"

#include "base/memory.h"
#include "kafka/settings.h"

#include <inttypes.h>
#include <stdlib.h>

/* Each status is taken once, so that the families agree. */
struct scrape {
    const struct service *service;
    struct table_status *tables;
    struct stream_status *streams;
    struct buffer *text;
};

static void write_figure(const struct metric_family *family, const struct scrape *scrape,
                         const char *owner, const void *figures) {
    int64_t value = *(const int64_t *)((const char *)figures + family->field);
    if (value == METRIC_UNKNOWN)
        return;
    buffer_printf(scrape->text, "%s", family->name);
    if (owner)
        buffer_printf(scrape->text, "{%s=\"%s\"}", family->labels, owner);
    if (family->kind == METRIC_MILLISECONDS)
        buffer_printf(scrape->text, " %.3f\n", (double)value / 1e3);
    else if (family->kind == METRIC_TOTAL_MICROSECONDS)
        buffer_printf(scrape->text, " %.6f\n", (double)value / 1e6);
    else
        buffer_printf(scrape->text, " %" PRId64 "\n", value);
}

static void write_table_figure(const struct metric_family *family, const struct scrape *scrape) {
    for (size_t i = 0; i < scrape->service->table_count; i++)
        write_figure(family, scrape, service_table_name(scrape->service, i),
                     &scrape->tables[i].figures);
}

static void write_stream_figure(const struct metric_family *family, const struct scrape *scrape) {
    for (size_t i = 0; i < scrape->service->stream_count; i++)
        write_figure(family, scrape, service_stream_name(scrape->service, i),
                     &scrape->streams[i].figures);
}

static void write_socket_figure(const struct metric_family *family, const struct scrape *scrape) {
    write_figure(family, scrape, nullptr, &scrape->service->socket);
}

/* A sample of a family that has two labels. */
static void write_pair(const struct metric_family *family, const struct scrape *scrape,
                       const char *first, const char *second, int64_t value) {
    int comma = (int)strcspn(family->labels, ",");
    buffer_printf(scrape->text, "%s{%.*s=\"%s\",%s=\"%s\"} %" PRId64 "\n", family->name, comma,
                  family->labels, first, family->labels + comma + 1, second, value);
}

static void write_build(const struct metric_family *family, const struct scrape *scrape) {
    write_pair(family, scrape, KTABLED_VERSION, kafka_library_version(), 1);
}

static void write_table_states(const struct metric_family *family, const struct scrape *scrape) {
    for (size_t i = 0; i < scrape->service->table_count; i++)
        for (unsigned state = 0; state < TABLE_STATE_COUNT; state++)
            write_pair(family, scrape, service_table_name(scrape->service, i),
                       table_state_name(state), scrape->tables[i].state == state);
}

static void write_stream_states(const struct metric_family *family, const struct scrape *scrape) {
    for (size_t i = 0; i < scrape->service->stream_count; i++)
        for (unsigned state = 0; state < STREAM_STATE_COUNT; state++)
            write_pair(family, scrape, service_stream_name(scrape->service, i),
                       stream_state_name(state), scrape->streams[i].state == state);
}

static void write_unknowns(const struct metric_family *family, const struct scrape *scrape) {
    for (size_t i = 0; i < scrape->service->stream_count; i++) {
        struct stream *stream = scrape->service->streams[i];
        const struct pipeline *pipeline = stream_options(stream)->pipeline;
        for (size_t step = 0; step < pipeline_step_count(pipeline); step++)
            if (pipeline_step_is_keep_if(pipeline, step))
                write_pair(family, scrape, service_stream_name(scrape->service, i),
                           pipeline_step_name(pipeline, step), stream_unknowns(stream, step));
    }
}

static void write_lookups(const struct metric_family *family, const struct scrape *scrape) {
#define RESULT_LABEL(name, label) label,
    static const char *const results[] = {LOOKUP_RESULTS(RESULT_LABEL)};
    for (size_t i = 0; i < scrape->service->table_count; i++)
        for (size_t result = 0; result < COUNT_OF(results); result++)
            write_pair(family, scrape, service_table_name(scrape->service, i), results[result],
                       scrape->service->tables[i].lookups[result]);
}

static void write_lookup_times(const struct metric_family *family, const struct scrape *scrape) {
    static const int bounds_us[] = {LOOKUP_BUCKETS_US};
    const struct lookup_times *times = &scrape->service->lookup_times;
    int64_t count = 0;
    for (size_t i = 0; i < LOOKUP_BUCKET_COUNT; i++) {
        count += times->buckets[i];
        buffer_printf(scrape->text, "%s_bucket{le=\"%g\"} %" PRId64 "\n", family->name,
                      bounds_us[i] / 1e6, count);
    }
    count += times->buckets[LOOKUP_BUCKET_COUNT];
    buffer_printf(scrape->text, "%s_bucket{le=\"+Inf\"} %" PRId64 "\n", family->name, count);
    buffer_printf(scrape->text, "%s_sum %.6f\n", family->name, (double)times->total_us / 1e6);
    buffer_printf(scrape->text, "%s_count %" PRId64 "\n", family->name, count);
}

#define TYPE_COUNTER "counter"
#define TYPE_GAUGE "gauge"
#define TYPE_MILLISECONDS "gauge"
#define TYPE_TOTAL_MICROSECONDS "counter"

#define FIGURE(part, labels, field, kind, family, help) \
    {"ktabled_" #part "_" family,                       \
     TYPE_##kind,                                       \
     labels,                                            \
     help,                                              \
     write_##part##_figure,                             \
     offsetof(struct part##_figures, field),            \
     METRIC_##kind},
#define TABLE_FIGURE(...) FIGURE(table, "table", __VA_ARGS__)
#define STREAM_FIGURE(...) FIGURE(stream, "stream", __VA_ARGS__)
#define SOCKET_FIGURE(...) FIGURE(socket, "", __VA_ARGS__)

/* clang-format off */
const struct metric_family metric_families[] = {
    {"ktabled_build_info", "gauge", "version,librdkafka",
     "Always 1; the labels name the versions in use.", .write = write_build},
    {"ktabled_table_state", "gauge", "table,state",
     "1 for the table's state and 0 for the others: loading, ready, stale, rebuilding or failed.",
     .write = write_table_states},
    TABLE_METRICS(TABLE_FIGURE)
    {"ktabled_stream_state", "gauge", "stream,state",
     "1 for the stream's state and 0 for the others: waiting, running, paused or failed.",
     .write = write_stream_states},
    STREAM_METRICS(STREAM_FIGURE)
    {"ktabled_stream_unknowns_total", "counter", "stream,step",
     "Messages that a keep_if filtered for being unknown, as when a field is missing.",
     .write = write_unknowns},
    {"ktabled_lookups_total", "counter", "table,result",
     "Keys asked for with get or mget, by what became of them.", .write = write_lookups},
    {"ktabled_lookup_duration_seconds", "histogram", "",
     "Time from reading a get or mget to having its answer.", .write = write_lookup_times},
    SOCKET_METRICS(SOCKET_FIGURE)
    {},
};
/* clang-format on */

void prometheus_write(const struct service *service, struct buffer *text) {
    struct scrape scrape = {service, allocate(service->table_count, sizeof *scrape.tables),
                            allocate(service->stream_count, sizeof *scrape.streams), text};
    for (size_t i = 0; i < service->table_count; i++)
        table_status(service->tables[i].table, &scrape.tables[i]);
    for (size_t i = 0; i < service->stream_count; i++)
        stream_status(service->streams[i], &scrape.streams[i]);
    for (const struct metric_family *family = metric_families; family->name; family++) {
        buffer_printf(text, "# HELP %s %s\n# TYPE %s %s\n", family->name, family->help,
                      family->name, family->type);
        family->write(family, &scrape);
    }
    free(scrape.tables);
    free(scrape.streams);
}

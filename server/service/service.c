#include "service/service.h"

#include "base/memory.h"
#include "base/suggest.h"

#include <stdlib.h>

void service_add_table(struct service *service, struct table *table) {
    service->tables =
        reallocate(service->tables, service->table_count + 1, sizeof(struct served_table));
    service->tables[service->table_count++] = (struct served_table){.table = table};
}

void service_add_stream(struct service *service, struct stream *stream) {
    service->streams =
        reallocate(service->streams, service->stream_count + 1, sizeof(struct stream *));
    service->streams[service->stream_count++] = stream;
}

void service_free(struct service *service) {
    free(service->tables);
    free(service->streams);
    *service = (struct service){};
}

const char *service_table_name(const struct service *service, size_t index) {
    return table_options(service->tables[index].table)->name;
}

const char *service_stream_name(const struct service *service, size_t index) {
    return stream_options(service->streams[index])->name;
}

typedef const char *name_reader(const struct service *service, size_t index);

/* The sentence leaves out what was typed: with its arguments swapped, a client sends a key here. */
static bool find(const struct service *service, const char *kind, name_reader *name_at,
                 size_t count, struct slice name, size_t *index, struct error *error) {
    for (*index = 0; *index < count; ++*index)
        if (slice_equal(name, slice_of(name_at(service, *index))))
            return true;

    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < count; i++)
        suggestion_offer(&suggestion, name_at(service, i));
    if (suggestion.nearest)
        return fail(error, ERROR_NOT_FOUND, "no such %s; did you mean %s?", kind,
                    suggestion.nearest);
    return fail(error, ERROR_NOT_FOUND, "no such %s; `ktable status` lists them", kind);
}

struct served_table *service_find_table(const struct service *service, struct slice name,
                                        struct error *error) {
    size_t index;
    if (!find(service, "table", service_table_name, service->table_count, name, &index, error))
        return nullptr;
    return &service->tables[index];
}

struct stream *service_find_stream(const struct service *service, struct slice name,
                                   struct error *error) {
    size_t index;
    if (!find(service, "stream", service_stream_name, service->stream_count, name, &index, error))
        return nullptr;
    return service->streams[index];
}

void service_time_lookups(struct service *service, int64_t requests, int64_t elapsed_us) {
    static const int64_t bounds[] = {LOOKUP_BUCKETS_US};
    size_t bucket = 0;
    while (bucket < LOOKUP_BUCKET_COUNT && elapsed_us > bounds[bucket])
        bucket++;
    service->lookup_times.buckets[bucket] += requests;
    service->lookup_times.total_us += requests * elapsed_us;
}

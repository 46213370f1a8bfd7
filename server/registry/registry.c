#include "registry/registry.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/thread.h"
#include "registry/bundle.h"
#include "value/name_set.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <xxhash.h>

enum {
    PATIENCE_MS = 1500,     /* of a caller, who has orders to follow and a group to stay in */
    RETRY_MS = 1000,        /* after a failure, before the registry is asked again */
    MISS_MEMORY_MS = 60000, /* for which "no such id" is believed */
    MISS_SLOTS = 1024,
    MISS_INTERVAL_MS = 100, /* between requests that miss, once a burst is used up */
    MISS_BURST = 20,
};

struct miss {
    uint32_t id;
    int64_t until_ms;
};

struct registry {
    struct schema_source source;
    struct http_client *client; /* the thread's */
    char *folder;               /* or null */
    atomic_bool stopping;

    struct monitor monitor; /* guards the rest */
    struct name_set ids;    /* as bytes, each within its schema */
    struct schema **schemas;
    struct miss misses[MISS_SLOTS];
    int64_t miss_debt_ms; /* the time by which the misses so far are paid for */
    struct error trouble;
    int64_t retry_ms; /* until then, `trouble` is the answer; 0 if the last request went well */
    bool is_asking;
    uint32_t asked_id;
    pthread_t thread;
};

static struct slice id_bytes(const uint32_t *id) {
    return (struct slice){(const char *)id, sizeof *id};
}

static const struct schema *remember(struct registry *registry, uint32_t id, struct slice bundle) {
    struct schema *schema = bundle_compile(id, bundle);
    size_t index = name_set_add(&registry->ids, id_bytes(&schema->id));
    registry->schemas = reallocate(registry->schemas, registry->ids.count, sizeof(void *));
    return registry->schemas[index] = schema;
}

static void note_failure(struct registry *registry, uint32_t id, const struct error *error) {
    int64_t now_ms = clock_steady_ms();
    if (error->code == ERROR_NOT_FOUND) {
        registry->misses[id % MISS_SLOTS] = (struct miss){id, now_ms + MISS_MEMORY_MS};
        registry->miss_debt_ms = MAX(registry->miss_debt_ms, now_ms) + MISS_INTERVAL_MS;
    } else {
        registry->trouble = *error;
        error_prefix(&registry->trouble, "cannot get schema %" PRIu32 " from the registry", id);
        registry->retry_ms = now_ms + RETRY_MS;
    }
}

/* Called inside the monitor, which it leaves meanwhile. */
static void ask(struct registry *registry) {
    uint32_t id = registry->asked_id;
    struct buffer bundle = {};
    struct error error;
    monitor_leave(&registry->monitor);
    bool found = bundle_download(registry->client, id, &bundle, &error);
    if (found && registry->folder &&
        !bundle_save(registry->folder, id, buffer_slice(&bundle), &error))
        log_warning("registry", "schema %" PRIu32 " is not kept on disk: %s", id, error.text);
    monitor_enter(&registry->monitor);

    registry->retry_ms = 0;
    if (found)
        remember(registry, id, buffer_slice(&bundle));
    else
        note_failure(registry, id, &error);
    buffer_free(&bundle);
    registry->is_asking = false;
    monitor_notify(&registry->monitor);
}

static void *serve(void *argument) {
    struct registry *registry = argument;
    monitor_enter(&registry->monitor);
    while (!registry->stopping) {
        int64_t allowed_ms = registry->miss_debt_ms - (int64_t)MISS_BURST * MISS_INTERVAL_MS;
        if (!registry->is_asking)
            monitor_wait_until(&registry->monitor, clock_steady_ms() + MISS_MEMORY_MS);
        else if (clock_steady_ms() < allowed_ms)
            monitor_wait_until(&registry->monitor, allowed_ms);
        else
            ask(registry);
    }
    monitor_leave(&registry->monitor);
    return nullptr;
}

static const struct schema *recall(struct registry *registry, uint32_t id) {
    size_t index = name_set_find(&registry->ids, id_bytes(&id));
    if (index != NAME_ABSENT)
        return registry->schemas[index];
    if (!registry->folder || (registry->is_asking && registry->asked_id == id))
        return nullptr;
    struct buffer bundle = {};
    const struct schema *schema = bundle_load(registry->folder, id, &bundle)
                                      ? remember(registry, id, buffer_slice(&bundle))
                                      : nullptr;
    buffer_free(&bundle);
    return schema;
}

static void start_asking(struct registry *registry, uint32_t id) {
    registry->is_asking = true;
    registry->asked_id = id;
    monitor_notify(&registry->monitor);
}

static const struct schema *await(struct registry *registry, uint32_t id, struct error *error) {
    const struct miss *miss = &registry->misses[id % MISS_SLOTS];
    int64_t deadline_ms = clock_steady_ms() + PATIENCE_MS;
    do {
        if (miss->id == id && clock_steady_ms() < miss->until_ms) {
            error_set(error, ERROR_NOT_FOUND, "the registry has no schema %" PRIu32, id);
            return nullptr;
        }
        const struct schema *schema = recall(registry, id);
        if (schema)
            return schema;
        if (clock_steady_ms() < registry->retry_ms)
            break;
        if (!registry->is_asking)
            start_asking(registry, id);
    } while (monitor_wait_until(&registry->monitor, deadline_ms));

    if (registry->retry_ms)
        *error = registry->trouble;
    else
        error_set(error, ERROR_UNAVAILABLE, "the registry has not yet given schema %" PRIu32, id);
    return nullptr;
}

static const struct schema *find(void *context, uint32_t id, struct error *error) {
    struct registry *registry = context;
    monitor_enter(&registry->monitor);
    const struct schema *schema = await(registry, id, error);
    monitor_leave(&registry->monitor);
    return schema;
}

struct registry *registry_new(const struct registry_options *options, const char *state_dir) {
    struct registry *registry = allocate(1, sizeof *registry);
    registry->source = (struct schema_source){find, registry};
    /* Made now, since an older libcurl must start before there are other threads. */
    registry->client = http_client_new(options, &registry->stopping);
    if (state_dir) /* an id means something only within one registry */
        registry->folder = text_of("%s/schemas/%016" PRIx64, state_dir,
                                   XXH64(options->url, strlen(options->url), 0));
    monitor_init(&registry->monitor);
    /* Started on demand, it would keep the pace of the load that first needed it. */
    registry->thread = thread_start("registry", serve, registry);
    return registry;
}

void registry_free(struct registry *registry) {
    if (!registry)
        return;
    monitor_enter(&registry->monitor);
    registry->stopping = true;
    monitor_notify(&registry->monitor);
    monitor_leave(&registry->monitor);
    pthread_join(registry->thread, nullptr);
    monitor_destroy(&registry->monitor);
    http_client_free(registry->client);
    for (size_t i = 0; i < registry->ids.count; i++)
        schema_free(registry->schemas[i]);
    name_set_free(&registry->ids);
    free(registry->schemas);
    free(registry->folder);
    free(registry);
}

const struct schema_source *registry_source(const struct registry *registry) {
    return &registry->source;
}

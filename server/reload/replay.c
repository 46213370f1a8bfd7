/* The topic's contents come from a table of our own, so they follow the very rules that a server's
 * do. Its folder is removed as soon as there is a view, which keeps the file readable. */
#include "base/clock.h"
#include "base/files.h"
#include "base/memory.h"
#include "reload/interrupt.h"
#include "reload/topic.h"

#include <stdlib.h>
#include <sys/param.h>

enum { LOOK_MS = 100 };
constexpr int64_t FOR_EVER_MS = INT64_MAX / 4;

const char *scratch_folder() {
    const char *named = getenv("TMPDIR");
    return named && *named ? named : "/var/tmp";
}

static bool is_advancing(const struct table_figures *before, const struct table_figures *now) {
    bool writing_its_file = now->load_size > 0 && now->lag == 0;
    return writing_its_file || now->records_read != before->records_read || now->lag != before->lag;
}

static struct view *await_view(struct table *table, struct error *error) {
    uint64_t ticket = table_barrier_ticket(table);
    struct table_status status = {};
    int64_t advanced_ms = clock_steady_ms();
    while (!table_barrier_wait(table, ticket, LOOK_MS)) {
        struct table_figures before = status.figures;
        table_status(table, &status);
        advanced_ms = is_advancing(&before, &status.figures) ? clock_steady_ms()
                                                             : MAX(advanced_ms, status.supplied_ms);
        bool cannot_load = status.state == TABLE_FAILED && status.figures.file_bytes == 0;
        if (cannot_load || clock_steady_ms() - advanced_ms > LIMIT_STALL_MS) {
            error_set(error, ERROR_UNAVAILABLE, "cannot read topic %s: %s",
                      table_options(table)->topic, status.reason);
            return nullptr;
        }
        if (!uninterrupted(error))
            return nullptr;
    }
    return table_view_as_is(table, ticket, error);
}

struct view *topic_replay(struct topic *topic, struct error *error) {
    char *folder = text_of("%s/ktabled-XXXXXX", scratch_folder());
    if (!mkdtemp(folder)) {
        error_set(error, ERROR_SYSTEM, "cannot make a folder in %s: %m; set TMPDIR to another",
                  scratch_folder());
        free(folder);
        return nullptr;
    }
    struct table_options options = *topic->table;
    options.min_rows = 0;
    options.tombstone_retention_ms = FOR_EVER_MS; /* every delete in the topic is wanted */
    struct table *table = table_open(&options, folder, error);
    struct view *view = table ? await_view(table, error) : nullptr;
    if (table)
        table_close(table);
    if (!folder_remove(folder, error) || (view && !topic_survey(topic, error))) {
        view_close(view);
        view = nullptr;
    }
    free(folder);
    return view;
}

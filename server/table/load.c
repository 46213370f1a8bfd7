/* A first load, a rebuild or a large backlog: many records merged into a new generation. */
#include "base/clock.h"
#include "base/log.h"
#include "table/rules.h"
#include "table/writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

enum { FETCH_WAIT_MS = 10, PROGRESS_LOG_MS = 2000 };

/* Of the time that a load takes; the rest is for writing. */
constexpr double READING_SHARE = 0.65;

struct load {
    struct writer *writer;
    int64_t size;
    int64_t bytes_to_write;
    int64_t began_ms;
    int64_t log_due_ms;
};

static void report(struct load *load, const char *stage, int64_t lag, double done) {
    struct table *table = load->writer->table;
    int64_t now_ms = clock_steady_ms();
    double seconds_left = (double)(now_ms - load->began_ms) / 1000 * (1 - done) / MAX(done, 0.001);
    monitor_enter(&table->monitor);
    table->load_size = load->size;
    table->load_lag = lag;
    snprintf(table->progress, sizeof table->progress,
             "%s, %" PRId64 " of %" PRId64 " offsets read, about %.0f s left", stage,
             load->size - lag, load->size, seconds_left);
    if (now_ms >= load->log_due_ms) {
        log_info(table->subject, "%s", table->progress);
        load->log_due_ms = now_ms + MAX(PROGRESS_LOG_MS, (now_ms - load->began_ms) / 5);
    }
    monitor_leave(&table->monitor);
}

static bool add_to_builder(void *builder, const struct row_change *change, struct error *error) {
    return builder_add(builder, change, error);
}

/* The ends stay those first seen, but a topic that is no longer the same must end the wait. */
static bool read_to_the_ends(struct load *load, struct builder *builder, struct error *error) {
    struct writer *writer = load->writer;
    struct topic_facts target = {};
    topic_facts_copy(&target, &writer->round.facts);
    bool going = true;
    for (int64_t lag = load->size; going && lag > 0;) {
        bool moved = false;
        going = writer_fetch(writer, FETCH_WAIT_MS, &moved, error) &&
                writer_decode(writer, add_to_builder, builder, error) &&
                writer_await_round(writer, 0, error);
        if (going && (strcmp(target.identity, writer->round.facts.identity) != 0 ||
                      rules_lag(&writer->manifest, &writer->round.facts) == 0))
            break;
        lag = rules_lag(&writer->manifest, &target);
        if (moved)
            report(load, "reading its topic", lag,
                   READING_SHARE * (double)(load->size - lag) / (double)load->size);
    }
    topic_facts_clear(&target);
    return going;
}

static bool report_writing(void *context, int64_t bytes_written, struct error *error) {
    struct load *load = context;
    report(load, "writing its file", 0,
           READING_SHARE +
               (1 - READING_SHARE) * (double)bytes_written / (double)load->bytes_to_write);
    return writer_may_go_on(load->writer, error);
}

bool writer_merge(struct writer *writer, struct builder *builder, struct build_plan plan,
                  struct error *error) {
    struct view_entries base = {};
    if (writer->generation) {
        base.view = generation_view(writer->generation, error);
        if (!base.view)
            return false;
        plan.base = entries_of_view(&base);
    }
    plan.manifest = &writer->manifest;
    plan.forget_before_ms = writer_forget_before_ms(writer);
    struct tally before = writer->manifest.tally;
    bool built = builder_finish(builder, &plan, error);
    view_close(base.view);

    struct generation *generation = built ? generation_open(writer->table->folder, error) : nullptr;
    if (!generation) {
        writer->manifest.tally = before;
        return false;
    }
    if (!writer->generation)
        writer->confirmed_at_ms = clock_wall_ms(); /* or a slow load would be built for ever */
    writer_take_up(writer, generation);
    writer->packed_ratio = ((double)generation_file_bytes(generation) - FILE_SLACK_BYTES / 2.0) /
                           (double)MAX(1, writer->manifest.tally.bytes);
    return writer_publish(writer, error);
}

bool writer_load(struct writer *writer, struct error *error) {
    struct table *table = writer->table;
    struct load load = {writer, rules_lag(&writer->manifest, &writer->round.facts),
                        .began_ms = clock_steady_ms()};
    load.log_due_ms = load.began_ms + (writer->generation ? PROGRESS_LOG_MS : PROGRESS_LOG_MS / 4);
    enum log_level level = writer->generation ? LEVEL_DEBUG : LEVEL_INFO;
    log_event(level, table->subject, "loading %" PRId64 " offsets of topic %s", load.size,
              table->options->topic);

    struct builder *builder = builder_new(table->folder, LIMIT_SORT_BYTES, error);
    bool loaded = builder && read_to_the_ends(&load, builder, error) &&
                  writer_vouch(writer, table_barrier_ticket(table), error);
    if (loaded) {
        load.bytes_to_write = writer->manifest.tally.bytes + builder_bytes(builder);
        loaded =
            writer_merge(writer, builder,
                         (struct build_plan){.carry_on = report_writing, .context = &load}, error);
    }
    builder_free(builder);
    writer->changed_ms = clock_steady_ms();
    if (loaded)
        log_event(level, table->subject, "loaded %" PRId64 " rows in %.1f s",
                  writer->manifest.tally.rows, (double)(writer->changed_ms - load.began_ms) / 1000);
    return loaded;
}

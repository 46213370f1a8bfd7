/* The writer's waits, and what ends them all: a stop or a rebuild. */
#include "base/clock.h"
#include "table/writer.h"

enum { WAIT_SLICE_MS = 1000 };

bool writer_is_wanted(const struct writer *writer, struct error *error) {
    struct table *table = writer->table;
    const char *damage = table->generation ? generation_damage(table->generation) : nullptr;
    if (damage) {
        error_set(error, ERROR_DAMAGED, "its file is damaged: %s", damage);
        table_begin_rebuild(table, error->text);
    }
    return (!table->stopping && table->rebuilds == writer->rebuilds) ||
           fail(error, ERROR_UNAVAILABLE, "interrupted");
}

bool writer_may_go_on(struct writer *writer, struct error *error) {
    monitor_enter(&writer->table->monitor);
    bool going = writer_is_wanted(writer, error);
    monitor_leave(&writer->table->monitor);
    return going;
}

void writer_pause(struct writer *writer, int64_t pause_ms) {
    int64_t deadline_ms = clock_steady_ms() + pause_ms;
    monitor_enter(&writer->table->monitor);
    while (writer_is_wanted(writer, &(struct error){}) &&
           monitor_wait_until(&writer->table->monitor, deadline_ms))
        continue;
    monitor_leave(&writer->table->monitor);
}

bool writer_await_round(struct writer *writer, uint64_t ticket, struct error *error) {
    struct table *table = writer->table;
    monitor_enter(&table->monitor);
    while (writer_is_wanted(writer, error) && table->latest.number < ticket)
        monitor_wait_until(&table->monitor, clock_steady_ms() + WAIT_SLICE_MS);
    bool going = writer_is_wanted(writer, error);
    if (writer->round.number != table->latest.number)
        round_copy(&writer->round, &table->latest);
    bool clock_went_back = writer->confirmed_at_ms > clock_wall_ms();
    if (table->confirmed_round &&
        (table->confirmed.wall_ms > writer->confirmed_at_ms || clock_went_back))
        writer->confirmed_at_ms = table->confirmed.wall_ms;
    monitor_leave(&table->monitor);
    return going;
}

void writer_note_trouble(struct writer *writer, const struct error *trouble) {
    monitor_enter(&writer->table->monitor);
    table_note_trouble(writer->table, &writer->table->writer_trouble, trouble);
    monitor_leave(&writer->table->monitor);
}

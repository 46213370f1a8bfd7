/* Whether the writer's rows are still those of the topic, and handing them to the table if so. */
#include "base/clock.h"
#include "table/rules.h"
#include "table/writer.h"

bool writer_give_up_rows(struct writer *writer, struct error *why) {
    monitor_enter(&writer->table->monitor);
    if (writer->table->rebuilds == writer->rebuilds)
        table_begin_rebuild(writer->table, why->text);
    monitor_leave(&writer->table->monitor);
    return false;
}

bool writer_deletes_kept(struct writer *writer, struct error *error) {
    return !writer->generation ||
           rules_deletes_kept(&writer->manifest, writer->table->options, &writer->round.facts,
                              clock_wall_ms() - writer->confirmed_at_ms, error) ||
           writer_give_up_rows(writer, error);
}

bool writer_vouch(struct writer *writer, uint64_t ticket, struct error *error) {
    if (!writer_await_round(writer, ticket, error))
        return false;
    if (!rules_same_log(&writer->manifest, &writer->round.facts, error))
        return writer_give_up_rows(writer, error);
    writer->manifest.confirmed_at_ms =
        writer->generation ? writer->confirmed_at_ms : clock_wall_ms();
    return writer_deletes_kept(writer, error);
}

bool writer_publish(struct writer *writer, struct error *error) {
    struct table *table = writer->table;
    monitor_enter(&table->monitor);
    table->is_new |= !table->generation;
    bool published =
        writer_is_wanted(writer, error) && table_publish(table, writer->generation, error);
    if (published) {
        table->fault.text[0] = table->writer_trouble.text[0] = table->progress[0] = '\0';
        table->load_size = 0;
        writer->retry_ms = 0;
        barrier_confirm(table);
        table_announce(table);
    }
    monitor_leave(&table->monitor);
    return published;
}

void writer_take_up(struct writer *writer, struct generation *generation) {
    checker_end(writer->checker);
    generation_release(writer->generation);
    writer->generation = generation;
    writer->checker = generation ? checker_start(writer->table->subject, generation) : nullptr;
}

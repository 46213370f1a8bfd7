/* Rounds, tickets and their confirmation. */
#include "base/clock.h"
#include "table/internal.h"
#include "table/rules.h"

#include <sys/param.h>

enum { SURVEY_MS = 1000, LEAST_PAUSE_MS = 20, LONGEST_RETRY_MS = 250 };

void round_copy(struct round *to, const struct round *from) {
    to->number = from->number;
    to->began = from->began;
    topic_facts_copy(&to->facts, &from->facts);
}

uint64_t barrier_want_round(struct table *table) {
    if (table->round_wanted <= table->rounds_begun) {
        table->round_wanted = table->rounds_begun + 1;
        monitor_notify(&table->monitor);
    }
    return table->round_wanted;
}

static void confirm_if_reached(struct table *table, const struct round *round) {
    if (table->generation && round->number > table->confirmed_round &&
        strcmp(table->manifest.identity, round->facts.identity) == 0 &&
        table->manifest.partition_count <= round->facts.partition_count &&
        rules_lag(&table->manifest, &round->facts) == 0) {
        table->confirmed_round = round->number;
        table->confirmed = round->began;
    }
}

void barrier_confirm(struct table *table) {
    confirm_if_reached(table, &table->awaited);
    confirm_if_reached(table, &table->latest);
    if (table->confirmed_round == table->latest.number)
        return;
    if (table->awaited.number <= table->confirmed_round)
        round_copy(&table->awaited, &table->latest);
    if (table->reader && table->latest.facts.partition_count > table->manifest.partition_count)
        reader_wake(table->reader);
}

uint64_t table_barrier_ticket(struct table *table) {
    monitor_enter(&table->monitor);
    uint64_t ticket = barrier_want_round(table);
    monitor_leave(&table->monitor);
    return ticket;
}

bool table_barrier_wait(struct table *table, uint64_t ticket, int timeout_ms) {
    int64_t deadline_ms = clock_steady_ms() + timeout_ms;
    monitor_enter(&table->monitor);
    while (table->confirmed_round < ticket && monitor_wait_until(&table->monitor, deadline_ms))
        continue;
    bool passed = table->confirmed_round >= ticket;
    monitor_leave(&table->monitor);
    return passed;
}

void table_barrier_notify(struct table *table, int eventfd) {
    monitor_enter(&table->monitor);
    table->eventfd = eventfd;
    monitor_leave(&table->monitor);
}

struct prober {
    struct table *table;
    struct probe *probe;
    struct round round;
    struct manifest before; /* what was published when the round began */
    int64_t survey_due_ms;
    int64_t retry_ms; /* 0 unless the last round failed */
};

/* Often enough that a healthy table neither goes stale nor seems to have missed deletes. */
static int64_t survey_interval_ms(const struct table *table) {
    int64_t shortest_ms = MIN(table->options->max_staleness_ms,
                              rules_tombstone_retention_ms(table->options, &table->latest.facts));
    return MAX(LEAST_PAUSE_MS, MIN(SURVEY_MS, shortest_ms / 4));
}

static bool await_turn(struct prober *prober) {
    struct table *table = prober->table;
    while (!table->stopping && (prober->retry_ms || table->round_wanted <= table->rounds_begun) &&
           monitor_wait_until(&table->monitor, prober->survey_due_ms))
        continue;
    return !table->stopping;
}

static void accept_round(struct prober *prober, int64_t rebuilds_before) {
    struct table *table = prober->table;
    struct error why;
    if (prober->before.topic && table->rebuilds == rebuilds_before &&
        !rules_same_log(&prober->before, &prober->round.facts, &why))
        table_begin_rebuild(table, why.text);
    round_copy(&table->latest, &prober->round);
    barrier_confirm(table);
}

/* Leaves the monitor while it asks. */
static void run_round(struct prober *prober) {
    struct table *table = prober->table;
    struct round *round = &prober->round;
    round->number = ++table->rounds_begun;
    round->began = (struct moment){clock_steady_ms(), clock_wall_ms()};
    bool survey =
        round->began.steady_ms >= prober->survey_due_ms || round->number <= table->survey_wanted;
    int64_t rebuilds_before = table->rebuilds;
    manifest_copy(&prober->before, &table->manifest);

    monitor_leave(&table->monitor);
    struct error error;
    bool answered = (survey ? probe_survey : probe_ends)(prober->probe, table->options->topic,
                                                         &round->facts, &error);
    monitor_enter(&table->monitor);

    table_note_trouble(table, &table->probe_trouble, answered ? nullptr : &error);
    if (answered)
        accept_round(prober, rebuilds_before);
    prober->retry_ms = answered ? 0 : MIN(LONGEST_RETRY_MS, 2 * prober->retry_ms + LEAST_PAUSE_MS);
    if (survey || !answered)
        prober->survey_due_ms =
            clock_steady_ms() + (answered ? survey_interval_ms(table) : prober->retry_ms);
    table_announce(table);
}

void *prober_run(void *argument) {
    struct table *table = argument;
    struct prober prober = {
        table, .probe = probe_new(table->subject, &table->options->kafka, PROBE_FOR_TABLE)};
    monitor_enter(&table->monitor);
    while (await_turn(&prober))
        run_round(&prober);
    monitor_leave(&table->monitor);
    probe_free(prober.probe);
    topic_facts_clear(&prober.round.facts);
    manifest_clear(&prober.before);
    return nullptr;
}

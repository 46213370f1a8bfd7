#include "kafka/patience.h"

#include <criterion/criterion.h>

enum { LEAST_LOOKS = 30, FOR_EVER = 1000 };

static struct patience patience;
static int64_t now_ms;

static void tear_down() {
    patience_free(&patience);
}

static struct supply look(void *partitions, size_t index) {
    return ((struct supply *)partitions)[index];
}

static bool lasts_after(int64_t wait_ms, struct supply *partitions, size_t count) {
    now_ms += wait_ms;
    return patience_lasts(&patience, now_ms,
                          &(struct supplier){look, partitions, count, LEAST_LOOKS});
}

/* Moves each partition on by its step after every look. Returns how many looks it lasted. */
static int looks_lasted(struct supply partitions[2], const struct supply steps[2]) {
    int looks = 0;
    for (; looks < FOR_EVER && lasts_after(1000, partitions, 2); looks++) {
        for (int i = 0; i < 2; i++) {
            partitions[i].reached += steps[i].reached;
            partitions[i].fetched += steps[i].fetched;
            partitions[i].end += steps[i].end;
        }
    }
    return looks;
}

#define PAIR(...) ((struct supply[2]){__VA_ARGS__})
#define STILL PAIR({0, 0, 0}, {0, 0, 0})

TestSuite(patience, .fini = tear_down);

Test(patience, quiet_and_paused_partitions_are_not_stuck) {
    cr_assert_eq(looks_lasted(PAIR({7, 7, 7}, {5, 0, 5}), STILL), FOR_EVER);
}

Test(patience, a_busy_partition_does_not_hide_a_stuck_one) {
    cr_assert_eq(looks_lasted(PAIR({7, 7, 7}, {5, 6, 5}), PAIR({100, 100, 100}, {0, 1, 0})),
                 LEAST_LOOKS);
}

Test(patience, a_partition_may_wait_while_another_works_off_its_backlog) {
    cr_assert_eq(looks_lasted(PAIR({0, 500, 0}, {0, 9, 0}), PAIR({1, 1, 1}, {0, 0, 0})),
                 500 + LEAST_LOOKS);
}

Test(patience, falling_further_behind_is_not_being_stuck) {
    cr_assert_eq(looks_lasted(PAIR({0, 9, 0}, {0, 9, 0}), PAIR({1, 50, 1}, {2, 50, 2})), FOR_EVER);
}

Test(patience, either_records_or_fetches_are_progress) {
    cr_assert_eq(looks_lasted(PAIR({0, 5000, 0}, {}), PAIR({0, 0, 1}, {})), FOR_EVER);
    cr_assert_eq(looks_lasted(PAIR({0, 5000, 5000}, {}), PAIR({1, 0, 0}, {})), FOR_EVER);
}

Test(patience, a_fetch_position_from_before_a_rewind_hides_nothing) {
    cr_assert_eq(looks_lasted(PAIR({5, 9, 9}, {}), STILL), LEAST_LOOKS);
}

Test(patience, each_new_consumer_gets_longer_until_one_catches_up) {
    cr_assert_eq(looks_lasted(PAIR({0, 9, 0}, {0, 0, 0}), STILL), LEAST_LOOKS);
    cr_assert(lasts_after(1000, nullptr, 0)); /* while it joins its group */
    cr_assert_eq(looks_lasted(PAIR({0, 9, 0}, {0, 0, 0}), STILL), 2 * LEAST_LOOKS);
    cr_assert_eq(looks_lasted(PAIR({9, 9, 9}, {0, 0, 0}), STILL), FOR_EVER);
    cr_assert_eq(looks_lasted(PAIR({9, 20, 9}, {0, 0, 0}), STILL), LEAST_LOOKS);
}

Test(patience, a_long_absence_is_one_look) {
    struct supply *stuck = PAIR({0, 9, 0}, {});
    cr_assert(lasts_after(1000, stuck, 2));
    cr_assert(lasts_after(900000, stuck, 2));
    for (int millisecond = 1; millisecond < 1000; millisecond++)
        cr_assert(lasts_after(1, stuck, 2));
    cr_assert_eq(looks_lasted(stuck, STILL), LEAST_LOOKS - 2);
}

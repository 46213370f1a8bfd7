/* When a table that is behind may go on from its rows. */
#include "table/rules.h"

#include <criterion/criterion.h>

constexpr int64_t HOUR_MS = 3600000;

enum { NOT_COMPACTED = 0, UNREADABLE = -1, NO_SETTING = -1 };

static struct topic_facts keeping_deletes_for(int hours) {
    return (struct topic_facts){
        .settings = {
            .known = hours != UNREADABLE,
            .compacted = hours != NOT_COMPACTED,
            .tombstone_retention_ms = hours > 0 ? hours * HOUR_MS : DEFAULT_TOMBSTONE_RETENTION_MS,
        }};
}

/* All in hours: what the topic kept deletes for, then and now, and the table's own setting. */
static bool may_go_on(int then, int now, int setting, int away) {
    struct topic_facts facts = keeping_deletes_for(now);
    struct table_options options = {.tombstone_retention_ms =
                                        setting == NO_SETTING ? TABLE_UNSET : setting * HOUR_MS};
    return rules_deletes_kept(&(struct manifest){.deletes_kept_ms = then * HOUR_MS}, &options,
                              &facts, away * HOUR_MS, &(struct error){});
}

Test(deletes, are_kept_for_the_shorter_of_then_and_now) {
    cr_assert(may_go_on(5, 9, NO_SETTING, 4));
    cr_assert_not(may_go_on(5, 9, NO_SETTING, 6));
    cr_assert_not(may_go_on(9, 5, NO_SETTING, 6));
    cr_assert_not(may_go_on(5, NOT_COMPACTED, NO_SETTING, 6));
    cr_assert_not(may_go_on(NOT_COMPACTED, 5, NO_SETTING, 6));
    cr_assert_not(may_go_on(5, UNREADABLE, NO_SETTING, 6));
    cr_assert(may_go_on(100, NOT_COMPACTED, NO_SETTING, 50));
    cr_assert(may_go_on(NOT_COMPACTED, NOT_COMPACTED, NO_SETTING, 1000));
}

Test(deletes, are_kept_as_long_as_the_tables_own_setting_says) {
    cr_assert(may_go_on(5, UNREADABLE, 50, 40));
    cr_assert_not(may_go_on(50, 50, 5, 6));
}

Test(deletes, cannot_be_judged_from_a_date_far_ahead) {
    cr_assert(may_go_on(5, 5, NO_SETTING, -1));
    cr_assert_not(may_go_on(5, 5, NO_SETTING, -6));
}

static bool is_noted(int then, int now, int lag) {
    struct topic_facts facts = keeping_deletes_for(now);
    facts.partition_count = 1;
    facts.ranges = &(struct offset_range){.end = lag};
    return rules_retention_has_changed(&(struct manifest){.deletes_kept_ms = then * HOUR_MS},
                                       &facts);
}

Test(retention, counts_at_once_if_shorter_and_else_when_all_is_read) {
    cr_assert(is_noted(9, 5, 1));
    cr_assert(is_noted(NOT_COMPACTED, 5, 1));
    cr_assert_not(is_noted(5, 9, 1));
    cr_assert_not(is_noted(5, NOT_COMPACTED, 1));
    cr_assert(is_noted(5, 9, 0));
    cr_assert_not(is_noted(5, 5, 0));
    cr_assert_not(is_noted(5, UNREADABLE, 0));
}

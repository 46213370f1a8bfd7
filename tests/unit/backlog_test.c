/* What a connection's buffers hold between its turns. */
#include "rpc/backlog.h"

#include <criterion/criterion.h>

static struct backlog backlog;
static struct buffer spare;
static size_t added, taken;

static void release() {
    buffer_free(&backlog.buffer);
    buffer_free(&spare);
}

TestSuite(backlog, .fini = release);

static char byte_at(size_t position) {
    return (char)(position % 127);
}

static void turn(size_t to_add, size_t to_take) {
    backlog_borrow(&backlog, &spare);
    while (to_add--)
        buffer_append_byte(&backlog.buffer, byte_at(added++));
    backlog.taken += to_take;
    taken += to_take;
    backlog_tidy(&backlog, &spare);

    struct ktable_bytes left = backlog_pending(&backlog);
    cr_assert_eq(left.size, added - taken);
    size_t intact = 0;
    while (intact < left.size && left.data[intact] == byte_at(taken + intact))
        intact++;
    cr_assert_eq(intact, left.size);
    cr_assert_leq(backlog.buffer.capacity, left.size ? 4 * left.size + 128 : 0);
}

Test(backlog, the_last_byte_of_a_large_message_does_not_keep_its_room) {
    turn(5000000, 0);
    turn(0, 2000000);
    turn(0, 2999999);
    cr_assert_null(spare.data);
    turn(0, 1);
}

Test(backlog, the_first_byte_of_a_message_does_not_keep_the_spare) {
    turn(100000, 100000);
    const char *lent = spare.data;
    cr_assert_not_null(lent);
    turn(1, 0);
    cr_assert_eq(spare.data, lent);
}

Test(backlog, one_that_never_empties_does_not_grow) {
    turn(1000, 0);
    for (int i = 0; i < 100; i++)
        turn(300, 300);
}

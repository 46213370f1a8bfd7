#include "base/suggest.h"

#include <criterion/criterion.h>

static const char *nearest(const char *typed) {
    struct suggestion suggestion = {.typed = slice_of(typed)};
    suggestion_offer(&suggestion, "keep_if");
    suggestion_offer(&suggestion, "drop_if");
    suggestion_offer(&suggestion, "to");
    return suggestion.nearest;
}

Test(suggest, names_the_nearest_whatever_the_case) {
    cr_assert_str_eq(nearest("dorp_if"), "drop_if");
    cr_assert_str_eq(nearest("KEEPIF"), "keep_if");
}

Test(suggest, stays_silent_when_nothing_is_near) {
    cr_assert_null(nearest("bootstrap"));
}

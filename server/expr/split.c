/* split() as Java's String.split does it for a plain separator, and `in split()` without a list. */
#include "expr/node.h"

#include "base/utf8.h"

/* Empty items at the end are dropped, but empty text is one empty item. */
struct splitter {
    struct slice rest; /* null after the last item */
    struct slice separator;
    size_t empties; /* to be given before `held` */
    struct slice held;
};

static struct slice cut_item(struct splitter *splitter) {
    struct slice rest = splitter->rest;
    struct slice separator = splitter->separator;
    const char *end = separator.size == 1
                          ? memchr(rest.data, separator.data[0], rest.size)
                          : memmem(rest.data, rest.size, separator.data, separator.size);
    if (!end) {
        splitter->rest = (struct slice){};
        return rest;
    }
    size_t size = (size_t)(end - rest.data);
    splitter->rest = (struct slice){end + separator.size, rest.size - size - separator.size};
    return (struct slice){rest.data, size};
}

static inline bool next_item(struct splitter *splitter, struct slice *item) {
    while (!splitter->held.data && splitter->rest.data) {
        struct slice cut = cut_item(splitter);
        if (cut.size)
            splitter->held = cut;
        else
            splitter->empties++;
    }
    if (!splitter->held.data)
        return false;
    if (splitter->empties) {
        splitter->empties--;
        *item = SLICE("");
    } else {
        *item = splitter->held;
        splitter->held = (struct slice){};
    }
    return true;
}

/* Text from no row has no items. Any other null is put in `unknown`, which is otherwise false. */
static bool start_splitting(const struct expr *split, struct evaluation *evaluation,
                            struct splitter *splitter, struct value *unknown) {
    struct value text;
    struct value separator;
    if (!expr_evaluate(split->operands, TYPE_TEXT, evaluation, &text) ||
        !expr_evaluate(split->operands->next, TYPE_TEXT, evaluation, &separator))
        return false;
    *splitter = (struct splitter){.separator = separator.bytes};
    *unknown = value_boolean(false);
    if (text.kind == VALUE_NULL && text.cause == NULL_NO_ROW)
        return true;
    if (text.kind == VALUE_NULL)
        *unknown = text;
    if (separator.kind == VALUE_NULL)
        keep_worse_null(unknown, &separator);
    if (unknown->kind == VALUE_NULL)
        return true;
    if (!separator.bytes.size)
        return refuse(split, evaluation, "has an empty separator");
    if (text.bytes.size)
        splitter->rest = text.bytes;
    else
        splitter->held = SLICE("");
    return true;
}

static bool evaluate_split(const struct expr *expr, struct evaluation *evaluation,
                           struct value *result) {
    struct splitter splitter;
    if (!start_splitting(expr, evaluation, &splitter, result))
        return false;
    if (result->kind == VALUE_NULL)
        return true;

    struct packer *packer = &evaluation->packer;
    packer_reset(packer);
    packer_open(packer, VALUE_ARRAY);
    for (struct value item = value_text(SLICE("")); next_item(&splitter, &item.bytes);) {
        if (!utf8_is_valid(item.bytes))
            return refuse(expr, evaluation, "has an item that is not valid UTF-8");
        packer_scalar(packer, &item);
    }
    packer_close(packer);
    struct slice packed = arena_copy(&evaluation->scratch, buffer_slice(&packer->packed));
    *result = value_of(VALUE_ARRAY, packed);
    return true;
}

static bool evaluate_in_split(const struct expr *expr, struct evaluation *evaluation,
                              struct value *result) {
    struct value sought;
    struct splitter splitter;
    struct slice item;
    if (!expr_evaluate(expr->operands, TYPE_TEXT, evaluation, &sought) ||
        !start_splitting(expr->operands->next, evaluation, &splitter, result))
        return false;
    if (sought.kind == VALUE_NULL) {
        if (result->kind == VALUE_NULL || next_item(&splitter, &item))
            keep_worse_null(result, &sought);
        return true;
    }
    while (next_item(&splitter, &item))
        if (slice_equal(item, sought.bytes)) {
            *result = value_boolean(true);
            break;
        }
    return true;
}

/* clang-format off */
const struct operation
    operation_split = {"split", 2, 2, TYPE_LIST, {TYPE_TEXT, TYPE_TEXT}, .evaluate = evaluate_split},
    operation_in_split = {"in", 2, 2, TYPE_BOOLEAN, {TYPE_TEXT, TYPE_LIST}, .evaluate = evaluate_in_split};
/* clang-format on */

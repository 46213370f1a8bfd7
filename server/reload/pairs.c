#include "reload/pairs.h"

#include "reload/interrupt.h"

bool pairs_visit(struct entry_source left, struct entry_source right, pair_visitor *visit,
                 void *context, struct error *error) {
    const struct entry none = {};
    struct entry a;
    struct entry b;
    for (int order = 0; uninterrupted(error);) {
        if ((order <= 0 && !left.next(left.context, &a, error)) ||
            (order >= 0 && !right.next(right.context, &b, error)))
            return false;
        if (!a.key.data && !b.key.data)
            return true;
        order = !a.key.data ? 1 : !b.key.data ? -1 : slice_compare(a.key, b.key);
        if (!visit(context, order <= 0 ? a : none, order >= 0 ? b : none, error))
            return false;
    }
    return false;
}

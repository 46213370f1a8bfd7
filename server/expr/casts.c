/* From one kind of value to another. A cast that cannot be made is an error, never a null. */
#include "expr/node.h"

#include "base/iso8601.h"
#include "base/utf8.h"
#include "value/json_writer.h"
#include "value/number.h"

#include <math.h>

static bool apply_text(const struct call *call, struct value *result) {
    const struct value *value = &call->arguments[0];
    struct arena *scratch = &call->evaluation->scratch;
    if (!value_is_container(value)) {
        *result = value_text(value_spell(value, arena_take(scratch, sizeof(struct spelling))));
        return true;
    }
    struct buffer *json = &call->evaluation->json;
    json->size = 0;
    if (!json_write(json, value))
        return refuse(call->expr->operands, call->evaluation, "is damaged");
    *result = value_text(arena_copy(scratch, buffer_slice(json)));
    return true;
}

static bool read_number(const struct call *call, struct value *number) {
    *number = call->arguments[0];
    if (number->kind == VALUE_TEXT) {
        struct slice digits = text_trim(number->bytes);
        if (number_is_valid(digits))
            *number = value_digits(digits);
    }
    return value_is_number(number) ||
           refuse(call->expr, call->evaluation, "was given %s that is not a number",
                  value_kind_name(number->kind));
}

static bool apply_long(const struct call *call, struct value *result) {
    struct value number;
    struct whole_part whole;
    if (!read_number(call, &number))
        return false;
    *result = value_integer(0);
    if (!number_whole_part(&number, &whole) || !whole_part_to_integer(whole, &result->integer))
        return refuse(call->expr, call->evaluation, "does not fit in 64 bits");
    return whole.exact || call->arguments[0].kind != VALUE_TEXT ||
           refuse(call->expr, call->evaluation, "was given text that is not a whole number");
}

static bool apply_double(const struct call *call, struct value *result) {
    struct value number;
    if (!read_number(call, &number))
        return false;
    *result = value_real(number_to_real(&number));
    return isfinite(result->real) ||
           refuse(call->expr, call->evaluation, "does not fit in a double");
}

static bool apply_millis(const struct call *call, struct value *result) {
    const struct value *time = &call->arguments[0];
    *result = value_integer(0);
    return (time->kind == VALUE_TEXT && iso8601_parse(text_trim(time->bytes), &result->integer)) ||
           refuse(call->expr, call->evaluation,
                  "was given %s that is not an ISO 8601 time such as 2024-05-01T12:30:00Z",
                  value_kind_name(time->kind));
}

static bool apply_iso8601(const struct call *call, struct value *result) {
    struct spelling *room = arena_take(&call->evaluation->scratch, sizeof *room);
    *result = value_text(iso8601_spell(call->arguments[0].integer, room));
    return result->bytes.data ||
           refuse(call->expr, call->evaluation,
                  "is outside the years 0 to 9999; it takes milliseconds since 1970");
}

/* clang-format off */
const struct operation
    operation_text = {"text", 1, 1, TYPE_TEXT, {TYPE_ANY}, .apply = apply_text},
    operation_long = {"long", 1, 1, TYPE_NUMBER, {TYPE_SCALAR}, .apply = apply_long},
    operation_double = {"double", 1, 1, TYPE_NUMBER, {TYPE_SCALAR}, .apply = apply_double},
    operation_millis = {"millis", 1, 1, TYPE_NUMBER, {TYPE_SCALAR}, .apply = apply_millis},
    operation_iso8601 = {"iso8601", 1, 1, TYPE_TEXT, {TYPE_INTEGER}, .apply = apply_iso8601};
/* clang-format on */

#include "base/utf8.h"
#include "reload/intake.h"
#include "reload/members.h"

static bool take_line(struct intake *intake, struct row_decoder *decoder, struct slice line,
                      struct error *error) {
    int64_t number = intake->lines.number;
    struct row_change change;
    if (!row_decode(decoder, &(struct record){.key = SLICE(""), .value = line}, &change, error))
        return false;
    struct slice value = change.row.value;
    if (change.row.kind == ROW_BAD)
        return fail_on_line(error, number, "%.*s; JSON Lines has one object on each line",
                            SLICE_ARGS(value));
    struct slice members = change.row.kind == ROW_PRESENT ? members_of_row(value) : value;
    if (!members.data)
        return fail_on_line(error, number, "it is not a JSON object");
    return intake->take(intake->context, number, members, error);
}

bool intake_json_lines(struct intake *intake, struct slice first, const struct row_format *format,
                       struct error *error) {
    struct row_decoder *decoder = row_decoder_new(format);
    bool going = true;
    for (struct slice line = first; going && line.data;)
        going = (text_trim(line).size == 0 || take_line(intake, decoder, line, error)) &&
                lines_next(&intake->lines, &line, error);
    row_decoder_free(decoder);
    return going;
}

#include "base/typed.h"
#include "client/command/output.h"

struct listing {
    struct row_printer printer;
    int64_t rows_left;
};

static bool print_row(void *context, struct ktable_bytes key, const struct ktable_row *row) {
    struct listing *listing = context;
    print_keyed_row(&listing->printer, key, row);
    return --listing->rows_left > 0 && !ferror_unlocked(stdout);
}

static enum exit_status scan(const struct invocation *invocation, struct ktable_bytes prefix) {
    struct listing listing = {row_printer_of(invocation), INT64_MAX};
    const char *limit = option_text(invocation, OPTION_LIMIT);
    if (limit && !typed_number(limit, 1, INT64_MAX, &listing.rows_left))
        return complain("--limit takes a whole number from 1 up");
    enum ktable_code code = ktable_scan(invocation->client, invocation->arguments[0], prefix,
                                        listing.printer.options, print_row, &listing);
    return code == KTABLE_OK ? row_printer_finish(&listing.printer)
                             : complain_of_request(invocation->client, code);
}

static enum exit_status run_scan(const struct invocation *invocation) {
    const char *text = invocation->arguments[1];
    struct buffer prefix = {};
    enum exit_status status = parse_key(invocation, slice_of(text ? text : ""), &prefix)
                                  ? scan(invocation, bytes_of(buffer_slice(&prefix)))
                                  : complain("the prefix " NOT_HEX);
    buffer_free(&prefix);
    return status;
}

const struct command scan_command = {
    .name = "scan",
    .arguments = "TABLE [PREFIX]",
    .summary = "Print the rows whose keys start with a prefix.",
    .details =
        "Each row is a line of JSON, as from get, in the order of the keys' bytes. A row that\n"
        "changes meanwhile is shown as it was or as it is. The exit status is 1 if there are\n"
        "no such rows.\n",
    .examples = "ktable scan blacklist user4\n"
                "ktable scan blacklist --limit 10 --meta\n",
    .fewest = 1,
    .most = 2,
    .options = TAKES(HEX) | TAKES(FRESH) | TAKES(STALE) | TAKES(META) | TAKES(LIMIT),
    .timeout_ms = KTABLE_DEFAULT_TIMEOUT_MS,
    .run = run_scan,
};

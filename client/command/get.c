#include "base/memory.h"
#include "base/utf8.h"
#include "client/command/output.h"

#include <unistd.h>

enum { READ_BYTES = 64 << 10 };

/* Keys gathered for one round trip. */
struct batch {
    const struct invocation *invocation;
    struct row_printer printer;
    struct buffer bytes; /* the keys, end to end */
    size_t count;
    bool told_of_spaces;
    struct ktable_bytes keys[KTABLE_MAX_KEYS];
    struct ktable_row rows[KTABLE_MAX_KEYS];
};

/* Asks for half at a time when the keys or their rows are too large together. */
static bool look_up(struct batch *batch, const struct ktable_bytes *keys, size_t count) {
    struct ktable *client = batch->invocation->client;
    enum ktable_code code = ktable_mget(client, batch->invocation->arguments[0], keys, count,
                                        batch->printer.options, batch->rows);
    size_t half = count / 2;
    if (code == KTABLE_TOO_LARGE && half)
        return look_up(batch, keys, half) && look_up(batch, keys + half, count - half);
    if (code != KTABLE_OK) {
        complain_of_request(client, code);
        return false;
    }
    for (size_t i = 0; i < count; i++)
        print_keyed_row(&batch->printer, keys[i], &batch->rows[i]);
    return true;
}

static bool flush_batch(struct batch *batch) {
    const char *data = buffer_slice(&batch->bytes).data;
    for (size_t i = 0; i < batch->count; i++) {
        batch->keys[i].data = data;
        data += batch->keys[i].size;
    }
    bool answered = look_up(batch, batch->keys, batch->count);
    batch->count = batch->bytes.size = 0;
    return answered && fflush(stdout) == 0;
}

/* The place, as in line 3, is for a complaint. */
static bool add_key(struct batch *batch, struct slice text, const char *place, size_t number) {
    size_t start = batch->bytes.size;
    if (!parse_key(batch->invocation, text, &batch->bytes)) {
        complain("%s %zu " NOT_HEX, place, number);
        return false;
    }
    batch->keys[batch->count++].size = batch->bytes.size - start;
    return batch->count < KTABLE_MAX_KEYS || flush_batch(batch);
}

/* A sign that the file is saved in a way that would make its keys "not found"; or null. */
static const char *fault_of(struct slice line) {
    return memchr(line.data, '\0', line.size)   ? "has a NUL byte, as UTF-16 text does"
           : memchr(line.data, '\r', line.size) ? "has a carriage return inside it"
           : !utf8_is_valid(line)               ? "is not UTF-8"
                                                : nullptr;
}

static bool add_line(struct batch *batch, struct slice line, size_t number) {
    line = utf8_without_mark(line); /* on any line, since files are joined with cat */
    if (line.size && line.data[line.size - 1] == '\r')
        line.size--;
    const char *fault = fault_of(line);
    if (fault) {
        complain("line %zu %s; give lines of UTF-8, or use --hex", number, fault);
        return false;
    }
    if (!batch->told_of_spaces && text_trim(line).size < line.size) {
        complain("line %zu begins or ends with a space, which counts as part of the key", number);
        batch->told_of_spaces = true;
    }
    return !line.size || add_key(batch, line, "line", number);
}

/* Takes the whole lines out of the input. None ends before `from`. */
static bool add_lines(struct batch *batch, struct buffer *input, size_t from, size_t *lines) {
    char *line = input->data, *end = line + input->size;
    for (char *at = line + from; (at = memchr(at, '\n', (size_t)(end - at))); line = ++at)
        if (!add_line(batch, (struct slice){line, (size_t)(at - line)}, ++*lines))
            return false;
    input->size = (size_t)(end - line);
    if (line != input->data)
        memmove(input->data, line, input->size);
    if (input->size > 2 * WIRE_MAX_REQUEST_BYTES) {
        complain("line %zu is too long for a key", *lines + 1);
        return false;
    }
    return true;
}

/* Whatever one read brings is answered before the next, so a slow writer is not kept waiting. */
static bool add_input(struct batch *batch) {
    struct buffer input = {};
    size_t lines = 0;
    bool going = true;
    for (ssize_t size = 1; going && size;) {
        size_t from = input.size;
        size = read(STDIN_FILENO, buffer_reserve(&input, READ_BYTES), READ_BYTES);
        if (size < 0) {
            complain("cannot read the keys: %m");
            going = false;
            break;
        }
        input.size += (size_t)size;
        if (size == 0)
            buffer_append_byte(&input, '\n');
        going = add_lines(batch, &input, from, &lines) && (!batch->count || flush_batch(batch));
    }
    buffer_free(&input);
    return going;
}

static bool add_arguments(struct batch *batch) {
    const struct invocation *invocation = batch->invocation;
    for (size_t i = 1; i < invocation->argument_count; i++)
        if (!add_key(batch, slice_of(invocation->arguments[i]), "key", i))
            return false;
    return !batch->count || flush_batch(batch);
}

static enum exit_status get_many(const struct invocation *invocation, bool from_input) {
    struct batch *batch = allocate(1, sizeof *batch);
    batch->invocation = invocation;
    batch->printer = row_printer_of(invocation);
    /* An empty batch first tells of a wrong table before any key is typed, or if none is. */
    bool answered = from_input ? flush_batch(batch) && add_input(batch) : add_arguments(batch);
    enum exit_status status = answered ? row_printer_finish(&batch->printer) : EXIT_TROUBLE;
    buffer_free(&batch->bytes);
    free(batch);
    return status;
}

static enum exit_status get_one(const struct invocation *invocation, struct ktable_bytes key) {
    struct row_printer printer = row_printer_of(invocation);
    struct ktable_row row =
        ktable_get(invocation->client, invocation->arguments[0], key, printer.options);
    if (row.answer == KTABLE_ERROR)
        return complain_of_request(invocation->client, row.code);
    return row.answer == KTABLE_FOUND ? print_bare_row(&printer, &row) : EXIT_NO;
}

static enum exit_status run_get(const struct invocation *invocation) {
    const char *first = invocation->arguments[1];
    bool from_input = !first || (invocation->argument_count == 2 && !invocation->literal &&
                                 strcmp(first, "-") == 0);
    if (from_input || invocation->argument_count > 2 || option_text(invocation, OPTION_JSON))
        return get_many(invocation, from_input);
    struct buffer key = {};
    enum exit_status status = parse_key(invocation, slice_of(first), &key)
                                  ? get_one(invocation, bytes_of(buffer_slice(&key)))
                                  : complain("the key " NOT_HEX);
    buffer_free(&key);
    return status;
}

const struct command get_command = {
    .name = "get",
    .arguments = "TABLE [KEY]...",
    .summary = "Print the rows of keys, as JSON.",
    .details =
        "One KEY prints its value, or nothing. Several keys, or --json, print a line each\n"
        "with \"key\", \"found\" and \"value\"; an unreadable row has \"error\" and \"message\"\n"
        "instead. With no KEY, or with -, each line of standard input that is not empty is\n"
        "a key. The exit status is 0 if any was found, 1 if none was, and 2 on any error.\n",
    .examples = "ktable get blacklist user42\n"
                "ktable get blacklist --fresh --meta user42 user43\n"
                "ktable get blacklist --hex 00ff10\n"
                "ktable get blacklist < keys.txt | jq -r 'select(.found) | .key'\n",
    .fewest = 1,
    .most = ANY_NUMBER,
    .options = TAKES(HEX) | TAKES(FRESH) | TAKES(STALE) | TAKES(META) | TAKES(JSON),
    .timeout_ms = KTABLE_DEFAULT_TIMEOUT_MS,
    .run = run_get,
};

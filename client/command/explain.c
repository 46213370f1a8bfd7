#include "base/typed.h"
#include "client/command/output.h"

static bool write_key(const struct invocation *invocation, msgpack_packer *packer) {
    struct buffer key = {};
    bool parsed = parse_key(invocation, slice_of(invocation->arguments[1]), &key);
    msgpack_pack_bin_with_body(packer, key.data, key.size);
    buffer_free(&key);
    if (!parsed)
        complain("the key " NOT_HEX);
    return parsed;
}

static bool write_value(const char *text, msgpack_packer *packer) {
    if (strcmp(text, "-") != 0) {
        msgpack_pack_bin_with_body(packer, text, strlen(text));
        return true;
    }
    /* One byte more than a request can take is enough to have it refused. */
    struct buffer value = {};
    size_t most = WIRE_MAX_REQUEST_BYTES + 1;
    value.size = fread(buffer_reserve(&value, most), 1, most, stdin);
    msgpack_pack_bin_with_body(packer, value.data, value.size);
    buffer_free(&value);
    if (ferror(stdin))
        complain("cannot read the value: %m");
    return !ferror(stdin);
}

/* As in kcat, a name alone is a header whose value is null. */
static void write_headers(const struct invocation *invocation, msgpack_packer *packer) {
    size_t count = 0;
    for (size_t i = 0; i < invocation->option_count; i++)
        count += invocation->options[i].id == OPTION_HEADER;
    wire_write_text(packer, "headers");
    msgpack_pack_map(packer, count);
    for (size_t i = 0; i < invocation->option_count; i++) {
        if (invocation->options[i].id != OPTION_HEADER)
            continue;
        const char *name = invocation->options[i].text, *equals = strchrnul(name, '=');
        msgpack_pack_bin_with_body(packer, name, (size_t)(equals - name));
        if (*equals)
            msgpack_pack_bin_with_body(packer, equals + 1, strlen(equals + 1));
        else
            msgpack_pack_nil(packer);
    }
}

static bool write_options(const struct invocation *invocation, msgpack_packer *packer) {
    const char *topic = option_text(invocation, OPTION_TOPIC);
    const char *timestamp = option_text(invocation, OPTION_TIMESTAMP);
    msgpack_pack_map(packer, 1U + !!topic + !!timestamp);
    write_headers(invocation, packer);
    if (topic) {
        wire_write_text(packer, "topic");
        wire_write_text(packer, topic);
    }
    if (!timestamp)
        return true;
    int64_t milliseconds;
    if (!typed_number(timestamp, 0, INT64_MAX, &milliseconds)) {
        complain("--timestamp takes milliseconds since 1970");
        return false;
    }
    wire_write_text(packer, "timestamp");
    msgpack_pack_int64(packer, milliseconds);
    return true;
}

static void print_line(const char *label, struct ktable_bytes text) {
    fputs(label, stdout);
    print_safely(stdout, text);
    putchar('\n');
}

static void print_step(struct wire_reader step) {
    print_line("", text_field(step, "summary"));
    struct wire_reader row = wire_field(wire_field(step, "row"), "value");
    struct ktable_bytes value;
    if (wire_is(text_field(step, "result"), "row") && wire_read_value(&row, &value)) {
        fputs("    ", stdout);
        print_json(value);
    }
}

static void print_output_part(struct wire_reader output, const char *label, const char *name) {
    struct wire_reader field = wire_field(output, name);
    struct ktable_bytes bytes;
    if (wire_read_bytes(&field, &bytes))
        print_line(label, bytes);
}

static void print_explanation(struct wire_reader result) {
    struct wire_reader steps = wire_field(result, "steps");
    size_t count = 0;
    wire_read_count(&steps, WIRE_ARRAY, &count);
    for (struct ktable_bytes step; count-- && wire_read_value(&steps, &step);)
        print_step(wire_reader_of(step));
    print_line("", text_field(result, "summary"));
    struct wire_reader output = wire_field(result, "output");
    print_output_part(output, "    key:   ", "key");
    print_output_part(output, "    value: ", "value");
}

static enum exit_status run_explain(const struct invocation *invocation) {
    struct params params;
    params_begin(&params);
    msgpack_pack_array(&params.packer, 4);
    wire_write_text(&params.packer, invocation->arguments[0]);
    if (!write_key(invocation, &params.packer) ||
        !write_value(invocation->arguments[2], &params.packer) ||
        !write_options(invocation, &params.packer)) {
        buffer_free(&params.bytes);
        return EXIT_TROUBLE;
    }
    struct wire_reader result;
    if (!params_send(&params, invocation, "explain", &result))
        return EXIT_TROUBLE;
    print_explanation(result);
    return EXIT_YES;
}

const struct command explain_command = {
    .name = "explain",
    .arguments = "STREAM KEY VALUE",
    .summary = "Show what a stream would do with a message, step by step.",
    .details =
        "The steps run against the live tables, and nothing is written or counted. A VALUE of\n"
        "- is read from standard input. The output of a message that passes is shown only\n"
        "to the server's user and root, since it can be made with a secret.\n",
    .examples = "ktable explain messages user42 '{\"id\":1,\"hash\":\"h1\",\"amount\":5}'\n"
                "ktable explain messages -H source=web user42 - < message.json\n",
    .fewest = 3,
    .most = 3,
    .options = TAKES(HEX) | TAKES(HEADER) | TAKES(TOPIC) | TAKES(TIMESTAMP),
    .timeout_ms = CONTROL_TIMEOUT_MS,
    .run = run_explain,
};

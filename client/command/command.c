#include "client/command/command.h"

#include "client/command/output.h"

#include <ctype.h>

#define COMMAND_ADDRESS(name) &name##_command,
const struct command *const commands[] = {COMMANDS(COMMAND_ADDRESS) nullptr};

#define OPTION_SPEC(id, ...) {__VA_ARGS__},
const struct option_spec option_specs[OPTION_COUNT] = {OPTIONS(OPTION_SPEC)};

const char *option_text(const struct invocation *invocation, enum option_id id) {
    for (size_t i = invocation->option_count; i--;)
        if (invocation->options[i].id == id)
            return invocation->options[i].text;
    return nullptr;
}

static int hex_digit(unsigned char digit) {
    return isdigit(digit) ? digit - '0' : isxdigit(digit) ? tolower(digit) - 'a' + 10 : -1;
}

bool parse_key(const struct invocation *invocation, struct slice text, struct buffer *key) {
    if (!option_text(invocation, OPTION_HEX)) {
        buffer_append_slice(key, text);
        return true;
    }
    size_t at = slice_starts_with(text, SLICE("0x")) ? 2 : 0;
    for (; at + 1 < text.size; at += 2) {
        int high = hex_digit(text.data[at]), low = hex_digit(text.data[at + 1]);
        if (high < 0 || low < 0)
            return false;
        buffer_append_byte(key, (char)(high << 4 | low));
    }
    return at == text.size;
}

void params_begin(struct params *params) {
    params->bytes = (struct buffer){};
    msgpack_packer_init(&params->packer, &params->bytes, buffer_write);
}

bool params_send(struct params *params, const struct invocation *invocation, const char *method,
                 struct wire_reader *result) {
    struct ktable_bytes answer = {};
    enum ktable_code code =
        ktable_call(invocation->client, method, bytes_of(buffer_slice(&params->bytes)), &answer);
    buffer_free(&params->bytes);
    *result = wire_reader_of(answer);
    if (code != KTABLE_OK)
        complain_of_request(invocation->client, code);
    return code == KTABLE_OK;
}

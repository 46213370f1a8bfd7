/* Any bytes as a message are refused, or give the same fields whether picked or read whole, and
 * JSON that reads back the same. The readers are kept, so that what one input leaves behind shows
 * in the next. */
#include "fuzz.h"

#include "format/envelope.h"
#include "format/picker.h"
#include "format/stored_row.h"
#include "value/json_writer.h"

static struct json_reader *reader;
static struct picks picks[3] = {
    {.rest = REST_TO_READ}, {.rest = REST_UNWANTED}, {.rest = REST_TO_WRITE}};
static struct picker whole, picked, copied, again;
static struct buffer first, second, row;

static void set_up() {
    reader = json_reader_new();
    for (int i = 0; i < 3; i++) {
        name_set_add(&picks[i].fields, SLICE("a"));
        name_set_add(&picks[i].fields, SLICE("b"));
    }
    picker_init(&whole, &picks[0]);
    picker_init(&picked, &picks[1]);
    picker_init(&copied, &picks[2]);
    picker_init(&again, &picks[0]);
}

static bool read_into(struct picker *picker, struct slice text) {
    struct error error;
    if (!envelope_read(reader, text, &picker->sink, &error))
        return false;
    picker_finish(picker);
    return true;
}

static void require_same(const struct value *a, const struct value *b) {
    first.size = second.size = 0;
    require(json_write(&first, a) && json_write(&second, b));
    require(slice_equal(buffer_slice(&first), buffer_slice(&second)));
}

static void require_round_trip(const struct value *value) {
    struct value stored;
    struct error error;
    require(stored_row_read(stored_row_encode(value, &row), &stored));
    require_same(value, &stored);
    require(stored_row_to_wire(stored_row_encode(value, &row), &second));

    struct buffer json = {};
    require(json_write(&json, &stored) &&
            json_read(reader, buffer_slice(&json), &whole.sink, &error));
    picker_finish(&whole);
    require_same(&stored, &whole.root);
    buffer_free(&json);
}

/* The members that `*` copies must read back as the object that was read whole. */
static void require_same_copy() {
    struct buffer json = {};
    struct error error;
    buffer_append_byte(&json, '{');
    picker_write_members(&copied, &(struct name_set){}, &json);
    json_close(&json, '}');
    require(!memchr(json.data, '\n', json.size));
    require(json_read(reader, buffer_slice(&json), &again.sink, &error));
    picker_finish(&again);
    require_same(&whole.root, &again.root);
    buffer_free(&json);
}

/* Within a field that is not wanted, the text meets the short cut past yajl. Unless it holds
 * a lone surrogate, it must be judged there just as yajl judges it. */
static void require_same_judgement(struct slice text) {
    struct buffer message = {};
    struct error error;
    buffer_printf(&message, "{\"unwanted\":");
    buffer_append_slice(&message, text);
    buffer_printf(&message, ",\"a\":1}");
    bool skipped = read_into(&picked, buffer_slice(&message));
    bool read = json_read(reader, buffer_slice(&message), &whole.sink, &error);
    require(read == skipped || (skipped && strstr(error.text, "lone surrogate")));
    if (read) {
        picker_finish(&whole);
        require_same(&whole.fields[0], &picked.fields[0]);
    }
    buffer_free(&message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct slice text = {(const char *)data, size};
    if (!reader)
        set_up();
    stored_row_to_json(text, &first);
    stored_row_to_wire(text, &first);
    first.size = 0;

    require_same_judgement(text);
    bool was_picked = read_into(&picked, text);
    bool was_copied = read_into(&copied, text);
    require(was_copied == read_into(&whole, text));
    if (was_copied) {
        require(was_picked);
        if (whole.root.kind == VALUE_OBJECT)
            require_same_copy();
        for (int i = 0; i < 2; i++)
            require_same(&whole.fields[i], &picked.fields[i]);
        require_round_trip(&whole.root);
        struct error error; /* yajl sees nothing of a wrapper but its payload */
        require(json_read(reader, text, &whole.sink, &error) ||
                strstr(error.text, "lone surrogate"));
    }
    return 0;
}

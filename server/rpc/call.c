#include "rpc/call.h"

#include "base/clock.h"
#include "base/utf8.h"

#include <inttypes.h>

void call_begin(struct call *call, struct service *service, bool trusted, struct buffer *reply) {
    *call = (struct call){.service = service, .trusted = trusted, .reply = reply};
    msgpack_packer_init(&call->result, reply, buffer_write);
}

static void close_view(struct call *call) {
    if (call->view)
        view_close(call->view);
    call->view = nullptr;
}

void call_end(struct call *call, int64_t read_at_us) {
    close_view(call);
    if (call->lookups)
        service_time_lookups(call->service, call->lookups, clock_steady_us() - read_at_us);
}

struct view *call_view(struct call *call, const struct served_table *table, bool accept_stale) {
    if (call->view && call->viewed == table && call->view_accepts_stale == accept_stale)
        return call->view;
    close_view(call);
    struct freshness freshness = {.ticket = call->ticket, .accept_stale = accept_stale};
    call->view = table_view(table->table, freshness, &call->error);
    call->viewed = table;
    call->view_accepts_stale = accept_stale;
    return call->view;
}

static enum ktable_code wire_code(enum error_code code) {
    switch (code) {
    case ERROR_INVALID:
    case ERROR_USAGE:
    case ERROR_NOT_FOUND:
    case ERROR_UNSUPPORTED:
        return KTABLE_BAD_REQUEST;
    case ERROR_TOO_LARGE:
        return KTABLE_TOO_LARGE;
    case ERROR_NOT_READY:
    case ERROR_UNAVAILABLE:
        return KTABLE_NOT_READY;
    case ERROR_STALE:
        return KTABLE_STALE;
    case ERROR_DENIED:
        return KTABLE_DENIED;
    case ERROR_DAMAGED:
    case ERROR_SYSTEM:
        break;
    }
    return KTABLE_INTERNAL;
}

void call_write_error(struct call *call) {
    enum ktable_code code = call->code ? call->code : wire_code(call->error.code);
    wire_begin_error(&call->result, call->request.id, code);
    call_write_text(call, slice_of(call->error.text));
    msgpack_pack_nil(&call->result);
}

bool call_take_bytes(struct call *call, const char *what, struct slice *bytes) {
    struct ktable_bytes taken;
    if (!wire_read_bytes(&call->request.params, &taken))
        return fail(&call->error, ERROR_INVALID, "%s must be a str or a bin", what);
    *bytes = (struct slice){taken.data, taken.size};
    return true;
}

bool call_take_integer(struct call *call, const char *what, int64_t least, int64_t most,
                       int64_t *integer) {
    if (wire_read_integer(&call->request.params, integer) && least <= *integer && *integer <= most)
        return true;
    return fail(&call->error, ERROR_INVALID, "%s must be an integer from %" PRId64 " to %" PRId64,
                what, least, most);
}

struct served_table *call_take_table(struct call *call) {
    struct slice name;
    if (!call_take_bytes(call, "the table's name", &name))
        return nullptr;
    struct served_table *table = service_find_table(call->service, name, &call->error);
    if (!table)
        call->code = KTABLE_NO_TABLE;
    return table;
}

struct stream *call_take_stream(struct call *call) {
    struct slice name;
    if (!call_take_bytes(call, "the stream's name", &name))
        return nullptr;
    return service_find_stream(call->service, name, &call->error);
}

bool call_take_topic(struct call *call, struct stream *stream, const char **topic) {
    const struct stream_options *options = stream_options(stream);
    struct slice name;
    if (!call_take_bytes(call, "the topic", &name))
        return false;
    for (size_t i = 0; i < options->from_count; i++) {
        *topic = options->from[i];
        if (slice_equal(name, slice_of(*topic)))
            return true;
    }
    return fail(&call->error, ERROR_NOT_FOUND, "stream %s does not read that topic; it reads %s%s",
                options->name, options->from[0], options->from_count > 1 ? " and others" : "");
}

bool call_take_nothing(struct call *call) {
    struct wire_reader *params = &call->request.params;
    return params->at == params->end || wire_read_nil(params);
}

bool call_take_options(struct call *call, option_taker *take_option, void *options) {
    size_t count = 0;
    if (!call_take_nothing(call) && !wire_read_count(&call->request.params, WIRE_MAP, &count))
        return fail(&call->error, ERROR_INVALID, "the options must be a map");
    while (count--) {
        struct slice name;
        if (!call_take_bytes(call, "an option's name", &name) ||
            !take_option(call, (struct ktable_bytes){name.data, name.size}, options))
            return false;
    }
    return true;
}

void call_write_text(struct call *call, struct slice text) {
    msgpack_pack_str_with_body(&call->result, text.data, text.size);
    utf8_mend(call->reply->data + call->reply->size - text.size, text.size);
}

void call_write_bytes(struct call *call, struct slice bytes) {
    if (bytes.data)
        msgpack_pack_bin_with_body(&call->result, bytes.data, bytes.size);
    else
        msgpack_pack_nil(&call->result);
}

void call_write_figure(struct call *call, const char *name, int64_t figure) {
    wire_write_text(&call->result, name);
    if (figure < 0)
        msgpack_pack_nil(&call->result);
    else
        msgpack_pack_int64(&call->result, figure);
}

void call_write_field(struct call *call, const char *name, const char *text) {
    wire_write_text(&call->result, name);
    call_write_text(call, slice_of(text));
}

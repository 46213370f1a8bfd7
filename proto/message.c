#include "proto/message.h"

enum { TYPE_REQUEST, TYPE_REPLY, TYPE_NOTIFICATION };

static bool read_type(struct wire_reader *reader, size_t *items, uint64_t *type) {
    struct wire_token token;
    if (!wire_read_count(reader, WIRE_ARRAY, items) || !wire_read(reader, WIRE_NATURAL, &token))
        return false;
    *type = token.natural;
    return true;
}

static bool read_id(struct wire_reader *reader, uint32_t *id) {
    struct wire_token token;
    if (!wire_read(reader, WIRE_NATURAL, &token) || token.natural > UINT32_MAX)
        return false;
    *id = (uint32_t)token.natural;
    return true;
}

enum wire_request_kind wire_read_request(struct ktable_bytes message,
                                         struct wire_request *request) {
    struct wire_reader reader = wire_reader_of(message);
    size_t items;
    uint64_t type;
    request->id = WIRE_NO_ID;
    if (!read_type(&reader, &items, &type))
        return WIRE_NOT_RPC;
    if (type == TYPE_NOTIFICATION && items == 3)
        return WIRE_NOTIFICATION;
    if (type != TYPE_REQUEST || !read_id(&reader, &request->id))
        return WIRE_NOT_RPC;
    if (items != 4 || !wire_read_bytes(&reader, &request->method) ||
        !wire_read_count(&reader, WIRE_ARRAY, &request->param_count))
        return WIRE_BAD_REQUEST;
    request->params = reader;
    return WIRE_REQUEST;
}

bool wire_read_reply(struct ktable_bytes message, struct wire_reply *reply) {
    struct wire_reader reader = wire_reader_of(message);
    size_t items;
    uint64_t type;
    *reply = (struct wire_reply){};
    if (!read_type(&reader, &items, &type) || items != 4 || type != TYPE_REPLY ||
        !read_id(&reader, &reply->id))
        return false;
    if (wire_read_nil(&reader)) {
        reply->result = (struct ktable_bytes){reader.at, (size_t)(reader.end - reader.at)};
        return true;
    }
    struct ktable_bytes code;
    if (!wire_read_count(&reader, WIRE_ARRAY, &items) || items != 2 ||
        !wire_read_bytes(&reader, &code) || !wire_read_bytes(&reader, &reply->reason))
        return false;
    reply->code = wire_code_named(code);
    return true;
}

static void begin(msgpack_packer *packer, uint8_t type, uint32_t id) {
    msgpack_pack_array(packer, 4);
    msgpack_pack_uint8(packer, type);
    msgpack_pack_uint32(packer, id);
}

void wire_begin_request(msgpack_packer *packer, uint32_t id, const char *method) {
    begin(packer, TYPE_REQUEST, id);
    wire_write_text(packer, method);
}

void wire_begin_reply(msgpack_packer *packer, uint32_t id) {
    begin(packer, TYPE_REPLY, id);
    msgpack_pack_nil(packer);
}

void wire_begin_error(msgpack_packer *packer, uint32_t id, enum ktable_code code) {
    begin(packer, TYPE_REPLY, id);
    msgpack_pack_array(packer, 2);
    wire_write_text(packer, ktable_code_name(code));
}

/* The envelopes of MessagePack-RPC, read from whole messages and written to a packer. */
#pragma once

#include "proto/protocol.h"
#include "proto/reader.h"

#include <msgpack.h>

struct wire_request {
    uint32_t id;
    struct ktable_bytes method;
    struct wire_reader params; /* at the first of them */
    size_t param_count;
};

enum wire_request_kind {
    WIRE_REQUEST,
    WIRE_NOTIFICATION,
    WIRE_BAD_REQUEST, /* only the id was read */
    WIRE_NOT_RPC,     /* the id is WIRE_NO_ID */
};

/* The start of a message is enough to learn its id. */
enum wire_request_kind wire_read_request(struct ktable_bytes message, struct wire_request *request);

struct wire_reply {
    uint32_t id;
    enum ktable_code code;
    struct ktable_bytes reason; /* unless KTABLE_OK */
    struct ktable_bytes result; /* of KTABLE_OK, still encoded */
};

bool wire_read_reply(struct ktable_bytes message, struct wire_reply *reply);

/* The caller goes on to write the array of params. */
void wire_begin_request(msgpack_packer *packer, uint32_t id, const char *method);

/* The caller goes on to write the result. */
void wire_begin_reply(msgpack_packer *packer, uint32_t id);

/* The caller goes on to write the reason, and nil for the result. */
void wire_begin_error(msgpack_packer *packer, uint32_t id, enum ktable_code code);

static inline void wire_write_text(msgpack_packer *packer, const char *text) {
    msgpack_pack_str_with_body(packer, text, strlen(text));
}

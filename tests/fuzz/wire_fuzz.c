/* Any bytes frame the same whether they arrive at once or one by one, and whatever frames can be
 * read as a request, as a reply and as JSON without leaving its bounds. */
#include "fuzz.h"

#include "proto/message.h"

enum { LIMIT = 4096 };

static void require_tokens_fill(struct ktable_bytes message) {
    struct wire_reader reader = wire_reader_of(message);
    struct wire_token token;
    for (uint64_t unseen = 1; unseen; unseen = unseen - 1 + wire_children(&token))
        require(wire_next(&reader, &token));
    require(reader.at == reader.end);
}

static void read_every_way(struct ktable_bytes message) {
    struct wire_request request;
    struct ktable_bytes value;
    if (wire_read_request(message, &request) == WIRE_REQUEST) {
        while (request.param_count--)
            require(wire_read_value(&request.params, &value));
        require(request.params.at == request.params.end);
    }
    struct wire_reply reply;
    if (wire_read_reply(message, &reply) && reply.code == KTABLE_OK) {
        require_tokens_fill(reply.result);
        wire_figure(wire_reader_of(reply.result), "offset");
    }
    char *json = ktable_to_json(message);
    for (const char *at = json; at && *at; at++)
        require((uint8_t)*at >= ' ' && *at != 0x7f);
    free(json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct ktable_bytes all = {(const char *)data, size};
    size_t at_once = 0, one_by_one = 0;
    enum wire_status status = wire_frame(&(struct wire_framer){}, all, LIMIT, &at_once);

    struct wire_framer framer = {};
    enum wire_status stepped = WIRE_INCOMPLETE;
    for (size_t arrived = 0; arrived <= size && stepped == WIRE_INCOMPLETE; arrived++)
        stepped = wire_frame(&framer, (struct ktable_bytes){all.data, arrived}, LIMIT, &one_by_one);
    require(stepped == status && one_by_one == at_once && at_once <= LIMIT);

    wire_read_request(all, &(struct wire_request){});
    if (status == WIRE_OK) {
        all.size = at_once;
        require_tokens_fill(all);
        read_every_way(all);
    }
    return 0;
}

#include "client/library/client.h"

#include <stdarg.h>
#include <unistd.h>

struct ktable_bytes ktable_text(const char *text) {
    return (struct ktable_bytes){text, strlen(text)};
}

static int append(void *context, const char *data, size_t size) {
    struct ktable *client = context;
    if (size && msgpack_sbuffer_write(&client->request, data, size) != 0)
        client->out_of_memory = true;
    return 0;
}

struct ktable *ktable_open(const char *socket_path) {
    if (!socket_path) {
        const char *chosen = secure_getenv("KTABLE_SOCKET");
        socket_path = chosen && *chosen ? chosen : KTABLE_DEFAULT_SOCKET;
    }
    struct ktable *client = calloc(1, sizeof *client);
    char *path = strdup(socket_path);
    if (!client || !path) {
        free(client);
        free(path);
        return nullptr;
    }
    client->path = path;
    client->timeout_ms = KTABLE_DEFAULT_TIMEOUT_MS;
    client->fd = -1;
    msgpack_packer_init(&client->params, client, append);
    return client;
}

void ktable_close(struct ktable *client) {
    if (!client)
        return;
    transport_close(client);
    msgpack_sbuffer_destroy(&client->request);
    free(client->reply);
    free(client->path);
    free(client);
}

void ktable_set_timeout(struct ktable *client, int64_t milliseconds) {
    client->timeout_ms = milliseconds;
}

const char *ktable_message(const struct ktable *client) {
    return client->message;
}

enum ktable_code client_fail(struct ktable *client, enum ktable_code code, const char *format,
                             ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(client->message, sizeof client->message, format, arguments);
    va_end(arguments);
    return code;
}

enum ktable_code client_bad_reply(struct ktable *client) {
    transport_close(client);
    return client_fail(client, KTABLE_BAD_REPLY,
                       "what listens at %s does not answer as ktabled does", client->path);
}

void client_begin(struct ktable *client, const char *method) {
    msgpack_sbuffer_clear(&client->request);
    client->out_of_memory = false;
    client->id = (client->id + 1) % WIRE_NO_ID;
    wire_begin_request(&client->params, client->id, method);
}

static enum ktable_code exchange(struct ktable *client, bool only_reads) {
    int64_t deadline = deadline_after(client->timeout_ms);
    enum ktable_code code;

    /* After a fork, the parent would read the child's answers from a shared connection. */
    if (client->fd >= 0 && client->connected_by == getpid()) {
        code = transport_send(client, deadline);
        bool sent = code == KTABLE_OK;
        if (sent)
            code = transport_receive(client, deadline);
        if (code != KTABLE_UNREACHABLE || (sent && !only_reads))
            return code;
    }

    code = transport_connect(client, deadline);
    if (code != KTABLE_OK)
        return code;
    /* A server that hung up at once may have said why. */
    code = transport_send(client, deadline);
    return code == KTABLE_TIMEOUT ? code : transport_receive(client, deadline);
}

enum ktable_code client_finish(struct ktable *client, bool only_reads,
                               struct ktable_bytes *result) {
    *result = (struct ktable_bytes){};
    if (client->out_of_memory)
        return client_fail(client, KTABLE_NO_MEMORY, "no memory for the request");
    if (client->request.size > WIRE_MAX_REQUEST_BYTES)
        return client_fail(client, KTABLE_TOO_LARGE, "a request may take %ld MiB at most",
                           WIRE_MAX_REQUEST_BYTES >> 20);
    enum ktable_code code = exchange(client, only_reads);
    if (code != KTABLE_OK) {
        transport_close(client); /* so that a late reply answers nothing else */
        return code;
    }

    struct wire_reply reply;
    if (!wire_read_reply((struct ktable_bytes){client->reply, client->reply_size}, &reply))
        return client_bad_reply(client);
    if (reply.id == WIRE_NO_ID && reply.code != KTABLE_OK)
        transport_close(client);
    else if (reply.id != client->id)
        return client_bad_reply(client);
    if (reply.code != KTABLE_OK)
        return client_fail(client, reply.code, "%.*s", (int)reply.reason.size, reply.reason.data);
    *result = reply.result;
    return KTABLE_OK;
}

enum ktable_code ktable_status(struct ktable *client, struct ktable_bytes *status) {
    client_begin(client, "status");
    msgpack_pack_array(&client->params, 0);
    return client_finish(client, true, status);
}

enum ktable_code ktable_call(struct ktable *client, const char *method, struct ktable_bytes params,
                             struct ktable_bytes *result) {
    struct wire_reader reader = wire_reader_of(params);
    struct ktable_bytes value;
    if (!wire_read_value(&reader, &value) || value.size != params.size)
        return client_fail(client, KTABLE_BAD_REQUEST, "the params are not one MessagePack value");
    client_begin(client, method);
    append(client, params.data, params.size);
    return client_finish(client, false, result);
}

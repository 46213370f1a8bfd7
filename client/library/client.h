/* Inside the handle: one request at a time, over a connection that is made when needed. */
#pragma once

#include "proto/message.h"

#include <sys/types.h>

struct ktable {
    char *path;
    int64_t timeout_ms;
    int fd; /* or -1 */
    pid_t connected_by;

    uint32_t id;
    msgpack_sbuffer request;
    msgpack_packer params; /* appends to the request */
    bool out_of_memory;

    char *reply;
    size_t reply_size, reply_capacity;
    char message[1024];
};

/* Sets the handle's message, and returns the code. */
[[gnu::format(printf, 3, 4)]] enum ktable_code
client_fail(struct ktable *client, enum ktable_code code, const char *format, ...);

enum ktable_code client_bad_reply(struct ktable *client);

/* The caller goes on to write the array of params. The last reply is still whole. */
void client_begin(struct ktable *client, const char *method);

/* Sends the request and waits for its reply. One that only reads is sent again if the server hung
 * up on it. */
enum ktable_code client_finish(struct ktable *client, bool only_reads, struct ktable_bytes *result);

/* The socket. Each of these gives up at the deadline, on the clock of deadline_after. */
int64_t deadline_after(int64_t milliseconds);
enum ktable_code transport_connect(struct ktable *client, int64_t deadline);
enum ktable_code transport_send(struct ktable *client, int64_t deadline);
enum ktable_code transport_receive(struct ktable *client, int64_t deadline);
void transport_close(struct ktable *client);

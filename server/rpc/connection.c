#include "rpc/connection.h"

#include "base/clock.h"
#include "base/memory.h"
#include "rpc/methods.h"
#include "rpc/spool.h"

#include <errno.h>
#include <event2/event.h>
#include <stdlib.h>
#include <unistd.h>

enum { READ_BYTES = 64 * KIB, REQUESTS_BETWEEN_CLOCK_READS = 16 };

static bool is_full(const struct connection *connection) {
    return backlog_pending(&connection->output).size + connection->deferred_bytes >=
               LIMIT_PENDING_BYTES ||
           connection->deferred_count >= LIMIT_WAITING_REQUESTS;
}

/* This and transmit are false if the connection is broken. */
static bool receive(struct connection *connection) {
    struct buffer *input = &connection->input.buffer;
    ssize_t size = recv(connection->fd, buffer_reserve(input, READ_BYTES), READ_BYTES, 0);
    if (size < 0)
        return errno == EAGAIN || errno == EINTR;
    input->size += (size_t)size;
    connection->input_ended = size == 0;
    return true;
}

static bool transmit(struct connection *connection) {
    struct ktable_bytes output = backlog_pending(&connection->output);
    ssize_t size = output.size ? send(connection->fd, output.data, output.size, MSG_NOSIGNAL) : 0;
    if (size < 0)
        return errno == EAGAIN || errno == EINTR;
    connection->output.taken += (size_t)size;
    return true;
}

static void count_memory(struct connection *connection) {
    struct connections *shared = connection->shared;
    shared->held_bytes -= connection->held_bytes;
    connection->held_bytes =
        connection->input.buffer.size + connection->output.buffer.size + connection->deferred_bytes;
    shared->held_bytes += connection->held_bytes;
}

/* May close any connection. */
static void limit_memory(struct connections *shared) {
    while (shared->held_bytes > LIMIT_CLIENT_BYTES) {
        struct connection *largest = LIST_FIRST(&shared->all), *each;
        LIST_FOREACH (each, &shared->all, in_all)
            largest = each->held_bytes > largest->held_bytes ? each : largest;
        shared->service->socket.bad_clients++;
        connection_evict(largest, "the clients hold too much memory, and this one the most");
    }
}

/* A timer, unlike event_active, lets the other clients go first. */
static void ask_for_turn(struct connection *connection) {
    evtimer_add(connection->next_turn, &(struct timeval){});
}

static size_t deferred_size(const struct deferred *deferred) {
    return sizeof *deferred + deferred->request.capacity;
}

static void deliver(struct deferred *deferred) {
    struct connection *connection = deferred->owner;
    LIST_REMOVE(deferred, of_owner);
    connection->deferred_count--;
    connection->deferred_bytes -= deferred_size(deferred);
    buffer_append_slice(&connection->output.buffer, buffer_slice(&deferred->reply));
    ask_for_turn(connection);
    count_memory(connection);
    limit_memory(connection->shared);
}

static struct deferred *defer(const struct call *call, struct ktable_bytes message,
                              int64_t read_at_us) {
    struct connection *connection = call->connection;
    struct deferred *deferred = deferred_new(call, message, read_at_us);
    deferred->owner = connection;
    deferred->deliver = deliver;
    LIST_INSERT_HEAD(&connection->deferred, deferred, of_owner);
    connection->deferred_count++;
    connection->deferred_bytes += deferred_size(deferred);
    return deferred;
}

/* Where the next request starts cannot be known, so none is read. */
static void abandon_input(struct connection *connection) {
    connection->input.taken = connection->input.buffer.size;
    connection->framer = (struct wire_framer){};
    connection->input_ended = true;
    connection->shared->service->socket.bad_clients++;
}

static void refuse_input(struct connection *connection, struct call *call,
                         enum wire_status status) {
    wire_read_request(backlog_pending(&connection->input), &call->request);
    call->code = KTABLE_OK;
    if (status == WIRE_OVERSIZED)
        error_set(&call->error, ERROR_TOO_LARGE, "a request may take %ld MiB at most",
                  WIRE_MAX_REQUEST_BYTES / MIB);
    else
        error_set(&call->error, ERROR_INVALID, "the request is not MessagePack");
    call_write_error(call);
    abandon_input(connection);
}

/* False if there is no whole request. */
static bool serve_one(struct connection *connection, struct call *call, int64_t now_us) {
    struct connections *shared = connection->shared;
    struct ktable_bytes message = backlog_pending(&connection->input);
    enum wire_status status =
        wire_frame(&connection->framer, message, WIRE_MAX_REQUEST_BYTES, &message.size);
    if (status != WIRE_OK) {
        if (status != WIRE_INCOMPLETE)
            refuse_input(connection, call, status);
        return false;
    }
    connection->input.taken += message.size;
    shared->service->socket.requests++;
    switch (dispatch(call, message)) {
    case DISPATCH_DONE:
        break;
    case DISPATCH_NOT_RPC:
        abandon_input(connection);
        break;
    case DISPATCH_BARRIER:
        fresh_waiters_add(shared->fresh_waiters, call->awaited, defer(call, message, now_us));
        break;
    case DISPATCH_SLOW:
        helper_add(shared->slow_helper, defer(call, message, now_us));
        break;
    case DISPATCH_CONTROL:
        helper_add(shared->control_helper, defer(call, message, now_us));
        break;
    }
    return true;
}

/* Answers what has arrived, for one turn at most. */
static void serve(struct connection *connection) {
    int64_t start_us = clock_steady_us();
    backlog_borrow(&connection->output, &connection->shared->spare_output);
    struct call call;
    call_begin(&call, connection->shared->service, connection->trusted, &connection->output.buffer);
    call.connection = connection;
    connection->behind = true;
    for (size_t served = 1, expected = 0; connection->behind && !is_full(connection); served++) {
        if (expected == 0)
            expected = expect_lookups(&call, backlog_pending(&connection->input));
        expected -= expected > 0;
        connection->behind = serve_one(connection, &call, start_us);
        if (served % REQUESTS_BETWEEN_CLOCK_READS == 0 &&
            clock_steady_us() - start_us > LIMIT_TURN_US)
            break;
    }
    call_end(&call, start_us);
    backlog_tidy(&connection->input, &connection->shared->spare_input);
}

static void watch(struct event *event, bool wanted) {
    if (wanted)
        event_add(event, nullptr);
    else
        event_del(event);
}

/* False if nothing is left to wait for. */
static bool await_next_turn(struct connection *connection) {
    bool can_serve = !is_full(connection);
    bool to_read = can_serve && !connection->behind && !connection->input_ended;
    bool to_write = backlog_pending(&connection->output).size > 0;
    watch(connection->readable, to_read);
    watch(connection->writable, to_write);
    if (can_serve && connection->behind)
        ask_for_turn(connection);
    return to_read || to_write || connection->behind || connection->deferred_count;
}

/* Sends what is owed, after answering more if the connection is behind. */
static void take_turn(int fd, short what, void *context) {
    struct connection *connection = context;
    if (connection->behind)
        serve(connection);
    if (!transmit(connection) || !await_next_turn(connection)) {
        connection_close(connection);
        return;
    }
    vigil_note_reply(&connection->shared->vigil);
    backlog_tidy(&connection->output, &connection->shared->spare_output);
    count_memory(connection);
    limit_memory(connection->shared);
}

/* The replies go out once every readable connection is served: waking a client costs more than a
 * lookup, and one with several connections is then woken once. */
static void on_readable(int fd, short what, void *context) {
    struct connection *connection = context;
    backlog_borrow(&connection->input, &connection->shared->spare_input);
    if (!receive(connection)) {
        connection_close(connection);
        return;
    }
    vigil_note_request(&connection->shared->vigil);
    serve(connection);
    event_active(connection->writable, EV_WRITE, 0);
    count_memory(connection);
    limit_memory(connection->shared);
}

struct connection *connection_open(struct connections *shared, int fd) {
    struct connection *connection = allocate(1, sizeof *connection);
    connection->shared = shared;
    connection->fd = fd;
    socklen_t size = sizeof connection->peer;
    connection->trusted = getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &connection->peer, &size) == 0 &&
                          (connection->peer.uid == 0 || connection->peer.uid == geteuid());
    connection->readable =
        event_new(shared->base, fd, EV_READ | EV_PERSIST, on_readable, connection);
    connection->writable =
        event_new(shared->base, fd, EV_WRITE | EV_PERSIST, take_turn, connection);
    connection->next_turn = evtimer_new(shared->base, take_turn, connection);
    event_add(connection->readable, nullptr);
    LIST_INSERT_HEAD(&shared->all, connection, in_all);
    shared->service->socket.connections++;
    return connection;
}

void connection_close(struct connection *connection) {
    for (struct deferred *each = LIST_FIRST(&connection->deferred), *next; each; each = next) {
        next = LIST_NEXT(each, of_owner);
        deferred_cancel(each);
    }
    spool_end(connection->spool);
    LIST_REMOVE(connection, in_all);
    connection->shared->held_bytes -= connection->held_bytes;
    connection->shared->service->socket.connections--;
    event_free(connection->readable);
    event_free(connection->writable);
    event_free(connection->next_turn);
    close(connection->fd);
    buffer_free(&connection->input.buffer);
    buffer_free(&connection->output.buffer);
    free(connection);
}

void connection_evict(struct connection *connection, const char *reason) {
    struct call call;
    call_begin(&call, connection->shared->service, false, &connection->output.buffer);
    call.request.id = WIRE_NO_ID;
    error_set(&call.error, ERROR_TOO_LARGE, "%s", reason);
    call_write_error(&call);
    transmit(connection);
    connection_close(connection);
}

void connections_close(struct connections *shared) {
    for (struct connection *each = LIST_FIRST(&shared->all), *next; each; each = next) {
        next = LIST_NEXT(each, in_all);
        connection_close(each);
    }
    vigil_free(&shared->vigil);
    buffer_free(&shared->spare_input);
    buffer_free(&shared->spare_output);
}

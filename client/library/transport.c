#include "client/library/client.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_REPLY_BYTES = 16 << 10 };

static int64_t now_ms() {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int64_t deadline_after(int64_t milliseconds) {
    bool finite = milliseconds > 0 && milliseconds < INT64_MAX / 2;
    return finite ? now_ms() + milliseconds + 1 : INT64_MAX;
}

static int time_left_ms(int64_t deadline) {
    int64_t left = deadline - now_ms();
    return left < 0 ? 0 : (int)MIN(left, INT_MAX);
}

static enum ktable_code timed_out(struct ktable *client) {
    return client_fail(client, KTABLE_TIMEOUT,
                       "no answer from %s within %" PRId64 " ms; is ktabled frozen or overloaded?",
                       client->path, client->timeout_ms);
}

static enum ktable_code lost(struct ktable *client) {
    return client_fail(client, KTABLE_UNREACHABLE,
                       "the connection to %s was lost; was ktabled stopped?", client->path);
}

static const char *likely_cause(int number) {
    switch (number) {
    case ENOENT:
    case ENOTDIR:
        return "there is no such socket; is ktabled running, with this as its `socket`?";
    case ECONNREFUSED:
        return "nothing listens there; ktabled is not running, or this is not its socket";
    case EACCES:
    case EPERM:
        return "permission denied; this user must be in the server's `socket_group`";
    default:
        return strerror(number);
    }
}

static enum ktable_code cannot_connect(struct ktable *client, int number) {
    return client_fail(client, KTABLE_UNREACHABLE, "cannot connect to %s: %s", client->path,
                       likely_cause(number));
}

void transport_close(struct ktable *client) {
    if (client->fd >= 0)
        close(client->fd);
    client->fd = -1;
}

/* Only a blocking connect waits for room in the server's backlog. */
enum ktable_code transport_connect(struct ktable *client, int64_t deadline) {
    transport_close(client);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = strlen(client->path);
    if (length == 0 || length >= sizeof address.sun_path)
        return cannot_connect(client, length ? ENAMETOOLONG : ENOENT);
    memcpy(address.sun_path, client->path, length);

    client->connected_by = getpid();
    client->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (client->fd < 0)
        return cannot_connect(client, errno);
    for (int left; (left = time_left_ms(deadline));) {
        struct timeval patience = {left / 1000, left % 1000 * 1000L};
        setsockopt(client->fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
        if (connect(client->fd, &address, sizeof address) == 0)
            return KTABLE_OK;
        if (errno != EINTR && errno != EAGAIN)
            return cannot_connect(client, errno);
    }
    return timed_out(client);
}

static bool await(const struct ktable *client, short events, int64_t deadline) {
    struct pollfd wanted = {.fd = client->fd, .events = events};
    for (int left; (left = time_left_ms(deadline));)
        if (poll(&wanted, 1, left) > 0)
            return true;
    return false;
}

enum ktable_code transport_send(struct ktable *client, int64_t deadline) {
    for (size_t sent = 0; sent < client->request.size;) {
        ssize_t size = send(client->fd, client->request.data + sent, client->request.size - sent,
                            MSG_DONTWAIT | MSG_NOSIGNAL);
        if (size >= 0)
            sent += (size_t)size;
        else if (errno != EAGAIN && errno != EINTR)
            return lost(client);
        else if (!await(client, POLLOUT, deadline))
            return timed_out(client);
    }
    return KTABLE_OK;
}

static bool make_room(struct ktable *client, size_t used) {
    if (used < client->reply_capacity)
        return true;
    size_t capacity = used ? 2 * used : FIRST_REPLY_BYTES;
    char *reply = realloc(client->reply, capacity);
    if (!reply)
        return false;
    client->reply = reply;
    client->reply_capacity = capacity;
    return true;
}

enum ktable_code transport_receive(struct ktable *client, int64_t deadline) {
    struct wire_framer framer = {};
    enum wire_status status = WIRE_INCOMPLETE;
    size_t arrived = 0;
    while (status == WIRE_INCOMPLETE) {
        if (!make_room(client, arrived))
            return client_fail(client, KTABLE_NO_MEMORY, "no memory for the reply");
        if (!await(client, POLLIN, deadline))
            return timed_out(client);
        ssize_t size = recv(client->fd, client->reply + arrived, client->reply_capacity - arrived,
                            MSG_DONTWAIT);
        if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
            return lost(client);
        arrived += (size_t)MAX(size, 0);
        status = wire_frame(&framer, (struct ktable_bytes){client->reply, arrived},
                            WIRE_MAX_REPLY_BYTES, &client->reply_size);
    }
    if (status != WIRE_OK)
        return client_bad_reply(client);
    if (arrived > client->reply_size) /* only a parting word comes unasked */
        transport_close(client);
    return KTABLE_OK;
}

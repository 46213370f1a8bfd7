/* Accepts clients, as many as the server can afford. */
#include "rpc/rpc.h"

#include "base/log.h"
#include "base/memory.h"
#include "rpc/connection.h"
#include "rpc/socket_file.h"

#include <errno.h>
#include <event2/event.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>

enum { ACCEPT_RETRY_US = 100 * 1000 };

struct rpc {
    struct socket_file file;
    struct event *acceptable, *retry;
    int64_t connection_limit;
    struct connections connections;
};

/* Half of the process's descriptors are kept for the tables and for Kafka. */
static int64_t affordable_connections() {
    struct rlimit files = {};
    getrlimit(RLIMIT_NOFILE, &files);
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}) == 0)
        files.rlim_cur = files.rlim_max;
    return (int64_t)MIN(files.rlim_cur / 2, (rlim_t)LIMIT_CONNECTIONS);
}

static int compare_pids(const void *a, const void *b) {
    return *(const pid_t *)a - *(const pid_t *)b;
}

/* The process with the most connections; the newcomer's, if that has as many as any. */
static pid_t greediest_process(const struct connections *connections) {
    size_t count = 0;
    pid_t *pids = allocate((size_t)connections->service->socket.connections, sizeof *pids);
    const struct connection *each;
    LIST_FOREACH (each, &connections->all, in_all)
        pids[count++] = each->peer.pid;
    pid_t newcomer = pids[0], greediest = newcomer;
    qsort(pids, count, sizeof *pids, compare_pids);

    for (size_t i = 0, run = 0, longest = 0; i < count; i++) {
        run = i && pids[i] == pids[i - 1] ? run + 1 : 1;
        if (run > longest || (run == longest && pids[i] == newcomer)) {
            longest = run;
            greediest = pids[i];
        }
    }
    free(pids);
    return greediest;
}

/* The greediest process loses its newest connection, so one that leaks them locks nobody out. */
static void shed_connection(struct connections *connections) {
    pid_t greediest = greediest_process(connections);
    struct connection *newest = LIST_FIRST(&connections->all);
    while (newest->peer.pid != greediest)
        newest = LIST_NEXT(newest, in_all);
    connections->service->socket.refused_connections++;
    log_warning("socket", "too many connections: process %d holds the most", greediest);
    connection_evict(newest, "the server has too many connections");
}

static void on_acceptable(int listener, short what, void *context) {
    struct rpc *rpc = context;
    int fd = accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0) {
        connection_open(&rpc->connections, fd);
        if (rpc->connections.service->socket.connections > rpc->connection_limit)
            shed_connection(&rpc->connections);
    } else if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED) {
        /* The client stays in the backlog, so the loop would spin. */
        log_warning("socket", "cannot accept a client: %m");
        event_del(rpc->acceptable);
        evtimer_add(rpc->retry, &(struct timeval){.tv_usec = ACCEPT_RETRY_US});
    }
}

static void on_retry(int unused, short what, void *context) {
    struct rpc *rpc = context;
    event_add(rpc->acceptable, nullptr);
}

struct rpc *rpc_start(struct event_base *base, const struct rpc_options *options,
                      struct service *service, struct error *error) {
    struct rpc *rpc = allocate(1, sizeof *rpc);
    if (!socket_file_open(&rpc->file, options, error)) {
        free(rpc);
        return nullptr;
    }
    rpc->connection_limit = affordable_connections();
    rpc->acceptable = event_new(base, rpc->file.fd, EV_READ | EV_PERSIST, on_acceptable, rpc);
    rpc->retry = evtimer_new(base, on_retry, rpc);
    event_add(rpc->acceptable, nullptr);

    struct connections *connections = &rpc->connections;
    *connections = (struct connections){.base = base, .service = service};
    vigil_init(&connections->vigil, base);
    connections->fresh_waiters = fresh_waiters_new(base, service, error);
    connections->slow_helper = helper_new(base, error);
    connections->control_helper = helper_new(base, error);
    if (connections->fresh_waiters && connections->slow_helper && connections->control_helper)
        return rpc;
    rpc_stop(rpc);
    return nullptr;
}

void rpc_stop(struct rpc *rpc) {
    if (!rpc)
        return;
    event_free(rpc->acceptable);
    event_free(rpc->retry);
    socket_file_close(&rpc->file);
    connections_close(&rpc->connections);
    fresh_waiters_free(rpc->connections.fresh_waiters);
    helper_free(rpc->connections.slow_helper);
    helper_free(rpc->connections.control_helper);
    free(rpc);
}

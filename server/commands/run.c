#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"
#include "commands/command.h"
#include "commands/state_lock.h"
#include "commands/stop_signals.h"
#include "commands/supervisor.h"

#include <event2/event.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

struct server {
    const struct config *config;
    struct service service;
    struct event_base *loop;
    struct rpc *rpc;
    struct http *http;
};

static bool open_table(struct server *server, const struct table_options *options,
                       struct error *error) {
    struct table *table = table_open(options, server->config->server.state_dir, error);
    if (!table)
        return fail_within(error, "table %s", options->name);
    service_add_table(&server->service, table);
    return true;
}

static bool open_stream(struct server *server, const struct stream_options *options,
                        struct error *error) {
    size_t count = pipeline_table_count(options->pipeline);
    struct table **tables = allocate(count, sizeof(struct table *));
    for (size_t i = 0; i < count; i++) {
        struct slice name = slice_of(pipeline_table_name(options->pipeline, i));
        tables[i] = service_find_table(&server->service, name, error)->table;
    }
    struct stream *stream = stream_open(options, tables, server->config->server.state_dir, error);
    free(tables);
    if (!stream)
        return fail_within(error, "stream %s", options->name);
    service_add_stream(&server->service, stream);
    return true;
}

static void log_libevent(int severity, const char *text) {
    log_event(severity >= EVENT_LOG_WARN ? LEVEL_WARNING : LEVEL_DEBUG, "libevent", "%s", text);
}

/* Tables and streams come first, so that they talk to Kafka while the rest is set up. */
static bool start(struct server *server, struct error *error) {
    const struct config *config = server->config;
    for (size_t i = 0; i < config->table_count; i++)
        if (!open_table(server, &config->tables[i], error))
            return false;
    for (size_t i = 0; i < config->stream_count; i++)
        if (!open_stream(server, &config->streams[i], error))
            return false;

    event_set_log_callback(log_libevent);
    server->loop = event_base_new();
    if (!server->loop)
        return fail_errno(error, "cannot make an event loop");
    if (config->server.http.host &&
        !(server->http = http_start(server->loop, &config->server.http, &server->service, error)))
        return false;
    server->rpc = rpc_start(server->loop, &config->server.rpc, &server->service, error);
    return server->rpc;
}

static void on_stop(evutil_socket_t descriptor, short what, void *loop) {
    event_base_loopbreak(loop);
}

static void on_tick(evutil_socket_t descriptor, short what, void *service) {
    supervisor_report(service);
    log_release(clock_steady_ms());
}

static bool serve(struct server *server, int stopping, struct error *error) {
    struct event *stop = event_new(server->loop, stopping, EV_READ, on_stop, server->loop);
    struct event *tick = event_new(server->loop, -1, EV_PERSIST, on_tick, &server->service);
    event_add(stop, nullptr);
    event_add(tick, &(struct timeval){.tv_sec = 1});

    log_info("server", "ktabled %s is listening on %s", KTABLED_VERSION,
             server->config->server.rpc.socket);
    thread_set_pace(PACE_PROMPT);
    supervisor_notify("READY=1");
    supervisor_report(&server->service);
    bool served = event_base_dispatch(server->loop) == 0 || fail_errno(error, "the loop failed");
    supervisor_notify("STOPPING=1\nSTATUS=stopping");
    event_free(stop);
    event_free(tick);
    return served;
}

/* Tables outlast the streams, whose last batches may be waiting at a barrier. */
static void wind_down(struct server *server) {
    struct service *service = &server->service;
    for (size_t i = 0; i < service->stream_count; i++)
        stream_stop(service->streams[i]);
    http_stop(server->http);
    rpc_stop(server->rpc);
    for (size_t i = 0; i < service->stream_count; i++)
        stream_close(service->streams[i]);
    for (size_t i = 0; i < service->table_count; i++)
        table_stop(service->tables[i].table);
    for (size_t i = 0; i < service->table_count; i++)
        table_close(service->tables[i].table);
    service_free(service);
    if (server->loop)
        event_base_free(server->loop);
}

static bool run(const struct invocation *invocation, struct error *error) {
    struct server server = {.config = invocation->config};
    const struct server_options *options = &server.config->server;
    signal(SIGPIPE, SIG_IGN);
    int stopping = stop_signals_watch(error);
    int lock = stopping < 0 ? -1 : state_lock(options->state_dir, error);
    if (lock < 0)
        return false;

    bool served = start(&server, error) && serve(&server, stopping, error);
    if (!served)
        stop_signals_give_up(error);
    wind_down(&server);
    log_release(INT64_MAX);
    if (served)
        log_info("server", "stopped");
    close(lock);
    return served;
}

const struct command command_run = {
    .name = "run",
    .summary = "Keep the tables, run the streams and answer lookups, until SIGTERM or SIGINT.",
    .run = run,
};

#include "http/http.h"

#include "base/log.h"
#include "base/memory.h"
#include "http/prometheus.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <netdb.h>
#include <stdlib.h>

/* evhttp bounds neither the number of connections nor the life of one that trickles. So each gets a
 * lease, which holds a reference of its own and hangs up when it ends. */
struct lease {
    struct bufferevent *connection; /* null when the lease is free */
    struct event *expiry;
};

struct http {
    const struct service *service;
    struct evhttp *server;
    struct lease leases[LIMIT_HTTP_CONNECTIONS];
    size_t next_lease;
};

static int write_health(const struct service *service, struct buffer *body) {
    buffer_printf(body, "ok\n");
    return HTTP_OK;
}

static int write_readiness(const struct service *service, struct buffer *body) {
    for (size_t i = 0; i < service->table_count; i++) {
        struct table_status status;
        table_status(service->tables[i].table, &status);
        if (status.state != TABLE_READY)
            buffer_printf(body, "table %s is %s: %s\n", service_table_name(service, i),
                          table_state_name(status.state), status.reason);
    }
    if (body->size)
        return HTTP_SERVUNAVAIL;
    buffer_printf(body, "ready\n");
    return HTTP_OK;
}

static int write_metrics(const struct service *service, struct buffer *body) {
    prometheus_write(service, body);
    return HTTP_OK;
}

#define PLAIN_TEXT "text/plain; charset=utf-8"

static const struct page {
    const char *path;
    const char *type;
    int (*write)(const struct service *service, struct buffer *body); /* gives the status */
} pages[] = {
    {"/healthz", PLAIN_TEXT, write_health},
    {"/readyz", PLAIN_TEXT, write_readiness},
    {"/metrics", "text/plain; version=0.0.4; charset=utf-8", write_metrics},
};

static const struct page *find_page(struct evhttp_request *request) {
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    for (size_t i = 0; path && i < COUNT_OF(pages); i++)
        if (strcmp(path, pages[i].path) == 0)
            return &pages[i];
    return nullptr;
}

static void on_request(struct evhttp_request *request, void *context) {
    const struct http *http = context;
    const struct page *page = find_page(request);
    struct buffer body = {};
    int status = page ? page->write(http->service, &body) : HTTP_NOTFOUND;
    if (!page)
        buffer_printf(&body, "no such page; there are /healthz, /readyz and /metrics\n");

    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    evhttp_add_header(headers, "Content-Type", page ? page->type : PLAIN_TEXT);
    evhttp_add_header(headers, "X-Content-Type-Options", "nosniff");
    evhttp_add_header(headers, "Connection", "close");
    if (evhttp_request_get_command(request) != EVHTTP_REQ_HEAD)
        evbuffer_add(evhttp_request_get_output_buffer(request), body.data, body.size);
    evhttp_send_reply(request, status, nullptr, nullptr);
    buffer_free(&body);
}

static void lease_end(struct lease *lease) {
    if (!lease->connection)
        return;
    shutdown(bufferevent_getfd(lease->connection), SHUT_RDWR);
    bufferevent_decref(lease->connection);
    lease->connection = nullptr;
}

static void on_expiry(evutil_socket_t descriptor, short what, void *lease) {
    lease_end(lease);
}

static struct bufferevent *on_connection(struct event_base *base, void *context) {
    struct http *http = context;
    struct lease *lease = &http->leases[http->next_lease++ % LIMIT_HTTP_CONNECTIONS];
    lease_end(lease);
    lease->connection = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
    if (!lease->connection)
        return nullptr;
    bufferevent_incref(lease->connection);
    bufferevent_setwatermark(lease->connection, EV_READ, 0, 2 * LIMIT_HTTP_HEADER_BYTES);
    evtimer_add(lease->expiry, &(struct timeval){.tv_sec = LIMIT_HTTP_SECONDS});
    return lease->connection;
}

static void on_rested(evutil_socket_t descriptor, short what, void *listener) {
    evconnlistener_enable(listener);
}

/* Out of descriptors, accept would fail again at once, and the loop would spin. */
static void on_accept_error(struct evconnlistener *listener, void *context) {
    log_warning("http", "cannot accept a connection: %m");
    evconnlistener_disable(listener);
    event_base_once(evconnlistener_get_base(listener), -1, EV_TIMEOUT, on_rested, listener,
                    &(struct timeval){.tv_usec = 100000});
}

static struct evconnlistener *listen_at(struct event_base *base, const struct http_options *options,
                                        struct error *error) {
    char *port = text_of("%d", options->port);
    struct addrinfo *found;
    int problem =
        getaddrinfo(options->host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    free(port);
    if (problem) {
        error_set(error, ERROR_INVALID, "http: cannot resolve %s: %s", options->host,
                  gai_strerror(problem));
        return nullptr;
    }
    /* A name such as localhost has two addresses, and clients expect the IPv4 one. */
    const struct addrinfo *address = found;
    while (address->ai_family != AF_INET && address->ai_next)
        address = address->ai_next;
    struct evconnlistener *listener = evconnlistener_new_bind(
        base, nullptr, nullptr, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE,
        -1, address->ai_addr, (int)address->ai_addrlen);
    if (listener)
        evconnlistener_set_error_cb(listener, on_accept_error);
    else
        error_set(error, ERROR_SYSTEM, "http: cannot listen on %s:%d: %m", options->host,
                  options->port);
    freeaddrinfo(found);
    return listener;
}

struct http *http_start(struct event_base *base, const struct http_options *options,
                        const struct service *service, struct error *error) {
    struct evconnlistener *listener = listen_at(base, options, error);
    if (!listener)
        return nullptr;
    struct http *http = allocate(1, sizeof *http);
    http->service = service;
    for (size_t i = 0; i < LIMIT_HTTP_CONNECTIONS; i++)
        http->leases[i].expiry = evtimer_new(base, on_expiry, &http->leases[i]);
    http->server = evhttp_new(base);
    evhttp_set_allowed_methods(http->server, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
    evhttp_set_max_headers_size(http->server, LIMIT_HTTP_HEADER_BYTES);
    evhttp_set_max_body_size(http->server, 0);
    evhttp_set_bevcb(http->server, on_connection, http);
    evhttp_set_gencb(http->server, on_request, http);
    evhttp_bind_listener(http->server, listener);
    return http;
}

void http_stop(struct http *http) {
    if (!http)
        return;
    evhttp_free(http->server);
    for (size_t i = 0; i < LIMIT_HTTP_CONNECTIONS; i++) {
        lease_end(&http->leases[i]);
        event_free(http->leases[i].expiry);
    }
    free(http);
}

/* The HTTP port: /healthz, /readyz and /metrics. Call everything here on the loop's thread. */
#pragma once

#include "service/service.h"

struct event_base;

struct http_options {
    const char *host; /* null for no port */
    int port;
};

struct http;

/* Listens. The service must outlive the result. */
struct http *http_start(struct event_base *base, const struct http_options *options,
                        const struct service *service, struct error *error);

/* Closes every connection and frees. Null is allowed. */
void http_stop(struct http *http);

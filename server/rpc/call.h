/* One request being answered: what a method's handler is given. */
#pragma once

#include "proto/message.h"
#include "service/service.h"

/* Start with call_begin. Requests that arrived together may run through one call in turn, and then
 * share its view. */
struct call {
    struct service *service;
    struct connection *connection; /* null once the request has been deferred */
    bool trusted;                  /* the client is the server's user or root */
    bool deferred;                 /* the request has waited, and cannot wait again */
    uint64_t ticket;               /* the one that it waited for */

    struct wire_request request;
    struct buffer *reply;
    msgpack_packer result; /* appends to the reply */

    /* Of a handler that returns false: why it failed, or else the table to wait for. */
    struct error error;
    enum ktable_code code; /* KTABLE_OK to go by the error's own code */
    struct table *awaited;

    int64_t lookups; /* gets and mgets answered */
    struct view *view;
    const struct served_table *viewed;
    bool view_accepts_stale;
};

/* Reads call->request.params and writes one value to call->result. If it fails, what it wrote is
 * discarded. */
typedef bool method_handler(struct call *call);

void call_begin(struct call *call, struct service *service, bool trusted, struct buffer *reply);

/* Closes the view, and counts the time since the requests were read. */
void call_end(struct call *call, int64_t read_at_us);

/* Open until the call next needs another, or ends. Null on failure. */
struct view *call_view(struct call *call, const struct served_table *table, bool accept_stale);

/* Writes the call's error as the reply to its request. */
void call_write_error(struct call *call);

/* Each takes the next param, or fails the call. `what` names it in the sentence. */
bool call_take_bytes(struct call *call, const char *what, struct slice *bytes);
bool call_take_integer(struct call *call, const char *what, int64_t least, int64_t most,
                       int64_t *integer);
struct served_table *call_take_table(struct call *call);
struct stream *call_take_stream(struct call *call);

/* One that the stream reads. The name is the stream's own copy. */
bool call_take_topic(struct call *call, struct stream *stream, const char **topic);

/* Whether the next param is left out, or is nil and so taken. */
bool call_take_nothing(struct call *call);

/* Takes an optional map, calling take_option with the params at each name's value. */
typedef bool option_taker(struct call *call, struct ktable_bytes name, void *options);
bool call_take_options(struct call *call, option_taker *take_option, void *options);

/* A str. Clients decode it, so it is mended if it is not UTF-8. */
void call_write_text(struct call *call, struct slice text);

/* A bin, or nil for null. */
void call_write_bytes(struct call *call, struct slice bytes);

/* Writes a map's name and value. A negative figure is unknown, and is nil. */
void call_write_figure(struct call *call, const char *name, int64_t figure);
void call_write_field(struct call *call, const char *name, const char *text);

/* The configuration file, read and checked, as the options that each part takes. Loading needs no
 * broker and touches no state. A configuration never changes, so threads share it; it owns all that
 * it points to, and must outlive every table and stream made from it. */
#pragma once

#include "base/log.h"
#include "http/http.h"
#include "rpc/rpc.h"
#include "stream/stream.h"
#include "table/table.h"

struct server_options {
    const char *state_dir;
    struct rpc_options rpc;
    struct http_options http;
    enum log_level log_level;
    enum log_format log_format;
};

struct config {
    struct server_options server;
    struct table_options *tables; /* in the order written, as are the streams */
    size_t table_count;
    struct stream_options *streams;
    size_t stream_count;
};

enum config_scope {
    CONFIG_WHOLE,
    /* For work beside a server, perhaps as another user: no schemas are kept on disk. */
    CONFIG_BESIDE,
    /* For work without a broker or state. Of [server], [kafka] and kafka.* settings only the names
     * are looked at, so they may be absent, as may the variables and files that they refer to. */
    CONFIG_JOBS,
};

/* Null at the first mistake, which reads "FILE:LINE: SETTING: cause". */
struct config *config_load(const char *path, enum config_scope scope, struct error *error);

/* The same for text in memory. The path only names it in errors. */
struct config *config_parse(const char *path, struct slice text, enum config_scope scope,
                            struct error *error);

void config_free(struct config *config);

/* Null with ERROR_USAGE, and the nearest name, if there is no such one. */
const struct table_options *config_table(const struct config *config, const char *name,
                                         struct error *error);

/* Likewise. A null name stands for the file's only stream. */
const struct stream_options *config_stream(const struct config *config, const char *name,
                                           struct error *error);

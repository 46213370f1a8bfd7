#include "commands/supervisor.h"

#include "base/log.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

void supervisor_notify(const char *lines) {
    const char *path = getenv("NOTIFY_SOCKET");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = path ? strlen(path) : 0;
    if (!length || length > sizeof address.sun_path)
        return;
    memcpy(address.sun_path, path, length);
    if (*path == '@') /* the abstract namespace */
        address.sun_path[0] = '\0';

    int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (sender < 0 || sendto(sender, lines, strlen(lines), 0, (struct sockaddr *)&address,
                             (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length)) < 0)
        log_warning("server", "cannot notify systemd: %m");
    if (sender >= 0)
        close(sender);
}

static void describe_table(struct table *table, struct buffer *line) {
    struct table_status status;
    table_status(table, &status);
    if (status.state == TABLE_READY)
        return;
    buffer_printf(line, "; table %s %s", table_options(table)->name,
                  table_state_name(status.state));
    int percent = load_percent(status.figures.load_size, status.figures.lag);
    if (percent != METRIC_UNKNOWN)
        buffer_printf(line, " (%d%%)", percent);
    buffer_printf(line, ": %s", status.reason);
}

static void describe_stream(struct stream *stream, struct buffer *line) {
    struct stream_status status;
    stream_status(stream, &status);
    if (status.state != STREAM_RUNNING)
        buffer_printf(line, "; stream %s %s", stream_options(stream)->name,
                      stream_state_name(status.state));
}

void supervisor_report(const struct service *service) {
    enum { LONGEST_STATUS = 1000 };
    if (!getenv("NOTIFY_SOCKET"))
        return;
    struct buffer troubles = {};
    for (size_t i = 0; i < service->table_count; i++)
        describe_table(service->tables[i].table, &troubles);
    for (size_t i = 0; i < service->stream_count; i++)
        describe_stream(service->streams[i], &troubles);
    /* A newline would begin another notification, and systemd drops one that is not UTF-8. */
    for (size_t i = 0; i < troubles.size; i++)
        if (!isprint((unsigned char)troubles.data[i]))
            troubles.data[i] = '?';

    struct buffer lines = {};
    buffer_printf(&lines, "WATCHDOG=1\nSTATUS=%.*s", LONGEST_STATUS,
                  troubles.size ? troubles.data + strlen("; ")
                                : "every table is ready, and every stream is running");
    supervisor_notify(lines.data);
    buffer_free(&lines);
    buffer_free(&troubles);
}

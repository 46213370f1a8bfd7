#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

void log_event(enum log_level level, const char *subject, const char *format, ...) {
    static const char *const names[] = {"debug", "info", "warning", "error"};
    if (level == LEVEL_DEBUG)
        return;
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s %s: %s\n", names[level], subject, text);
}

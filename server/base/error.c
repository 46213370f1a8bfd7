#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(struct error *error, enum error_code code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    error->code = code;
}

void error_prefix(struct error *error, const char *format, ...) {
    struct error cause = *error;
    char context[LIMIT_ERROR_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    error_set(error, cause.code, "%s: %s", context, cause.text);
}

void error_lead(struct error *error, const char *subject) {
    struct error rest = *error;
    error_set(error, rest.code, "%s %s", subject, rest.text);
}

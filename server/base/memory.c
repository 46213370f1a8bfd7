#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void *required(void *block) {
    if (!block) {
        fputs("ktabled: out of memory\n", stderr);
        abort();
    }
    return block;
}

void *allocate(size_t count, size_t size) {
    return required(calloc(count ? count : 1, size));
}

void *reallocate(void *block, size_t count, size_t size) {
    return required(reallocarray(block, count ? count : 1, size));
}

char *text_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = nullptr;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return required(length < 0 ? nullptr : text);
}

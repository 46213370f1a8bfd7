#include "base/bytes.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void buffer_grow(struct buffer *buffer, size_t extra) {
    size_t needed = buffer->size + extra + 1;
    size_t doubled = buffer->capacity ? buffer->capacity * 2 : 128;
    buffer->capacity = needed > doubled ? needed : doubled;
    buffer->data = reallocate(buffer->data, buffer->capacity, 1);
}

void buffer_free(struct buffer *buffer) {
    free(buffer->data);
    *buffer = (struct buffer){};
}

void buffer_printf(struct buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(nullptr, 0, format, arguments);
    va_end(arguments);

    va_start(arguments, format);
    vsnprintf(buffer_reserve(buffer, length), length + 1, format, arguments);
    va_end(arguments);
    buffer->size += length;
}

int buffer_write(void *buffer, const char *data, size_t size) {
    buffer_append(buffer, data, size);
    return 0;
}

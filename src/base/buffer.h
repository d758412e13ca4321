/* A growable run of bytes or text, always followed by a NUL. A zeroed buffer is empty. */
#pragma once

#include "base/vector.h"

struct buffer {
    char *data;
    size_t length;
    size_t capacity;
};

#define AUTO_BUFFER CLEANUP(buffer_deinit)

void buffer_deinit(struct buffer *buffer);

/* Shortens the buffer to `length` bytes. */
void buffer_truncate(struct buffer *buffer, size_t length);

/* Makes the buffer `size` bytes longer, and returns them for the caller to fill. */
static inline char *buffer_extend(struct buffer *buffer, size_t size)
{
    char *data = vector_grow(buffer->data, &buffer->capacity, buffer->length + size + 1, 1);
    char *added = data + buffer->length;
    buffer->data = data;
    buffer->length += size;
    added[size] = '\0';
    return added;
}

static inline void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    if (size)
        memcpy(buffer_extend(buffer, size), data, size);
}

static inline void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_repeat(struct buffer *buffer, char byte, size_t count);
PRINTF_LIKE(2) void buffer_format(struct buffer *buffer, const char *format, ...);

/* The content as a string, valid until the buffer changes. */
static inline const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

/* The content as a string that the caller frees. The buffer is left empty. */
NEVER_NULL char *buffer_take(struct buffer *buffer);

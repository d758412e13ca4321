#include "base/buffer.h"

/* Most formatted pieces fit in this, and so are formatted once. */
enum { FORMAT_GUESS = 64 };

void buffer_deinit(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

void buffer_truncate(struct buffer *buffer, size_t length)
{
    if (length < buffer->length) {
        buffer->length = length;
        buffer->data[length] = '\0';
    }
}

void buffer_repeat(struct buffer *buffer, char byte, size_t count)
{
    memset(buffer_extend(buffer, count), byte, count);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    size_t start = buffer->length;
    for (size_t room = FORMAT_GUESS;;) {
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(buffer_extend(buffer, room), room + 1, format, arguments);
        va_end(arguments);
        if (length <= (int)room) {
            buffer_truncate(buffer, start + (size_t)MAX(length, 0));
            return;
        }
        buffer_truncate(buffer, start);
        room = (size_t)length;
    }
}

char *buffer_take(struct buffer *buffer)
{
    char *text = buffer->data ? buffer->data : must_strdup("");
    *buffer = (struct buffer){0};
    return text;
}

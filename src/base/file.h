/* Whole files, and whole writes. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Appends a file, pipe or sysfs entry to `content`. More than `limit` bytes is an error. */
MUST_CHECK struct error *file_read(const char *path, size_t limit, struct buffer *content);

/* Writes every byte, across short writes and signals. `name` is for the message. */
MUST_CHECK struct error *file_write_all(int fd, const char *name, const void *data, size_t size);

/* Opens a new file with no name in $TMPDIR, or else in /tmp. */
MUST_CHECK struct error *temporary_file_open(FILE **file);

/* What messages call such a file: it names the folder. The caller frees it. */
NEVER_NULL char *temporary_file_name(void);

/* Where the first line of a text file starts. */
static inline size_t byte_order_mark_size(const char *text, size_t size)
{
    static const char mark[] = "\xef\xbb\xbf";
    return size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

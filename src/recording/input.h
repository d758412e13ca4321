/* The bytes of a recording, front to back: a mapped file, or a pipe that is read as needed. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/error.h"
#include "recording/pager.h"

struct input {
    const char *name;
    struct cursor window; /* what is at hand, from the present position on */
    uint64_t end_offset;  /* of the window's end */
    struct cursor file;   /* all of a mapped file; empty for a pipe */
    struct pager pager;
    struct buffer piped;
    time_t written_at; /* 0 for a pipe */
    int fd;
    int read_errno;
};

/* `path` and `force` are those of struct reader_options. Call input_deinit even on failure. */
MUST_CHECK struct error *input_init(struct input *input, const char *path, bool force);
void input_deinit(struct input *input);

static inline bool input_is_mapped(const struct input *input)
{
    return input->file.at != NULL;
}

static inline uint64_t input_offset(const struct input *input)
{
    return input->end_offset - cursor_left(&input->window);
}

/* The slow path of input_has. Nothing else calls it. */
bool input_fill(struct input *input, size_t size);

/* Whether the window holds that many bytes. Reading a pipe for them moves the window. */
static inline bool input_has(struct input *input, size_t size)
{
    return cursor_left(&input->window) >= size || input_fill(input, size);
}

/* False if the input ends first. */
bool input_skip(struct input *input, uint64_t size);

/* Copies the rest of a pipe into a temporary file, and maps that. The position stays. */
MUST_CHECK struct error *input_spool(struct input *input);

/* Narrows the window to a part of the mapped file. */
void input_select(struct input *input, uint64_t offset, uint64_t size);

/* For one who reads front to back: keeps only the pages around the position mapped. */
static inline void input_turn_pages(struct input *input)
{
    if (input_offset(input) >= input->pager.due && input_is_mapped(input))
        pager_advance(&input->pager, input->file, input_offset(input));
}

/* For one who reads a mapped file out of order: gives all pages back once enough were touched. */
void input_limit_resident(const struct input *input, size_t *touched, size_t more);

/* The error for corruption at a byte offset. */
ERROR_RESULT PRINTF_LIKE(3) struct error *input_corrupt(const struct input *input, uint64_t offset,
                                                        const char *format, ...);

#include "recording/input.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { PIPE_CHUNK = 1 << 18 };

static struct error *map_file(struct input *input, int fd, size_t size)
{
    void *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (file == MAP_FAILED)
        return error_errno(errno, "cannot map %s", input->name);
    input->file = cursor_over(file, size);
    input_select(input, 0, size);
    return NULL;
}

static bool piped_in(void)
{
    struct stat status;
    return fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
}

static struct error *open_input(struct input *input, const char *path)
{
    bool standard = path ? same_text(path, "-") : piped_in();
    if (standard) {
        input->name = "standard input";
        input->fd = dup(STDIN_FILENO);
        /* A pipe that ends at once is only what a script or a CI job left as standard input. */
        if (path || input_has(input, 1))
            return NULL;
        close(input->fd);
    }
    input->name = path ? path : "perf.data";
    input->fd = open(input->name, O_RDONLY | O_CLOEXEC);
    if (input->fd < 0 && errno == ENOENT && !path)
        return error_failure("there is no perf.data here; record one, or name a file with -i");
    return input->fd < 0 ? error_errno(errno, "cannot open %s", input->name) : NULL;
}

struct error *input_init(struct input *input, const char *path, bool force)
{
    *input = (struct input){0};
    TRY(open_input(input, path));
    struct stat status;
    if (fstat(input->fd, &status) != 0)
        return error_errno(errno, "cannot read %s", input->name);
    if (S_ISDIR(status.st_mode))
        return error_failure("%s is a folder; recordings of `perf record --threads` are not "
                             "supported",
                             input->name);
    if (!S_ISREG(status.st_mode) || !status.st_size)
        return NULL;
    if (!force && status.st_uid && status.st_uid != geteuid() && !(path && same_text(path, "-")))
        return error_failure("%s belongs to another user; read it anyway with -f", input->name);
    input->written_at = status.st_mtime;
    return map_file(input, input->fd, (size_t)status.st_size);
}

void input_deinit(struct input *input)
{
    pager_deinit(&input->pager);
    if (input_is_mapped(input))
        munmap((void *)input->file.at, cursor_left(&input->file));
    buffer_deinit(&input->piped);
    close_descriptor(&input->fd);
}

bool input_fill(struct input *input, size_t size)
{
    if (input_is_mapped(input))
        return false;
    size_t held = cursor_left(&input->window);
    if (held)
        memmove(input->piped.data, input->window.at, held);
    size_t room = MAX(size, PIPE_CHUNK);
    buffer_extend(&input->piped, room - MIN(room, input->piped.length));
    while (held < size) {
        ssize_t got = read(input->fd, input->piped.data + held, room - held);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0) {
            input->read_errno = got ? errno : 0;
            break;
        }
        held += (size_t)got;
        input->end_offset += (uint64_t)got;
    }
    input->window = cursor_over(input->piped.data, held);
    return held >= size;
}

bool input_skip(struct input *input, uint64_t size)
{
    while (size && input_has(input, 1)) {
        size_t step = MIN(size, cursor_left(&input->window));
        cursor_bytes(&input->window, step);
        size -= step;
    }
    return size == 0;
}

struct error *input_spool(struct input *input)
{
    AUTO_FCLOSE FILE *copy = NULL;
    AUTO_FREE char *name = temporary_file_name();
    TRY(temporary_file_open(&copy));
    /* What was read already becomes a hole, so that offsets stay the same. */
    uint64_t position = input_offset(input);
    if (ftruncate(fileno(copy), (off_t)position) != 0 || lseek(fileno(copy), 0, SEEK_END) < 0)
        return error_errno(errno, "cannot write %s", name);
    while (input_has(input, 1)) {
        size_t size = cursor_left(&input->window);
        TRY(file_write_all(fileno(copy), name, cursor_bytes(&input->window, size), size));
    }
    TRY(map_file(input, fileno(copy), input->end_offset));
    input_select(input, position, UINT64_MAX);
    return NULL;
}

void input_select(struct input *input, uint64_t offset, uint64_t size)
{
    struct cursor rest = input->file;
    cursor_bytes(&rest, offset);
    input->window = cursor_over(rest.at, MIN(size, cursor_left(&rest)));
    input->end_offset = (uint64_t)(input->window.end - input->file.at);
}

void input_limit_resident(const struct input *input, size_t *touched, size_t more)
{
    *touched += more;
    if (*touched < PAGER_STEP)
        return;
    madvise((void *)input->file.at, cursor_left(&input->file), MADV_DONTNEED);
    *touched = 0;
}

struct error *input_corrupt(const struct input *input, uint64_t offset, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *what = must_vformat(format, arguments);
    va_end(arguments);
    return error_failure("%s is corrupt at byte offset %" PRIu64 ": %s", input->name, offset, what);
}

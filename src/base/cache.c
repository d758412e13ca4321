#include "base/cache.h"

#include "base/file.h"
#include "base/vector.h"

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* No file without this ending is ever deleted, whichever folder the user has chosen. */
#define ENDING ".perch-cache"

enum { MAX_CACHE_SIZE = 256 << 20, MAX_FILE_SIZE = MAX_CACHE_SIZE / 4 };

struct kept_file {
    char name[NAME_MAX + 1];
    time_t used;
    off_t size;
};

static char *cache_folder(void)
{
    const char *chosen = getenv("PERCH_CACHE_DIR"), *shared = getenv("XDG_CACHE_HOME");
    if (chosen)
        return must_strdup(chosen);
    if (shared && *shared == '/')
        return must_format("%s/perch", shared);
    const char *home = getenv("HOME");
    return home && *home ? must_format("%s/.cache/perch", home) : must_strdup("");
}

/* Under sudo, HOME may still be another user's. */
static bool is_own(const char *path, mode_t type)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & S_IFMT) == type &&
           status.st_uid == geteuid();
}

/* Makes up to `levels` of its folders, but none inside another user's. */
static bool make_folder(const char *folder, int levels)
{
    AUTO_FREE char *copy = must_strdup(folder);
    if (levels && access(folder, F_OK) != 0 && make_folder(dirname(copy), levels - 1))
        mkdir(folder, S_IRWXU);
    return is_own(folder, S_IFDIR);
}

char *cache_find(const char *name)
{
    AUTO_FREE char *folder = cache_folder();
    AUTO_FREE char *path = must_format("%s/%s" ENDING, folder, name);
    if (!is_own(folder, S_IFDIR) || !is_own(path, S_IFREG))
        return NULL;
    utimensat(AT_FDCWD, path, NULL, 0);
    return TAKE(path);
}

bool cache_map(const char *name, void *pages, size_t size)
{
    AUTO_FREE char *path = cache_find(name);
    AUTO_CLOSE int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0 || lseek(fd, 0, SEEK_END) != (off_t)size)
        return false;
    /* With MAP_FIXED, a failure could leave a hole where the pages were. */
    void *file = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    return file != MAP_FAILED &&
           mremap(file, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, pages) == pages;
}

static int compare_latest_first(const void *a, const void *b)
{
    return COMPARE(((const struct kept_file *)b)->used, ((const struct kept_file *)a)->used);
}

static void make_room(const char *folder, off_t needed)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    AUTO_VECTOR VECTOR(struct kept_file) files = {0};
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct stat status;
        if (!ends_with(entry->d_name, ENDING) ||
            fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        struct kept_file file = {.used = status.st_mtime, .size = status.st_size};
        snprintf(file.name, sizeof(file.name), "%s", entry->d_name);
        vector_push(&files, file);
    }
    vector_sort(&files, compare_latest_first);
    vector_each (&files, file)
        if ((needed += file->size) > MAX_CACHE_SIZE)
            unlinkat(dirfd(listing), file->name, 0);
    closedir(listing);
}

void cache_store(const char *name, const void *bytes, size_t size)
{
    AUTO_FREE char *folder = cache_folder();
    if (size > MAX_FILE_SIZE || !make_folder(folder, 2))
        return;
    make_room(folder, (off_t)size);
    AUTO_FREE char *path = must_format("%s/%s" ENDING, folder, name);
    AUTO_FREE char *partial = must_format("%s/partial-XXXXXX" ENDING, folder);
    int fd = mkostemps(partial, strlen(ENDING), O_CLOEXEC);
    if (fd < 0)
        return;
    struct error *error = file_write_all(fd, partial, bytes, size);
    if (close(fd) != 0 || error || rename(partial, path) != 0)
        unlink(partial);
    error_destroy(error);
}

#include "run/heap_gaps.h"

#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <sys/stat.h>

struct cause {
    bool is_partial; /* some blocks do have names */
    const char *text;
};

static const struct cause reported[GAP_KINDS] = {
    [GAP_SANITIZER] = {false,
                       "it is built with a sanitizer, whose reports the tracker would change"},
    [GAP_OWN_MALLOC] = {false, "its malloc is linked into the program, or loaded before the "
                               "tracker, so calls to it cannot be intercepted"},
    [GAP_ALLOCATOR_INTERFACE] = {false, "it frees memory through its allocator's own functions, "
                                        "such as sdallocx, which the tracker does not see"},
    [GAP_NO_ACCESS] = {false, "it was forked after a change of user or root, or with no descriptor "
                              "to spare, and cannot open perch's memory"},
    [GAP_NO_MEMORY] = {true, "the system refused the tracker more memory"},
    [GAP_ADDRESS_LIMIT] = {true, "the tracker takes no more than 1/32 of the limit on its address "
                                 "space (ulimit -v), and the heap outgrew that"},
    [GAP_SPAN_FULL] = {true, "its heap outgrew the tracker's shared memory"},
    [GAP_SITES_FULL] = {true, "its allocations have more than 65,535 different stack frames"},
    [GAP_DEEP_STACKS] = {true, "it allocates deep in library code so often that finding every "
                               "caller would slow it too much"},
    [GAP_NOT_INHERITED] = {true, "its parent forks too often to hand each child a copy of what is "
                                 "known about the blocks that it inherits"},
    [GAP_OVERLOAD] = {true,
                      "it allocates over a million short-lived blocks a second, so most of those "
                      "were skipped, and count toward no site"},
};

static const struct cause
    file_limit = {true, "the limit on file sizes (ulimit -f) also holds for the tracker's shared "
                        "memory, and the heap outgrew that"},
    go = {false, "it is a Go program, and Go's allocator does not call malloc"},
    is_static = {false, "it is linked statically, so the tracker cannot be preloaded"},
    narrow = {false, "it is a 32-bit program, and the tracker is a 64-bit library"},
    hidden = {false, "the kernel lets nobody sample a program that is set-user-id, has "
                     "capabilities or cannot be read"},
    not_preloaded = {false, "the tracker was not loaded: LD_PRELOAD was changed on the way, or the "
                            "process cannot read the library"},
    no_slot = {false, "too many processes ran at once"},
    out_of_reach = {false, "it cannot open perch's memory through /proc: it runs as another user "
                           "or in a container, or " REGISTRY_VARIABLE " was removed"};

struct counted_cause {
    struct cause_key {
        const char *name;
        const struct cause *cause;
    } key;
    uint32_t first_pid;
    uint64_t count;
};

struct known_file {
    const char *key;
    const struct cause *cause;
};

void heap_gaps_deinit(struct heap_gaps *gaps)
{
    map_deinit(&gaps->causes);
    map_deinit(&gaps->files);
}

static bool has_section(Elf *elf, const char *name)
{
    size_t names;
    GElf_Shdr header;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) &&
            same_text(elf_strptr(elf, names, header.sh_name) ?: "", name))
            return true;
    return false;
}

static bool has_interpreter(Elf *elf)
{
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(elf, i, &header); i++)
        if (header.p_type == PT_INTERP)
            return true;
    return false;
}

static const struct cause *cause_in_elf(Elf *elf)
{
    if (has_section(elf, ".go.buildinfo"))
        return &go;
    if (gelf_getclass(elf) == ELFCLASS32)
        return &narrow;
    return has_interpreter(elf) ? NULL : &is_static;
}

static const struct cause *read_file(const char *path)
{
    CLEANUP(close_descriptor) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    const struct cause *cause = elf_kind(elf) == ELF_K_ELF ? cause_in_elf(elf) : NULL;
    elf_end(elf);
    return cause;
}

static const struct cause *cause_in_file(struct heap_gaps *gaps, const char *path)
{
    size_t count = gaps->files.count;
    struct known_file *known = map_insert(&gaps->files, struct known_file, &path);
    if (gaps->files.count > count && path)
        known->cause = read_file(path);
    return known->cause;
}

/* Returns NULL for a process that ended before it had a heap, as a child of vfork does. */
static const struct cause *why_unregistered(const struct heap_registry *registry,
                                            const struct heap_program *program,
                                            const struct cause *in_file)
{
    if (!program->has_tracker)
        return in_file ?: program->has_library ? &not_preloaded : NULL;
    if (registry->shared->turned_away)
        return &no_slot;
    return program->is_forked ? NULL : &out_of_reach;
}

static void count(struct heap_gaps *gaps, const char *name, uint32_t pid, const struct cause *cause)
{
    const struct cause_key key = {name, cause};
    struct counted_cause *counted = map_insert(&gaps->causes, struct counted_cause, &key);
    if (!counted->count++)
        counted->first_pid = pid;
}

void heap_gaps_add(struct heap_gaps *gaps, const struct heap_registry *registry, int slot,
                   uint32_t pid, const struct heap_program *program)
{
    if (!program->name)
        return;
    const struct cause *cause = cause_in_file(gaps, program->path);
    if (program->is_hidden)
        cause = &hidden;
    else if (cause != &go)
        cause = slot < 0 ? why_unregistered(registry, program, cause) : NULL;
    if (cause)
        count(gaps, program->name, pid, cause);
    if (cause || slot < 0)
        return;
    const struct registry_slot *shared = &registry->shared->slots[slot];
    for (enum tracking_gap gap = 0; gap < GAP_KINDS; gap++)
        if (shared->gaps & 1U << gap)
            count(gaps, program->name, pid,
                  gap == GAP_SPAN_FULL && registry->is_limited ? &file_limit : &reported[gap]);
}

void heap_gaps_write(const struct heap_gaps *gaps, struct notes *notes)
{
    map_each (&gaps->causes, struct counted_cause, counted) {
        const struct cause *cause = counted->key.cause;
        AUTO_FREE char *more =
            counted->count > 1 ? must_format(" and %" PRIu64 " more", counted->count - 1) : NULL;
        notes_add(notes, "--heap %s `%s` (pid %" PRIu32 "%s): %s",
                  cause->is_partial ? "missed blocks of" : "tracked nothing in", counted->key.name,
                  counted->first_pid, more ?: "", cause->text);
    }
}

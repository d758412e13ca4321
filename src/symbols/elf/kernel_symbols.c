/* The symbols of the kernel and its modules: from vmlinux, or from kallsyms. */
#include "base/cache.h"
#include "base/file.h"
#include "symbols/elf/live_build_ids.h"
#include "symbols/elf/locate.h"
#include "symbols/elf/symbol_readers.h"
#include "symbols/elf/symbol_tables.h"

/* The kernel's own symbols stay as they are until it boots again. NULL if boots have no id. */
static const char *cached_name(struct binaries *all)
{
    enum { ID_LENGTH = 36 };
    AUTO_BUFFER struct buffer id = {0};
    error_destroy(file_read("/proc/sys/kernel/random/boot_id", ID_LENGTH + 1, &id));
    return id.length > ID_LENGTH ? binaries_format(all, "kallsyms-%.*s", ID_LENGTH, id.data) : NULL;
}

static const char *path_in_own_cache(struct binaries *all)
{
    const char *name = all->live_kallsyms.path ? cached_name(all) : NULL;
    AUTO_FREE char *path = name ? cache_find(name) : NULL;
    return path ? intern(&all->strings, path) : NULL;
}

static void keep_copy(struct binaries *all)
{
    const struct kallsyms *live = &all->live_kallsyms;
    const char *name = cached_name(all);
    if (!name || live->error)
        return;
    AUTO_FREE char *kept = cache_find(name);
    if (!kept)
        cache_store(name, live->text, live->size);
}

static void find_kallsyms(struct binary *kernel)
{
    struct binaries *all = kernel->all;
    if (!binary_lacks(kernel, PART_KALLSYMS_PATHS))
        return;
    all->copied_kallsyms.path = all->options.kallsyms;
    if (all->options.kallsyms)
        return;
    struct build_id running = build_id_of_kernel();
    all->live_kallsyms.path =
        binary_is_of_running_kernel(kernel, &running) ? "/proc/kallsyms" : NULL;
    const char *copy = path_in_own_cache(all) ?: path_in_perf_cache(kernel, "kallsyms");
    all->copied_kallsyms.path = is_plain_file(copy, &(struct stat){0}) ? copy : NULL;
}

/* The running kernel also lists the modules that were loaded after the copy was made. */
static struct kallsyms *fullest_kallsyms(struct binary *kernel)
{
    find_kallsyms(kernel);
    struct binaries *all = kernel->all;
    return all->live_kallsyms.path ? &all->live_kallsyms : &all->copied_kallsyms;
}

static struct kallsyms *quickest_kallsyms(struct binary *kernel)
{
    find_kallsyms(kernel);
    struct binaries *all = kernel->all;
    return all->copied_kallsyms.path ? &all->copied_kallsyms : &all->live_kallsyms;
}

bool kallsyms_read_ahead(struct binary *kernel)
{
    if (kernel->parts_read & PART_SYMBOLS || binary_file(kernel))
        return false;
    struct kallsyms *kallsyms = quickest_kallsyms(kernel);
    kallsyms_start(kallsyms);
    return kallsyms->reading.is_running;
}

static struct kallsyms *await(struct kallsyms *kallsyms)
{
    kallsyms_start(kallsyms);
    task_await(&kallsyms->reading);
    return kallsyms;
}

/* A copy may be of another boot, or have been made by a user who saw no addresses. */
static bool fits_recording(const struct binary *kernel, struct kallsyms *kallsyms)
{
    uint64_t anchor = kallsyms_address_of(kallsyms, kernel->all->kernel_anchor);
    return anchor && anchor == kernel->origin.offset;
}

static struct kallsyms *load_kallsyms(struct binary *kernel)
{
    struct notes *notes = kernel->all->options.notes;
    struct kallsyms *kallsyms = await(fullest_kallsyms(kernel));
    if (!kallsyms->path)
        notes_add(notes, "%s are not named: the recording is of another kernel; %s",
                  kernel->file ? "addresses in modules" : "kernel addresses",
                  kernel->file ? "--kallsyms can give its symbols" : "-k can give its vmlinux");
    if (kallsyms->error)
        notes_add(notes, "kernel addresses are not named: %s", kallsyms->error->message);
    return kallsyms;
}

/*
 * The kernel is placed at random at each boot. The recording says where one symbol was, and
 * `anchor` is where the symbols have it, or 0. False if they cannot be used.
 */
static bool find_shift(struct binary *kernel, uint64_t anchor)
{
    const char *name = kernel->all->kernel_anchor;
    if (anchor && kernel->origin.offset) {
        kernel->kernel_shift = kernel->origin.offset - anchor;
    } else if (*name) {
        notes_add(kernel->all->options.notes,
                  "kernel addresses are not named: where %s was is not known", name);
        kernel->parts_read |= PART_DWARF;
        return false;
    }
    return true;
}

static void read_vmlinux(struct binary *kernel)
{
    read_elf_symbols(kernel);
    const struct range *anchor = symbol_named(&kernel->symbols, kernel->all->kernel_anchor);
    if (kernel->symbols.count && !find_shift(kernel, anchor ? anchor->start : 0))
        kernel->symbols.count = 0;
}

static void choose_kallsyms(struct binary *kernel)
{
    struct kallsyms *kallsyms = await(quickest_kallsyms(kernel));
    kallsyms = fits_recording(kernel, kallsyms) ? kallsyms : load_kallsyms(kernel);
    if (!kallsyms->size)
        return;
    if (!kallsyms_address_of(kallsyms, NULL))
        notes_add(kernel->all->options.notes,
                  "kernel addresses are not named: kallsyms shows none (kernel.kptr_restrict)");
    else if (find_shift(kernel, kallsyms_address_of(kallsyms, kernel->all->kernel_anchor)))
        kernel->kallsyms = kallsyms;
    if (kernel->kallsyms == &kernel->all->live_kallsyms)
        keep_copy(kernel->all);
}

void read_kernel_symbols(struct binary *kernel)
{
    if (binary_file(kernel))
        read_vmlinux(kernel);
    else
        choose_kallsyms(kernel);
}

void read_module_symbols(struct binary *module)
{
    struct binary *kernel = module->all->kernel;
    if (!kernel)
        return;
    kallsyms_list_module(load_kallsyms(kernel), module->origin.name, &module->symbols);

    /* Since the recording the module may have been loaded elsewhere. Its code comes first. */
    uint64_t lowest = UINT64_MAX;
    vector_each (&module->symbols, symbol)
        if (symbol->start >= module->origin.start)
            lowest = MIN(lowest, symbol->start);
    if (lowest - module->origin.start >= (uint64_t)getpagesize())
        module->symbols.count = 0;
}

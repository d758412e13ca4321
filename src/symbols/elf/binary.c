#include "symbols/elf/binary.h"

#include "symbols/language/table.h"

struct binary_entry {
    struct {
        const char *path;
        uint64_t instance; /* tells apart the files that have had this path */
        uint64_t kind;
        uint8_t build_id[roundup(BUILD_ID_MAX, sizeof(uint64_t))];
    } key;
    struct binary *binary;
};

struct expected_entry {
    const char *key;
    build_id_vector ids;
};

/* Keeps a damaged table from taking quadratic time. */
enum { MAX_IDS_PER_PATH = 64 };

static void binary_deinit(struct binary *binary)
{
    map_deinit(&binary->frames);
    dwarf_cfi_end(binary->frame_information);
    map_deinit(&binary->definitions);
    map_deinit(&binary->described_types);
    map_deinit(&binary->partial_units);
    vector_deinit(&binary->mentions[true]);
    vector_deinit(&binary->mentions[false]);
    vector_deinit(&binary->unit_ranges);
    vector_each (&binary->units, unit) {
        vector_deinit(&unit->functions);
        vector_deinit(&unit->variables[true]);
        vector_deinit(&unit->variables[false]);
    }
    vector_deinit(&binary->units);
    map_deinit(&binary->packaged_types);
    vector_each (&binary->type_files, dwarf)
        dwarf_end(*dwarf);
    vector_deinit(&binary->type_files);
    dwarf_end(binary->dwarf);
    dwarf_end(binary->common_dwarf);
    vector_deinit(&binary->functions);
    vector_deinit(&binary->jit_lines);
    vector_deinit(&binary->thread_local_symbols);
    vector_deinit(&binary->plt_sections);
    vector_deinit(&binary->aliases);
    vector_deinit(&binary->plt_entries);
    vector_deinit(&binary->symbols);
    elf_file_close(binary->mini_debug_file);
    elf_file_close(binary->package);
    elf_file_close(binary->common_debug_file);
    elf_file_close(binary->debug_file);
    elf_file_close(binary->file);
}

void binaries_deinit(struct binaries *binaries)
{
    map_each (&binaries->by_identity, struct binary_entry, entry)
        binary_deinit(entry->binary);
    map_deinit(&binaries->by_identity);
    map_each (&binaries->expected_ids, struct expected_entry, entry)
        vector_deinit(&entry->ids);
    map_deinit(&binaries->expected_ids);
    map_deinit(&binaries->jit_processes);
    map_deinit(&binaries->runtime_frames);
    map_deinit(&binaries->demangled);
    map_deinit(&binaries->library_code);
    map_deinit(&binaries->qualified_names);
    map_deinit(&binaries->function_scopes);
    map_deinit(&binaries->data_types);
    map_deinit(&binaries->record_views);
    map_deinit(&binaries->originals);
    map_deinit(&binaries->referents);
    map_deinit(&binaries->variable_names);
    map_deinit(&binaries->access_sites);
    map_deinit(&binaries->fields);
    map_deinit(&binaries->followed_functions);
    kallsyms_deinit(&binaries->live_kallsyms);
    kallsyms_deinit(&binaries->copied_kallsyms);
    arena_deinit(&binaries->arena);
    interner_deinit(&binaries->strings);
}

static uint64_t instance_of(enum binary_kind kind, const struct binary_origin *origin)
{
    switch (kind) {
    case BINARY_FILE:
        return origin->inode;
    case BINARY_VDSO:
        return origin->start > UINT32_MAX; /* 32-bit processes get another */
    case BINARY_JIT:
        return 0;
    default:
        return origin->start;
    }
}

struct binary *binaries_add(struct binaries *binaries, enum binary_kind kind,
                            const struct binary_origin *origin, const struct build_id *build_id,
                            int32_t pid)
{
    struct build_id id = build_id_from(build_id->bytes, build_id->size);
    struct binary_entry wanted = {.key = {origin->path, instance_of(kind, origin), kind, {0}}};
    memcpy(wanted.key.build_id, id.bytes, id.size);
    struct binary_entry *entry =
        map_insert(&binaries->by_identity, struct binary_entry, &wanted.key);
    if (!entry->binary) {
        struct binary binary = {.all = binaries, .kind = kind, .origin = *origin, .build_id = id};
        binary.is_library = name_is(NAME_LIBRARY_FILE, origin->name);
        entry->binary = arena_copy(&binaries->arena, &binary, sizeof(binary));
    }
    entry->binary->pid = pid;
    return entry->binary;
}

void binaries_expect(struct binaries *binaries, const char *path, const struct build_id *id)
{
    const char *key = intern(&binaries->strings, path);
    build_id_vector *ids = &map_insert(&binaries->expected_ids, struct expected_entry, &key)->ids;
    vector_each (ids, known)
        if (build_id_equal(known, id))
            return;
    if (!build_id_equal(id, &(struct build_id){0}) && ids->count < MAX_IDS_PER_PATH)
        vector_push(ids, *id);
}

build_id_vector binary_expected_ids(struct binary *binary)
{
    if (binary->build_id.size)
        return (build_id_vector){.items = &binary->build_id, .count = 1};
    const struct expected_entry *entry =
        map_find(&binary->all->expected_ids, struct expected_entry, &binary->origin.path);
    return entry ? entry->ids : (build_id_vector){0};
}

const char *binaries_format(struct binaries *binaries, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = must_vformat(format, arguments);
    va_end(arguments);
    return intern(&binaries->strings, text);
}

#include "symbols/elf/symbol_tables.h"

#include "symbols/elf/symbol_readers.h"

#include <libiberty/demangle.h>

struct demangled_entry {
    const char *key;
    const char *name;
};

void binary_read_symbols(struct binary *binary)
{
    static void (*const readers[])(struct binary *) = {
        [BINARY_FILE] = read_elf_symbols,      [BINARY_VDSO] = read_elf_symbols,
        [BINARY_KERNEL] = read_kernel_symbols, [BINARY_MODULE] = read_module_symbols,
        [BINARY_JIT] = read_jit_symbols,
    };
    if (!binary_lacks(binary, PART_SYMBOLS))
        return;
    if (binary->kind == BINARY_MODULE && binary->all->kernel)
        binary_read_symbols(binary->all->kernel);
    readers[binary->kind](binary);
    bool keeps_aliases = binary->kind == BINARY_FILE && !binary->is_library;
    range_table_sort_ranking(&binary->symbols,
                             binary->kind == BINARY_JIT ? NULL : symbol_rank_of_name,
                             keeps_aliases ? &binary->aliases : NULL);
    range_table_sort_ranking(&binary->thread_local_symbols, symbol_rank_of_name, NULL);
}

const range_table *binary_symbols_near(struct binary *binary, uint64_t address)
{
    binary_read_symbols(binary);
    return binary->kallsyms ? kallsyms_near(binary->kallsyms, address) : &binary->symbols;
}

struct symbol plt_entry_in(struct binary *binary, uint64_t address)
{
    if (!plt_holds(binary, address))
        return (struct symbol){0};
    if (binary_lacks(binary, PART_PLT_ENTRIES)) {
        binary_read_symbols(binary);
        read_plt_entries(binary);
        range_table_sort(&binary->plt_entries);
    }
    return symbol_in(binary, &binary->plt_entries, address);
}

const char *demangled(struct binaries *binaries, const char *name)
{
    struct demangled_entry *entry = map_insert(&binaries->demangled, struct demangled_entry, &name);
    if (entry->name)
        return entry->name;
    /* After an @ comes a symbol version, which tells a reader nothing, or "plt". */
    AUTO_FREE char *bare = must_strndup(name, strcspn(name, "@"));
    AUTO_FREE char *plain = binaries->options.mangled ? NULL : cplus_demangle(bare, DMGL_AUTO);
    entry->name =
        binaries_format(binaries, "%s%s", plain ?: bare, ends_with(name, "@plt") ? "@plt" : "");
    return entry->name;
}

struct symbol symbol_in(struct binary *binary, const range_table *symbols, uint64_t address)
{
    binary_read_symbols(binary);
    const struct range *range = range_table_find(symbols, address);
    if (!range)
        return (struct symbol){0};
    return (struct symbol){
        .name = binary->kind == BINARY_JIT ? range->item : demangled(binary->all, range->item),
        .offset = address - range->start,
        .size = range->end - range->start,
    };
}

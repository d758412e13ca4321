#include "symbols/symbol.h"

#include "symbols/elf/jit_symbols.h"
#include "symbols/elf/symbol_tables.h"
#include "symbols/process/binary_address.h"

struct symbol symbol_at(const struct mapping *mapping, uint64_t address)
{
    struct binary_address place = binary_address_of(mapping, address);
    if (!place.binary)
        return (struct symbol){0};
    struct symbol symbol =
        symbol_in(place.binary, binary_symbols_near(place.binary, place.address), place.address);
    if (!symbol.name && mapping->function)
        return (struct symbol){.name = mapping->function,
                               .offset = address - mapping->start,
                               .size = mapping->end - mapping->start};
    if (!symbol.name && place.binary->kind == BINARY_JIT)
        jit_advise(place.binary);
    return symbol.name ? symbol : plt_entry_in(place.binary, place.address);
}

bool symbols_are_on_their_way(const struct mapping *mapping)
{
    struct binary *kernel = mapping && mapping->kind == MAPPING_KERNEL && mapping->binary
                                ? mapping->binary->all->kernel
                                : NULL;
    return kernel && kallsyms_read_ahead(kernel);
}

uint64_t symbol_address(const struct mapping *mapping, const char *name)
{
    if (!mapping)
        return 0;
    struct binary_address start = binary_address_of(mapping, mapping->start);
    if (!start.binary)
        return 0;
    binary_read_symbols(start.binary);
    const struct range *symbol = symbol_named(&start.binary->symbols, name);
    return symbol ? symbol->start - start.address + mapping->start : 0;
}

const struct mapping *mapping_owner(const struct mapping *mapping, uint64_t address)
{
    bool in_bss = mapping && binary_address_of(mapping->follows, address).binary;
    return in_bss ? mapping->follows : mapping;
}

uint64_t mapping_link_address(const struct mapping *mapping, uint64_t address)
{
    struct binary_address place = binary_address_of(mapping, address);
    if (place.binary)
        return place.address;
    return mapping && mapping->binary ? mapping_file_offset(mapping, address) : address;
}

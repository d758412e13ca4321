/*
 * No table of DWARF leads from a data address to its unit, and to decode every unit of a large
 * program takes seconds. But a variable's location is a short, fixed run of bytes in its unit, or
 * an entry in the unit's part of .debug_addr. So a scan of the raw bytes tells which units mention
 * an address, and only those are decoded. A false match costs one unit's decoding.
 */
#include "symbols/dwarf/variable_index.h"

#include "base/cursor.h"
#include "symbols/dwarf/types.h"
#include "symbols/dwarf/units.h"
#include "symbols/elf/symbol_tables.h"

/* libdw has decompressed the section by now. */
static struct cursor section_content(const struct elf_file *file, const char *name,
                                     const char *old_name)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(
        elf_file_section(file, name, &header) ?: elf_file_section(file, old_name, &header), NULL);
    return data && data->d_buf ? cursor_over(data->d_buf, data->d_size) : (struct cursor){0};
}

static struct cursor part_of(struct cursor section, uint64_t from, uint64_t to)
{
    cursor_bytes(&section, from);
    return cursor_slice(&section, MIN(to - from, cursor_left(&section)));
}

static uint64_t read_address(struct cursor *bytes, uint8_t size)
{
    return size == sizeof(uint32_t) ? cursor_u32(bytes) : cursor_u64(bytes);
}

static bool is_thread_local_operation(uint8_t atom)
{
    return atom == DW_OP_form_tls_address || atom == DW_OP_GNU_push_tls_address;
}

/* An expression starts with its length. A thread-local's has one more operation after the number.
 */
static void scan_expressions(struct binary *binary, struct unit *unit, struct cursor bytes,
                             uint8_t size, bool thread_local)
{
    uint8_t constant = size == sizeof(uint32_t) ? DW_OP_const4u : DW_OP_const8u;
    uint8_t length = 1 + size + thread_local, atom = thread_local ? constant : DW_OP_addr;
    while (cursor_left(&bytes) && (bytes.at = memchr(bytes.at, length, cursor_left(&bytes)))) {
        cursor_u8(&bytes);
        struct cursor operands = bytes;
        if (cursor_u8(&operands) != atom)
            continue;
        uint64_t address = read_address(&operands, size);
        if (thread_local ? is_thread_local_operation(cursor_u8(&operands))
                         : elf_file_loads(binary->file, address))
            vector_push(&binary->mentions[thread_local], {address, unit});
    }
}

/* In split DWARF, GCC gives a thread-local variable's address in the file's image of the block. */
static uint64_t offset_in_block(const struct binary *binary, uint64_t number)
{
    const GElf_Phdr *block = &binary->file->thread_locals;
    return number < block->p_memsz ? number : number - block->p_vaddr;
}

static uint64_t address_table_start(struct unit *unit)
{
    return die_number(&unit->die, DW_AT_addr_base,
                      die_number(&unit->die, DW_AT_GNU_addr_base, UINT64_MAX));
}

/*
 * A unit's table ends where the next one starts. Most of its entries are addresses of code. The
 * units that LLVM optimised together share a table.
 */
static void scan_address_tables(struct binary *binary, uint8_t size, bool thread_local)
{
    struct cursor section = section_content(binary->dwarf_file, ".debug_addr", ".zdebug_addr");
    if (!cursor_left(&section))
        return;
    GElf_Shdr text;
    if (!elf_file_section(binary->file, ".text", &text))
        text.sh_size = text.sh_addr = 0;
    uint64_t end = UINT64_MAX;
    for (size_t i = binary->units.count; i-- > 0;) {
        struct unit *unit = &binary->units.items[i];
        uint64_t start = address_table_start(unit);
        if (start >= end)
            continue;
        while (unit->sharers < i && address_table_start(unit - unit->sharers - 1) == start)
            unit->sharers++;
        for (struct cursor table = part_of(section, start, end); cursor_left(&table);) {
            uint64_t address = read_address(&table, size);
            address = thread_local ? offset_in_block(binary, address) : address;
            if (thread_local ? unit->is_split && address < binary->file->thread_locals.p_memsz
                             : address && address - text.sh_addr >= text.sh_size)
                vector_push(&binary->mentions[thread_local], {address, unit});
        }
        end = start;
    }
}

static int compare_mentions(const void *left, const void *right)
{
    const struct mention *a = left, *b = right;
    return COMPARE(a->address, b->address) ?: COMPARE(a->unit, b->unit);
}

static void read_mentions(struct binary *binary, bool thread_local)
{
    struct cursor section = section_content(binary->dwarf_file, ".debug_info", ".zdebug_info");
    uint8_t size = binary->file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    struct unit *last = &binary->units.items[binary->units.count - 1];
    vector_each (&binary->units, unit) {
        uint64_t end = unit == last ? UINT64_MAX : dwarf_dieoffset(&unit[1].die);
        scan_expressions(binary, unit, part_of(section, dwarf_dieoffset(&unit->die), end), size,
                         thread_local);
    }
    scan_address_tables(binary, size, thread_local);
}

/* The number that an operation pushes, which may stand in .debug_addr. */
static bool pushed_number(Dwarf_Attribute *location, const Dwarf_Op *operation, uint64_t *number)
{
    Dwarf_Attribute indexed;
    *number = operation->number;
    switch (operation->atom) {
    case DW_OP_addr:
    case DW_OP_const4u:
    case DW_OP_const8u:
        return true;
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
        return dwarf_getlocation_attr(location, operation, &indexed) == 0 &&
               dwarf_formaddr(&indexed, number) == 0;
    case DW_OP_constx:
    case DW_OP_GNU_const_index:
        return dwarf_getlocation_attr(location, operation, &indexed) == 0 &&
               dwarf_formudata(&indexed, number) == 0;
    default:
        return false;
    }
}

/* A whole variable's size is left for later, since its type may be defined in another unit. */
static void add_entry(struct binary *binary, range_table *table, struct variable_entry entry)
{
    vector_push(table,
                (struct range){.start = entry.start,
                               .end = UINT64_MAX,
                               .item = arena_copy(&binary->all->arena, &entry, sizeof(entry)),
                               .is_label = true});
}

/* clang gives each member of a static struct an address of its own, or none if it is unused. */
static void add_pieces(struct binary *binary, struct unit *unit, Dwarf_Die *die,
                       Dwarf_Attribute *location, const Dwarf_Op *operations, size_t count)
{
    struct variable_entry entry = {.die = *die, .is_piece = true};
    for (size_t i = 0, first = 0; i < count; i++) {
        if (operations[i].atom != DW_OP_piece)
            continue;
        entry.size = operations[i].number;
        if (i == first + 1 && pushed_number(location, &operations[first], &entry.start))
            add_entry(binary, &unit->variables[false], entry);
        entry.piece_offset += entry.size;
        first = i + 1;
    }
}

static void add_variable(struct binary *binary, struct unit *unit, Dwarf_Die *die)
{
    Dwarf_Attribute location;
    Dwarf_Op *operations;
    size_t count;
    uint64_t start;
    if (!die_location(die, &location) || dwarf_getlocation(&location, &operations, &count) != 0 ||
        count < 1)
        return;
    if (operations[count - 1].atom == DW_OP_piece) {
        add_pieces(binary, unit, die, &location, operations, count);
        return;
    }
    if (count > 2 || !pushed_number(&location, operations, &start))
        return;
    bool thread_local = count == 2;
    if (thread_local && !is_thread_local_operation(operations[1].atom))
        return;
    start = thread_local ? offset_in_block(binary, start) : start;
    add_entry(binary, &unit->variables[thread_local],
              (struct variable_entry){.die = *die, .start = start});
}

static const struct range *variable_in(struct binary *binary, struct unit *unit, bool thread_local,
                                       uint64_t start)
{
    if (!unit->has_variables) {
        unit->has_variables = true;
        unit_walk(binary, unit, WALK_ALL, DW_TAG_variable, add_variable);
        range_table_sort(&unit->variables[false]);
        range_table_sort(&unit->variables[true]);
    }
    const struct range *variable = range_table_find(&unit->variables[thread_local], start);
    return variable && variable->start == start ? variable : NULL;
}

/* For AArch64, GCC gives a thread-local variable no location. Its name and size lead to its symbol.
 */
static void add_by_symbol(struct binary *binary, struct unit *unit, Dwarf_Die *die)
{
    if (dwarf_tag(die) != DW_TAG_variable || dwarf_hasattr(die, DW_AT_location) ||
        dwarf_hasattr(die, DW_AT_declaration))
        return;
    const char *name = die_string(die, DW_AT_linkage_name) ?: dwarf_diename(die);
    const struct range *symbol = name ? symbol_named(&binary->thread_local_symbols, name) : NULL;
    if (!symbol || symbol->end - symbol->start != type_size(type_of(binary, die)))
        return;
    add_entry(binary, &unit->variables[true],
              (struct variable_entry){.die = *die, .start = symbol->start});
    range_table_sort(&unit->variables[true]);
    vector_push(&binary->mentions[true], {symbol->start, unit});
}

static void index_variables(struct binary *binary, bool thread_local)
{
    read_mentions(binary, thread_local);
    if (thread_local && !binary->mentions[true].count) {
        binary_read_symbols(binary);
        vector_each (&binary->units, unit) {
            Dwarf_Die content = unit_content(binary, unit);
            each_child (&content, child)
                add_by_symbol(binary, unit, &child);
        }
    }
    vector_sort(&binary->mentions[thread_local], compare_mentions);
}

/* How many mentions are of this address or a lower one. */
static size_t mentions_up_to(const mention_vector *mentions, uint64_t address)
{
    size_t low = 0;
    for (size_t high = mentions->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (mentions->items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool variable_at(struct binary_address place, bool thread_local, struct variable_entry *found)
{
    struct binary *binary = place.binary;
    if (!binary_read_units(binary, DWARF_WHOLE))
        return false;
    if (binary_lacks(binary, thread_local ? PART_THREAD_LOCAL_MENTIONS : PART_MENTIONS))
        index_variables(binary, thread_local);
    const mention_vector *mentions = &binary->mentions[thread_local];
    size_t count = mentions_up_to(mentions, place.address);
    found->start = count ? mentions->items[count - 1].address : 0;
    while (count-- > 0 && mentions->items[count].address == found->start) {
        struct unit *unit = mentions->items[count].unit;
        const struct range *variable = NULL;
        for (size_t back = 0; !variable && back <= unit->sharers; back++)
            variable = variable_in(binary, unit - back, thread_local, found->start);
        if (!variable)
            continue;
        *found = *(const struct variable_entry *)variable->item;
        struct type type = type_of(binary, &found->die);
        found->size = found->is_piece ? found->size : type_size(type);
        return type_tag(type) && place.address - found->start < MAX(found->size, 1);
    }
    return false;
}

#include "symbols/source.h"

#include "symbols/dwarf/scopes.h"
#include "symbols/dwarf/units.h"
#include "symbols/elf/jitdump.h"
#include "symbols/elf/symbol_tables.h"
#include "symbols/process/binary_address.h"
#include "symbols/process/runtime.h"
#include "symbols/symbol.h"

struct library_entry {
    struct binary_address key;
    bool is_library;
};

/* A function, or one place where it was inlined. */
struct function_scope {
    const void *key; /* its entry in the DWARF */
    const char *name;
    bool has_call;
    struct source_line call;
};

static struct source_line innermost_line(struct binary_address place, Dwarf_Die *unit)
{
    Dwarf_Line *row = dwarf_getsrc_die(unit, place.address);
    const char *file = dwarf_linesrc(row, NULL, NULL);
    int line;
    if (!file || dwarf_lineno(row, &line) != 0)
        return (struct source_line){0};
    struct binaries *all = place.binary->all;
    return source_line_of(all, unit_file_path(all, unit, file), (uint64_t)line);
}

static const char *function_name(struct binaries *binaries, Dwarf_Die *function)
{
    const char *name = die_string(function, DW_AT_linkage_name);
    const struct language *language = die_language(function);
    if (name && language->mangles_names)
        return demangled(binaries, name);
    /* GCC gives no linkage name to a lambda, or to any other function that is local to a unit. */
    if (language->qualifies_names)
        return die_qualified_name(binaries, function);
    name = dwarf_diename(function);
    return name ? intern(&binaries->strings, name) : NULL;
}

static const struct function_scope *describe_scope(struct binaries *all, Dwarf_Die *die,
                                                   bool with_lines)
{
    size_t known = all->function_scopes.count;
    struct function_scope *scope =
        map_insert(&all->function_scopes, struct function_scope, &die->addr);
    if (all->function_scopes.count > known)
        scope->name = function_name(all, die);
    if (with_lines && !scope->has_call) {
        scope->has_call = true;
        scope->call = source_line_of(all, die_file(all, die, DW_AT_call_file),
                                     die_number(die, DW_AT_call_line, 0));
    }
    return scope;
}

/* A virtual machine knows a file's name and not its path. */
static struct source_line line_of_method(struct binaries *all, const struct runtime_frame *method)
{
    struct source_line line = {.function = method->function, .line = (int)method->line};
    if (*method->file && method->line)
        line.text = binaries_format(all, "%s:%d", method->file, line.line);
    else if (*method->file)
        line.text = method->file;
    return line;
}

static struct source_line line_in_jitdump(const struct mapping *mapping,
                                          struct binary_address place)
{
    const struct range *range = range_table_find(&place.binary->jit_lines, place.address);
    const struct jit_line *line = range ? range->item : NULL;
    if (!line || !*line->path || line->function != symbol_at(mapping, place.address).name)
        return (struct source_line){0};
    return source_line_of(place.binary->all, line->path, line->line);
}

static bool is_generated(struct binary_address place)
{
    return place.binary && place.binary->kind == BINARY_JIT;
}

struct source_line source_line_at(const struct mapping *mapping, uint64_t address)
{
    struct binary_address place = binary_address_of(mapping, address);
    if (is_generated(place)) {
        const struct runtime_frames methods = runtime_frames_at(mapping, address);
        return methods.count ? line_of_method(place.binary->all, methods.items)
                             : line_in_jitdump(mapping, place);
    }
    struct unit *unit = unit_at(place, DWARF_WHOLE);
    return unit ? innermost_line(place, &unit->die) : (struct source_line){0};
}

const struct language *source_language_at(const struct mapping *mapping, uint64_t address)
{
    struct binary_address place = binary_address_of(mapping, address);
    struct unit *unit = unit_at(place, DWARF_FOR_NAMES);
    Dwarf_Die content = unit ? unit_content(place.binary, unit) : (Dwarf_Die){0};
    return unit ? die_language(&content) : NULL;
}

static enum dwarf_extent extent_for(bool with_lines)
{
    return with_lines ? DWARF_WHOLE : DWARF_FOR_NAMES;
}

void source_list_frames(const struct mapping *mapping, uint64_t address, bool with_lines,
                        source_line_vector *frames)
{
    struct binary_address place = binary_address_of(mapping, address);
    const struct runtime_frames methods = runtime_frames_at(mapping, address);
    for (size_t i = 0; i < methods.count; i++)
        vector_push(frames, line_of_method(mapping->binary->all, &methods.items[i]));
    if (methods.count)
        return;
    struct source_line line = {0};
    struct scopes scopes;
    if (is_generated(place)) {
        line = line_in_jitdump(mapping, place);
    } else if (scopes_at(place, extent_for(with_lines), &scopes)) {
        struct binaries *all = place.binary->all;
        if (with_lines)
            line = innermost_line(place, &scopes.unit);
        for (size_t depth = scopes.count; depth-- > 0;) {
            Dwarf_Die *scope = &scopes.entries[depth];
            if (dwarf_tag(scope) == DW_TAG_lexical_block)
                continue;
            const struct function_scope *function = describe_scope(all, scope, with_lines);
            line.function = function->name;
            /* Code that was merged from two lines has line 0, in whatever file came before. */
            if (with_lines && line.path && !line.text)
                line.path = die_file(all, scope, DW_AT_decl_file) ?: line.path;
            if (depth == 0)
                break;
            vector_push(frames, line);
            line = function->call;
        }
    }
    line.function = line.function ?: symbol_at(mapping, address).name;
    vector_push(frames, line);
}

static bool is_library_frame(const struct source_line *frame)
{
    return frame->path ? name_is(NAME_LIBRARY_SOURCE, frame->path)
                       : name_is(NAME_LIBRARY_FUNCTION, frame->function);
}

bool source_frame_is_users(const struct mapping *mapping, const struct source_line *frame)
{
    if (!mapping || !mapping->binary || mapping->binary->is_library ||
        mapping->kind == MAPPING_KERNEL || !frame->function ||
        name_is(NAME_ALLOCATOR, frame->function) || managed_language_of(mapping->name))
        return false;
    return !is_library_frame(frame);
}

struct source_line source_user_line_at(const struct mapping *mapping, uint64_t address)
{
    AUTO_VECTOR source_line_vector frames = {0};
    source_frames_at(mapping, address, &frames);
    struct source_line line = {0};
    vector_each (&frames, frame) {
        /* The user's function is worth more without a line than a library's with one. */
        if ((frame->text && !is_library_frame(frame)) || !line.function || is_library_frame(&line))
            line = *frame;
        if (line.text && !is_library_frame(&line))
            break;
    }
    line.function = line.function ?: symbol_at(mapping, address).name;
    return line;
}

static bool judge_library(const struct mapping *mapping, uint64_t address)
{
    const char *symbol = symbol_at(mapping, address).name;
    if (name_is(NAME_ALLOCATOR, symbol))
        return true;
    /* The recorder asks too, so DWARF is read only if the name may be a library's. */
    if (symbol && !name_is(NAME_AMBIGUOUS_FUNCTION, symbol) &&
        !name_is(NAME_LIBRARY_FUNCTION, symbol))
        return false;
    struct source_line line = source_user_line_at(mapping, address);
    return line.path ? name_is(NAME_LIBRARY_SOURCE, line.path)
                     : name_is(NAME_LIBRARY_FUNCTION, symbol);
}

bool source_is_library(const struct mapping *mapping, uint64_t address)
{
    if (!mapping || !mapping->binary)
        return false;
    if (mapping->binary->is_library)
        return true;
    struct map *answers = &mapping->binary->all->library_code;
    struct binary_address key = {mapping->binary, mapping_file_offset(mapping, address)};
    size_t known = answers->count;
    struct library_entry *entry = map_insert(answers, struct library_entry, &key);
    if (answers->count > known)
        entry->is_library = judge_library(mapping, address);
    return entry->is_library;
}

bool source_is_on_its_way(const struct mapping *mapping, bool with_lines)
{
    return mapping && mapping->binary && mapping->binary->kind == BINARY_FILE &&
           dwarf_read_ahead(mapping->binary, extent_for(with_lines));
}

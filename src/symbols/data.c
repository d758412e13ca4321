/* Variables and regions of memory, by address. */
#include "symbols/data.h"

#include "symbols/code.h"
#include "symbols/dwarf/library_types.h"
#include "symbols/dwarf/pointed_to.h"
#include "symbols/dwarf/referent.h"
#include "symbols/dwarf/variable_index.h"
#include "symbols/elf/locate.h"
#include "symbols/elf/symbol_tables.h"
#include "symbols/language/table.h"
#include "symbols/process/binary_address.h"
#include "symbols/process/copied.h"
#include "symbols/process/runtime.h"
#include "symbols/process/stacks.h"
#include "symbols/symbol.h"
#include "symbols/thread_blocks.h"

/* Further from the thread pointer, no file is opened to look for thread-local variables. */
enum { MAX_BLOCKS_SIZE = 1 << 30 };

/* A mangled symbol has the variable's namespace. Any other may have a compiler's suffix. */
static const char *variable_name(struct binaries *binaries, const struct data_type *type,
                                 const char *demangled_name)
{
    const char *declared = type ? type->variable : NULL;
    if (!demangled_name)
        return declared;
    struct variable_symbol symbol = variable_symbol_of(demangled_name);
    if (declared && (!type->language->mangles_names || symbol.is_generated))
        return declared;
    return intern_n(&binaries->strings, symbol.text, symbol.length);
}

static void set_type(struct data_object *object, const struct data_type *type)
{
    object->type = type;
    object->type_name = type->name;
    object->declared = type->declared;
}

static void set_variable_type(struct data_object *object, struct binary *binary,
                              struct variable_entry *variable)
{
    /* The symbol knows the size of an initialised flexible array, and the type does not. */
    set_type(object, data_type_of(binary, variable->die, die_language(&variable->die)));
    struct type type = type_peeled(object->type->type);
    bool may_be_longer =
        !variable->size || type_is_record(type) || type_tag(type) == DW_TAG_dynamic_type;
    object->size = may_be_longer ? MAX(variable->size, object->size) : variable->size;
}

/* Fills in the variable at `place`, which the process knows as `address`. `object` has its kind. */
static bool find_variable(const struct address_space *space, struct binary_address place,
                          uint64_t address, struct data_object *object)
{
    struct binary *binary = place.binary;
    if (!binary)
        return false;
    bool is_local = object->kind == DATA_THREAD_LOCAL;
    struct symbol symbol = symbol_in(binary,
                                     is_local ? &binary->thread_local_symbols
                                              : binary_symbols_near(binary, place.address),
                                     place.address);
    struct binary_address start = {binary, place.address - symbol.offset};
    struct variable_entry variable;
    if (variable_at(start, is_local, &variable)) {
        /* One symbol stands for all the variables of a Fortran common block. */
        struct variable_entry later;
        if (place.address - variable.start >= variable.size && variable_at(place, is_local, &later))
            variable = later;
        symbol = variable.start == start.address ? symbol : (struct symbol){0};
        start.address = variable.start;
        object->size = symbol.size;
        set_variable_type(object, binary, &variable);
        if (variable.is_piece) {
            symbol.name = NULL;
            start.address -= variable.piece_offset;
            object->absent = variable.piece_offset;
            object->size = variable.piece_offset + variable.size;
        }
    } else if (symbol.name) {
        object->size = symbol.size;
        struct binary_address original =
            is_local ? (struct binary_address){0} : original_of_copy(space, start);
        if (original.binary && variable_at(original, false, &variable))
            set_variable_type(object, original.binary, &variable);
    }
    object->start = address - (place.address - start.address);
    object->name = variable_name(binary->all, object->type, symbol.name);
    return object->name;
}

bool data_object_thread_local(struct address_space *space, int64_t distance,
                              struct data_object *object)
{
    *object = (struct data_object){.kind = DATA_THREAD_LOCAL, .processes = space->processes};
    return find_variable(space, thread_block_at(space, distance), (uint64_t)distance, object);
}

static bool find_thread_local(struct address_space *space, const struct thread *thread,
                              uint64_t address, struct data_object *object)
{
    uint64_t pointer = thread && thread->space == space ? thread_pointer_of(thread) : 0;
    if (!pointer || address - pointer + MAX_BLOCKS_SIZE > 2 * (uint64_t)MAX_BLOCKS_SIZE ||
        !data_object_thread_local(space, (int64_t)(address - pointer), object))
        return false;
    object->start += pointer;
    object->owner = thread;
    return true;
}

static struct data_object stack_object(struct address_space *space, const struct stack *stack,
                                       uint64_t address)
{
    struct data_object object;
    if (find_thread_local(space, stack->user, address, &object))
        return object;
    struct binaries *binaries = &space->processes->binaries;
    const struct thread *owner = stack->user;
    return (struct data_object){
        .kind = DATA_STACK,
        .name = owner ? binaries_format(binaries, "[stack of %s-%d]", owner->name, owner->tid)
                      : intern(&binaries->strings, "[stack]"),
        .start = stack->start,
        .size = stack->end - stack->start,
        .owner = owner,
        .processes = space->processes,
    };
}

static const char *shared_name(struct binaries *binaries, const struct mapping *mapping)
{
    static const char deleted[] = " (deleted)";
    const char *path = mapping->path;
    if (starts_with(path, "/dev/zero") || starts_with(path, "/anon_hugepage") ||
        starts_with(path, "//anon"))
        return intern(&binaries->strings, "[shared anonymous]");
    path += mapping->kind == MAPPING_ANONYMOUS && *path == '/';
    size_t length = strlen(path) - (ends_with(path, deleted) ? strlen(deleted) : 0);
    return binaries_format(binaries, "[shared %.*s]", (int)length, path);
}

static struct data_object region_object(struct processes *processes, const struct mapping *mapping,
                                        uint64_t address)
{
    struct binaries *binaries = &processes->binaries;
    struct data_object object = {
        .start = mapping->start, .size = mapping->end - mapping->start, .processes = processes};
    if (!mapping->shared && mapping->kind == MAPPING_HEAP) {
        object.kind = DATA_HEAP;
        object.name = intern(&binaries->strings, "[heap]");
    } else if (!mapping->shared && mapping->kind == MAPPING_ANONYMOUS) {
        object.kind = DATA_ANONYMOUS;
        object.name =
            *mapping->path == '[' ? mapping->name : intern(&binaries->strings, "[anonymous]");
    } else {
        uint64_t offset = mapping->kind == MAPPING_KERNEL ? 0 : mapping->offset;
        if (mapping->kind == MAPPING_FILE && !mapping->shared)
            offset = mapping_link_address(mapping, address) - (address - mapping->start);
        object.kind = mapping->shared ? DATA_SHARED : DATA_FILE;
        object.name = mapping->shared         ? shared_name(binaries, mapping)
                      : *mapping->name == '[' ? mapping->name
                                              : binaries_format(binaries, "[%s]", mapping->name);
        object.start -= offset;
        object.size += offset;
    }
    return object;
}

static bool find_managed_region(struct address_space *space, uint64_t address,
                                struct data_object *object)
{
    const struct runtime *runtime = runtime_of(space);
    enum managed_place place = runtime ? runtime_place_of(runtime, address) : MANAGED_UNKNOWN;
    if (place != MANAGED_HEAP && place != MANAGED_CARD_TABLE)
        return false;
    bool in_heap = place == MANAGED_HEAP;
    struct runtime_range range = in_heap ? runtime->memory.heap : runtime->memory.card_table;
    *object = (struct data_object){
        .kind = DATA_MANAGED,
        .name = intern(&space->processes->binaries.strings,
                       in_heap ? runtime->language->heap_name : runtime->language->card_table_name),
        .start = range.start,
        .size = range.size,
        .processes = space->processes,
    };
    return true;
}

struct data_object data_object_at(struct address_space *space, const struct mapping *mapping,
                                  uint64_t address)
{
    struct data_object object = {.kind = DATA_GLOBAL, .processes = space->processes};
    if (find_managed_region(space, address, &object))
        return object;
    const struct mapping *image = mapping ?: address_space_image_below(space, address);
    if (find_variable(space, binary_address_of(image, address), address, &object))
        return object;
    if (find_thread_local(space, space->main_thread, address, &object))
        return object;
    if (!mapping)
        return (struct data_object){.kind = DATA_UNKNOWN, .processes = space->processes};
    struct stack stack;
    if (stack_at(space, mapping, address, &stack))
        return stack_object(space, &stack, address);
    return region_object(space->processes, mapping_owner(mapping, address), address);
}

bool data_is_in_library(struct address_space *space, const struct mapping *mapping,
                        uint64_t address)
{
    enum data_kind kind = data_object_at(space, mapping, address).kind;
    const struct mapping *image = mapping ?: address_space_image_below(space, address);
    const struct binary *binary = binary_address_of(image, address).binary;
    return (kind == DATA_GLOBAL || kind == DATA_FILE) && binary && binary->is_library;
}

bool data_has_library_type(const struct data_object *object)
{
    return object->type && object->type->type.binary && object->type->type.binary->is_library;
}

static bool find_pointed_to(struct register_access access, struct data_object *object)
{
    struct pointer_target target;
    if (!pointer_target_of(&access, &target))
        return false;
    struct binaries *binaries = access.instruction.binary->all;
    *object = (struct data_object){
        .kind = target.variable ? DATA_LOCAL : DATA_POINTED_TO,
        .name = target.variable ?: target.array ?: binaries_format(binaries, "(%s)", target.type->name),
        .start = target.start,
        .size = target.size,
.is_element = target.array,
.is_declared_record = target.is_declared_record,
        .processes = CONTAINER_OF(binaries, struct processes, binaries),
    };
    set_type(object, target.type);
    return true;
}

bool data_object_behind(const struct mapping *code, uint64_t instruction, unsigned base,
                        uint64_t base_value, uint64_t address, bool on_stack,
                        struct data_object *object)
{
    return data_object_behind_either(code, instruction, base, base_value, address, 0, on_stack,
                                     object);
}

bool data_object_behind_either(const struct mapping *code, uint64_t instruction, unsigned base,
                               uint64_t base_value, uint64_t address, uint64_t partner,
                               bool on_stack, struct data_object *object)
{
    return find_pointed_to((struct register_access){binary_address_of(code, instruction), base,
                                                    base_value, address, on_stack, false, partner},
                           object);
}

/* Of a map's pair of a key and a value, the one at `address`, if that is a record of the user's. */
static void open_entry(const struct language *language, struct type *type, uint64_t *start,
                       uint64_t address)
{
    struct type pair = type_peeled(*type);
    if (!matches_any(data_type_of(pair.binary, pair.die, language)->name, language->made_types))
        return;
    struct member member;
    each_child (&pair.die, child) {
        if (type_member(pair, &child, &member) && address - *start - member.offset < member.size &&
            type_is_telling(member.type, language)) {
            *type = type_unqualified(member.type);
            *start += member.offset;
            return;
        }
    }
}

struct data_object data_object_opened(const struct data_object *object, uint64_t address)
{
    const struct data_type *node = object->type;
    if (object->kind != DATA_POINTED_TO || !node || !node->content_offset)
        return *object;
    uint64_t start = object->start + node->content_offset;
    bool is_content = address - start < type_size(node->content);
    struct type type = is_content ? node->content : type_peeled(node->type);
    if (is_content)
        open_entry(node->language, &type, &start, address);
    struct data_object part = *object;
    set_type(&part, data_type_of(type.binary, type.die, node->language));
    part.name = binaries_format(&object->processes->binaries, "(%s)", part.type_name);
    part.is_element = false;
    part.start = is_content ? start : object->start;
    part.size = is_content ? type_size(type) : node->content_offset;
    return part;
}

bool data_object_own_thread_local(const struct mapping *code, uint64_t instruction, unsigned base,
                                  uint64_t base_value, uint64_t address,
                                  const struct address_space *space, struct data_object *object)
{
    const struct register_access access = {
        binary_address_of(code, instruction), base, base_value, address, false, false, 0};
    struct binary_address place = {access.instruction.binary, 0};
    *object = (struct data_object){.kind = DATA_THREAD_LOCAL, .processes = space->processes};
    return place.binary && space->program && place.binary != space->program->binary &&
           thread_block_offset_of(&access, &place.address) &&
           find_variable(space, place, address, object);
}

bool data_object_behind_helper(const struct mapping *caller_code, uint64_t caller, unsigned base,
                               uint64_t base_value, uint64_t address, bool on_stack,
                               struct data_object *object)
{
    const struct arch *arch = code_arch(caller_code);
    uint64_t call = caller - arch->instruction_alignment;
    return arch->has_atomic_helpers &&
           find_pointed_to((struct register_access){binary_address_of(caller_code, call), base,
                                                    base_value, address, on_stack, true, 0},
                           object);
}

#include "analysis/names/names.h"

#include "base/buffer.h"
#include "replay/heap.h"
#include "symbols/code.h"
#include "symbols/language/table.h"
#include "symbols/managed_object.h"
#include "symbols/process/runtime.h"
#include "symbols/symbol.h"

#include <inttypes.h>

static const char HEAP_BLOCK[] = "[heap block]";

static const char *name_with_offset(struct interner *names, const char *name, uint64_t offset)
{
    AUTO_FREE char *text = must_format("%s+0x%" PRIx64, name, offset);
    return intern(names, text);
}

static const char *name_in_file(struct interner *names, const struct mapping *code, uint64_t ip)
{
    return code ? name_with_offset(names, code->name, mapping_link_address(code, ip)) : NULL;
}

/* glibc's debug symbols put a mark before the aliases that it calls itself. */
static const char *library_function(struct interner *names, const struct mapping *code, uint64_t ip)
{
    const char *name = symbol_at(code, ip).name;
    return name && starts_with(name, "__GI_") ? intern(names, name + strlen("__GI_")) : name;
}

struct code_name name_code(struct interner *names, const struct access *access)
{
    const char *address = name_in_file(names, access->code, access->ip);
    if (!access->caller) {
        struct source_line line = source_user_line_at(access->code, access->ip);
        return (struct code_name){.symbol = line.function,
                                  .source = line.text,
                                  .address = address,
                                  .place = {access->space, access->code, access->ip}};
    }
    struct source_line call = source_user_line_at(access->caller_code, access->caller - 1);
    return (struct code_name){
        .symbol = library_function(names, access->code, access->ip),
        .source = call.text,
        .caller = call.function ? call.function
                                : name_in_file(names, access->caller_code, access->caller - 1),
        .address = address,
        .place = {access->space, access->caller_code, access->caller - 1},
    };
}

static const char *copy_name(struct interner *names, const char *name)
{
    return name ? intern(names, name) : NULL;
}

struct code_name name_copy_code(struct interner *names, const struct code_name *name)
{
    return (struct code_name){.symbol = copy_name(names, name->symbol),
                              .source = copy_name(names, name->source),
                              .caller = copy_name(names, name->caller),
                              .address = copy_name(names, name->address)};
}

struct value cell_code_name(const struct cell *cell)
{
    const struct code_name *name = (const void *)((const char *)cell->row + cell->column->argument);
    const char *text = name->symbol ?: name->address ?: "[unknown]";
    if (name->caller)
        text = arena_format(cell->scratch, "%s in %s", text, name->caller);
    /* No tool can look up an address in code that was generated. */
    bool adds_address =
        name->symbol && !name->caller && name->address && !starts_with(name->address, "[JIT]");
    const char *place = name->source ?: adds_address ? name->address : NULL;
    return value_text(place ? arena_format(cell->scratch, "%s  %s", text, place) : text);
}

static bool find_own_thread_local(const struct access *access, struct data_object *object)
{
    if (!access->has_base || !access->address ||
        !data_object_own_thread_local(access->code, access->ip, access->base_register,
                                      access->base_value, access->address, access->space, object))
        return false;
    object->owner = access->thread;
    return true;
}

/* What the memory itself is, whatever the type of the pointer to it. */
static struct data_object object_at(const struct access *access)
{
    struct data_object object = data_object_at(access->space, access->data, access->address), own;
    bool is_variable = object.kind == DATA_GLOBAL || object.kind == DATA_THREAD_LOCAL;
    return !is_variable && find_own_thread_local(access, &own) ? own : object;
}

bool name_is_in_lock_function(const struct access *access)
{
    return access->has_base && access->caller &&
           access->base_register != code_arch(access->caller_code)->stack_pointer &&
           name_is(NAME_LOCK_FUNCTION, symbol_at(access->code, access->ip).name);
}

bool name_has_lock_at_base(const struct data_object *object, const struct access *access)
{
    const struct data_object opened = data_object_opened(object, access->address);
    const struct field field = layout_field_at(&opened, access->address);
    return field.is_lock && field.start == access->base_value &&
           !name_is(NAME_CONDITION_TYPE, field.type);
}

/* The C library knows only that it has a lock. Its caller knows what the lock is a part of. */
static bool find_around_lock(const struct access *access, bool on_stack, struct data_object *object)
{
    return name_is_in_lock_function(access) &&
           data_object_behind(access->caller_code, access->caller - 1,
                              code_arch(access->caller_code)->first_argument, access->base_value,
                              access->base_value, on_stack, object) &&
           name_has_lock_at_base(object, access);
}

struct data_object name_whole_variable(const struct access *access)
{
    struct data_object object = object_at(access);
    if (object.kind == DATA_GLOBAL || object.kind == DATA_THREAD_LOCAL)
        return object;
    if (runtime_of(access->space) && managed_object_at(access->space, access->address, &object))
        return object;
    struct data_object typed;
    if (find_around_lock(access, object.kind == DATA_STACK, &typed))
        return typed;
    if (access->has_base &&
        data_object_behind(access->code, access->ip, access->base_register, access->base_value,
                           access->address, object.kind == DATA_STACK, &typed))
        return typed;
    if (access->has_base && access->caller &&
        data_object_behind_helper(access->caller_code, access->caller, access->base_register,
                                  access->base_value, access->address, object.kind == DATA_STACK,
                                  &typed))
        return typed;
    if (access->heap) {
        object.kind = DATA_HEAP;
        object.name = HEAP_BLOCK;
        object.start = access->heap->start;
        object.size = access->heap->size;
    }
    return object;
}

bool name_variable_with_partner(const struct access *access, uint64_t partner,
                                struct data_object *object)
{
    return access->has_base &&
           data_object_behind_either(access->code, access->ip, access->base_register,
                                     access->base_value, access->address, partner,
                                     object_at(access).kind == DATA_STACK, object);
}

struct data_object name_variable(const struct access *access)
{
    const struct data_object whole = name_whole_variable(access);
    return data_object_opened(&whole, access->address);
}

bool name_is_heap_block(const char *name)
{
    return name == HEAP_BLOCK;
}

const char *name_memory(struct interner *names, const struct access *access)
{
    struct data_object object = object_at(access);
    if (access->heap && object.kind != DATA_THREAD_LOCAL)
        return "[heap]";
    if (object.kind != DATA_THREAD_LOCAL)
        return object.kind == DATA_GLOBAL ? NULL : object.name;
    if (!object.owner)
        return "[thread-local storage]";
    AUTO_FREE char *text = must_format("[thread-local storage of %s-%" PRId32 "]",
                                       object.owner->name, object.owner->tid);
    return intern(names, text);
}

static const char *name_without_line(struct interner *names, const struct mapping *code,
                                     uint64_t ip)
{
    const char *place = name_in_file(names, code, ip), *symbol = symbol_at(code, ip).name;
    if (!symbol)
        return place;
    AUTO_FREE char *text = must_format("%s (%s)", symbol, place);
    return intern(names, text);
}

const char *name_allocation(struct interner *names, const struct access *access)
{
    const char *nearest = NULL;
    for (uint32_t i = 0; access->heap && i < access->heap->frame_count; i++) {
        uint64_t call = access->heap->frames[i] - 1;
        const struct mapping *code = address_space_find(access->space, call);
        if (!code || source_is_library(code, call))
            continue;
        struct source_line line = source_user_line_at(code, call);
        if (line.text)
            return line.text;
        if (!nearest)
            nearest = name_without_line(names, code, call);
    }
    return nearest;
}

const char *name_in_heap_block(struct interner *names, size_t number, uint64_t offset)
{
    AUTO_FREE char *label = must_format("[heap block %zu]", number);
    return name_with_offset(names, label, offset);
}

const char *name_address(struct interner *names, const struct data_object *variable,
                         uint64_t address)
{
    if (name_is_heap_block(variable->name))
        return name_with_offset(names, HEAP_BLOCK, address - variable->start);
    if (variable->managed)
        return managed_field_at(variable, address).path ?: variable->name;
    return layout_name(variable, address);
}

struct field field_at(const struct data_object *variable, uint64_t address)
{
    if (variable->managed)
        return managed_field_at(variable, address);
    return layout_field_at(variable, address);
}

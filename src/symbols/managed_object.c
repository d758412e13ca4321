#include "symbols/managed_object.h"

#include "symbols/process/runtime.h"
#include "symbols/process/state.h"

bool managed_object_at(struct address_space *space, uint64_t address, struct data_object *object)
{
    const struct runtime_object *found = runtime_object_at(space, address);
    if (!found)
        return false;
    bool is_instance = found->form != OBJECT_STATICS;
    *object = (struct data_object){
        .kind = DATA_MANAGED,
        .name = is_instance ? binaries_format(&space->processes->binaries, "(%s)", found->type)
                            : found->type,
        .start = found->range.start,
        .size = found->range.size,
        .type_name = is_instance ? found->type : NULL,
        .managed = found,
        .processes = space->processes,
    };
    return true;
}

struct field managed_field_at(const struct data_object *object, uint64_t address)
{
    struct binaries *binaries = &object->processes->binaries;
    if (object->managed->form == OBJECT_MONITOR)
        return (struct field){.path = binaries_format(binaries, "%s.<monitor>", object->name),
                              .start = object->start,
                              .size = object->size,
                              .is_lock = true};
    for (size_t i = 0; i < object->managed->field_count; i++) {
        const struct runtime_field *field = &object->managed->fields[i];
        if (!runtime_range_holds(field->range, address))
            continue;
        bool is_header = !*field->name;
        const char *name = is_header ? "<header>" : field->name;
        return (struct field){
            .path = object->managed->form == OBJECT_ARRAY && !is_header
                        ? binaries_format(binaries, "%s[%s]", object->name, name)
                        : binaries_format(binaries, "%s.%s", object->name, name),
            .member = name,
            .parent_type = is_header ? NULL : field->declared_in,
            .start = field->range.start,
            .size = field->range.size,
        };
    }
    return (struct field){0};
}

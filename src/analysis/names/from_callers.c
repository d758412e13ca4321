#include "analysis/names/from_callers.h"

#include "analysis/names/names.h"
#include "symbols/code.h"
#include "symbols/passed_pointer.h"

typedef VECTOR(const struct stack_node *) node_vector;

/* Takes the frames inside the C library off the end. The lock is the first argument of its call. */
static bool leave_lock_function(const struct access *access, node_vector *frames,
                                struct passed_pointer *pointer)
{
    if (!name_is_in_lock_function(access))
        return false;
    while (frames->count && frames->items[frames->count - 1]->code == access->code)
        frames->count--;
    if (!frames->count)
        return false;
    const struct stack_node *call = frames->items[--frames->count];
    return passed_pointer_behind(call->code, call->address, code_arch(call->code)->first_argument,
                                 access->base_value, pointer);
}

/* A library's type around the data may be larger than the user's record, and yet name no field. */
static bool has_users_name(const struct data_object *object, uint64_t address)
{
    const struct data_object opened = data_object_opened(object, address);
    return object->kind == DATA_LOCAL || object->is_element ||
           (object->type && field_at(&opened, address).path != opened.name);
}

static bool is_better(const struct data_object *found, const struct data_object *known,
                      uint64_t address)
{
    return data_object_holds(found, address) && found->size >= known->size &&
           has_users_name(found, address) >= has_users_name(known, address);
}

bool name_variable_from_callers(const struct access *access, const struct stack_node *stack,
                                struct data_object *object)
{
    enum data_kind region = data_object_at(access->space, access->data, access->address).kind;
    if (!access->has_base || !stack || region == DATA_GLOBAL || region == DATA_THREAD_LOCAL)
        return false;
    AUTO_VECTOR node_vector frames = {0};
    for (; stack->inner; stack = stack->inner)
        vector_push(&frames, stack);
    struct passed_pointer pointer;
    bool is_passed = passed_pointer_behind(access->code, access->ip, access->base_register,
                                           access->base_value, &pointer);
    bool is_lock = !is_passed && leave_lock_function(access, &frames, &pointer);
    *object = (struct data_object){0};
    for (is_passed |= is_lock; is_passed && frames.count;) {
        const struct stack_node *call = frames.items[--frames.count];
        if (!passed_pointer_comes_from(&pointer, call->code, call->address))
            break;
        struct data_object found;
        if (data_object_behind(call->code, call->address, pointer.number, pointer.value,
                               pointer.value, region == DATA_STACK, &found) &&
            is_better(&found, object, access->address))
            *object = found;
        is_passed = passed_pointer_behind(call->code, call->address, pointer.number, pointer.value,
                                          &pointer);
    }
    object->is_declared_record = has_users_name(object, access->address);
    return object->name && (!is_lock || name_has_lock_at_base(object, access));
}

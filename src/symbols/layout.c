#include "symbols/layout.h"

#include "symbols/dwarf/data_type.h"
#include "symbols/dwarf/library_types.h"
#include "symbols/dwarf/type_names.h"
#include "symbols/language/table.h"
#include "symbols/process/state.h"

#include <inttypes.h>

/* Far more than a cache line can hold. A damaged type may contain itself many times. */
enum { MAX_STEPS = 1 << 16 };

/* Keeps the elements of a long array out of the cache of fields. */
enum { MAX_REMEMBERED_OFFSET = 1024 };

/* A part of the object, on the way down to its fields. Offsets count from the object's start. */
struct part {
    const struct part *outer;
    struct type type;
    uint64_t offset;
    uint64_t size;
    uint64_t alignment; /* that its declaration asks for, or 0 */
    const char *member; /* if it is a named member of `outer` */
    bool is_positional; /* that name is a place in a tuple */
    bool is_element;
    uint64_t index; /* if it is an element of `outer` */
    int depth;
};

struct field_search {
    const struct data_object *object;
    struct binaries *binaries;
    const struct language *language;
    uint64_t from;
    uint64_t to;
    field_vector *fields;
    int steps;
};

static const char *declare(const struct field_search *search, struct type type, const char *name)
{
    return type_declaration(search->binaries, type, name, search->language);
}

static struct enclosing_array array_around(const struct field_search *search,
                                           const struct part *element, const char *path)
{
    struct enclosing_array array = {
        .path = intern(&search->binaries->strings, path),
        .element_type = declare(search, element->type, ""),
        .element_size = element->size,
        .element_alignment = type_alignment(element->type),
        .start = search->object->start + element->outer->offset,
        .index = element->index,
    };
    type_element(type_peeled(element->outer->type), &array.count);
    return array;
}

static void add_index(const struct field_search *search, const struct part *element,
                      struct buffer *path, struct field *field)
{
    struct type type = type_peeled(element->outer->type);
    bool is_listed = search->language->lists_indexes, joins = is_listed && type.dimension;
    AUTO_FREE char *before = buffer_take(path);
    size_t length = joins ? (size_t)(strrchr(before, '(') - before) : strlen(before);
    buffer_append(path, before, length);
    struct enclosing_array array = array_around(search, element, buffer_text(path));
    array.index_at = length + 1;
    buffer_format(path, is_listed ? "(%" PRId64 : "[%" PRId64,
                  (int64_t)((uint64_t)type_first_index(type) + element->index));
    for (size_t i = 0; i < field->array_count; i++)
        if (field->arrays[i].index_at > length)
            field->arrays[i].index_at += path->length - length;
    if (joins)
        buffer_format(path, ",%s", before + length + 1);
    else
        buffer_add(path, is_listed ? ")" : "]");
    if (field->array_count < MAX_ENCLOSING_ARRAYS)
        field->arrays[field->array_count++] = array;
}

void field_write_starred(struct buffer *out, const struct field *field, unsigned arrays)
{
    for (const char *at = field->path; *at;) {
        bool is_starred = false;
        for (size_t i = 0; i < field->array_count; i++)
            is_starred |= arrays & 1U << i && at == field->path + field->arrays[i].index_at;
        buffer_append(out, is_starred ? "*" : at, 1);
        at += is_starred ? MAX(strcspn(at, ",)]"), 1) : 1;
    }
}

/* Sets what the parts around a field say about it, from the outermost inward. */
static void describe(const struct field_search *search, const struct part *part,
                     struct buffer *path, struct field *field)
{
    const struct data_object *object = search->object;
    if (!part->outer) {
        buffer_format(path, "%s%s", object->name,
                      object->is_element ? any_index_in(search->language) : "");
        field->member = object->type->variable ?: object->name;
        field->declaration = declare(search, part->type, object->kind == DATA_LOCAL ? object->name : object->type->variable ?: "");
        return;
    }
    describe(search, part->outer, path, field);
    if (part->is_element) {
        add_index(search, part, path, field);
    } else if (part->member) {
        buffer_format(path, "%s%s", member_mark_in(search->language), part->member);
        field->member = intern(&search->binaries->strings, part->member);
        field->declaration = declare(search, part->type, part->member);
        field->parent_type = declare(search, part->outer->type, "");
        field->is_positional =
            part->is_positional || matches_any(declare(search, type_peeled(part->outer->type), ""),
                                               search->language->foreign_types);
    }
}

/* The field takes the bytes of `part`, and its type from `whole`. */
static void add_field(struct field_search *search, const struct part *part,
                      const struct part *whole)
{
    struct field field = {
        .type = declare(search, whole->type, ""),
        .start = search->object->start + part->offset,
        .size = part->size,
        .alignment = part->alignment ?: type_alignment(part->type),
        .language = search->language,
        .is_lock = type_is_lock(whole->type),
    };
    AUTO_BUFFER struct buffer path = {0};
    describe(search, whole, &path, &field);
    field.path = intern(&search->binaries->strings, buffer_text(&path));
    vector_push(search->fields, field);
}

static bool is_wanted(const struct field_search *search, const struct part *part)
{
    return part->size && part->offset < search->to &&
           (part->offset >= search->from || search->from - part->offset < part->size);
}

static void visit(struct field_search *search, const struct part *part);

static void visit_elements(struct field_search *search, const struct part *array, struct type type)
{
    uint64_t count;
    struct part element = {.outer = array, .is_element = true, .depth = array->depth + 1};
    element.type = type_element(type, &count);
    element.size = type_size(element.type);
    if (!element.size)
        return;
    uint64_t first = (MAX(search->from, array->offset) - array->offset) / element.size;
    uint64_t last = (MIN(search->to - array->offset, array->size) - 1) / element.size;
    for (element.index = first; element.index <= last && search->steps < MAX_STEPS;
         element.index++) {
        element.offset = array->offset + element.index * element.size;
        visit(search, &element);
    }
}

/* The bytes from an offset to the next member, or to the record's end. */
static uint64_t room_at(struct type record, uint64_t offset)
{
    uint64_t end = MAX(type_size(record), offset);
    struct member member;
    each_child (&record.die, child)
        if (type_member(record, &child, &member) && member.offset > offset)
            end = MIN(end, member.offset);
    return end - offset;
}

static struct part part_for(const struct field_search *search, const struct part *record,
                            const struct member *member)
{
    struct part part = {
        .outer = record,
        .type = member->type,
        .offset = record->offset + member->offset,
        .size = member->size,
        .alignment = member->alignment,
        .member = member->name,
        .depth = record->depth + 1,
    };
    /* A flexible array takes the rest of the object. */
    if (!part.size && type_tag(type_peeled(part.type)) == DW_TAG_array_type &&
        member->offset < record->size && member->offset >= type_size(record->type))
        part.size = record->size - member->offset;
    if (part.member && type_is_opaque(type_peeled(part.type)))
        part.size = room_at(type_peeled(record->type), member->offset);
    if (part.member && search->language->member_name)
        part.member = search->language->member_name(part.member);
    return part;
}

/* An empty base class shares its byte with a real member. */
static bool is_empty_class(struct type type)
{
    type = type_peeled(type);
    return type_is_record(type) && type_size(type) == 1 && !type_has_members(type);
}

static void visit_members(struct field_search *search, const struct part *record, struct type type,
                          const char *content)
{
    size_t found = search->fields->count;
    bool is_union = type_tag(type) == DW_TAG_union_type;
    struct member member;
    each_child (&type.die, child) {
        if (!type_member(type, &child, &member) || (!member.name && is_empty_class(member.type)))
            continue;
        const char *blank = search->language->blank_member;
        if (blank && member.name && same_text(member.name, blank))
            continue;
        struct part part = part_for(search, record, &member);
        if (!content) {
            visit(search, &part);
        } else if (member.name && same_text(member.name, content)) {
            part.member = NULL;
            visit(search, &part);
        } else if (!is_union && is_wanted(search, &part)) {
            add_field(search, &part, record);
        }
        if (is_union && search->fields->count > found)
            break;
    }
}

/* The record's name starts with the position: "_Head_base<1, long, false>". */
static void visit_tuple_element(struct field_search *search, const struct part *record,
                                struct type type)
{
    const char *arguments = strchrnul(dwarf_diename(&type.die), '<');
    struct member member;
    each_child (&type.die, child) {
        if (!*arguments || !type_member(type, &child, &member) || is_empty_class(member.type))
            continue;
        struct part part = part_for(search, record, &member);
        part.member =
            binaries_format(search->binaries, "get<%lu>", strtoul(arguments + 1, NULL, 10));
        part.is_positional = true;
        visit(search, &part);
    }
}

static bool overlaps_any(const struct field *field, const struct field *from,
                         const struct field *to)
{
    for (const struct field *other = from; other < to; other++)
        if (field->start - other->start < other->size || other->start - field->start < field->size)
            return true;
    return false;
}

static void visit_choice(struct field_search *search, const struct part *record,
                         const struct member *choice)
{
    struct part part = part_for(search, record, choice);
    struct type type = type_peeled(part.type);
    if (part.member && type_is_record(type) &&
        record_view_of(search->binaries, type, search->language).kind == RECORD_WRAPPER)
        part.member = NULL;
    visit(search, &part);
}

/* Which choice is held is not known. Bytes that several use go by the name of the whole. */
static void visit_choices(struct field_search *search, const struct part *record, struct type type)
{
    AUTO_VECTOR choice_vector choices = {0};
    AUTO_VECTOR field_vector found = {0};
    AUTO_VECTOR VECTOR(size_t) ends = {0};
    field_vector *fields = search->fields;
    size_t count = fields->count, start = 0;
    type_list_choices(type, &choices);
    search->fields = &found;
    vector_each (&choices, choice) {
        visit_choice(search, record, choice);
        vector_push(&ends, found.count);
    }
    search->fields = fields;
    vector_each (&ends, end) {
        for (size_t i = start; i < *end; i++) {
            const struct field *field = &found.items[i];
            struct part bytes = *record;
            bytes.offset = field->start - search->object->start;
            bytes.size = field->size;
            if (overlaps_any(field, found.items, found.items + start))
                continue;
            if (overlaps_any(field, found.items + *end, found.items + found.count))
                add_field(search, &bytes, record);
            else
                vector_push(fields, *field);
        }
        start = *end;
    }
    struct part tag = *record;
    tag.offset = MAX(record->offset, search->from);
    tag.size = MIN(record->offset + record->size, search->to) - tag.offset;
    if (fields->count == count)
        add_field(search, choices.count ? &tag : record, record);
}

static void visit(struct field_search *search, const struct part *part)
{
    if (search->steps++ >= MAX_STEPS || part->depth > MAX_DIE_DEPTH || !is_wanted(search, part))
        return;
    struct type type = type_peeled(part->type);
    struct record_view view = {.kind = RECORD_CLOSED};
    if (type_is_record(type))
        view = record_view_of(search->binaries, type, search->language);
    if (type_tag(type) == DW_TAG_array_type)
        visit_elements(search, part, type);
    else if (view.kind == RECORD_TUPLE_ELEMENT)
        visit_tuple_element(search, part, type);
    else if (view.kind == RECORD_CHOICE)
        visit_choices(search, part, type);
    else if (view.kind == RECORD_WRAPPER || (view.kind == RECORD_OPEN && !type_is_lock(part->type)))
        visit_members(search, part, type, view.content);
    else
        add_field(search, part, part);
}

static int compare_fields(const void *left, const void *right)
{
    const struct field *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : strcmp(a->path, b->path);
}

static bool is_variable(const struct data_object *object)
{
    return object->kind == DATA_GLOBAL || object->kind == DATA_THREAD_LOCAL ||
           object->kind == DATA_LOCAL || object->kind == DATA_POINTED_TO;
}

void layout_fields(const struct data_object *object, uint64_t address, uint64_t size,
                   field_vector *fields)
{
    /* Signed, since the range may begin before the object, and addresses may be distances. */
    int64_t from = (int64_t)(address - object->start),
            to = (int64_t)(address + size - object->start);
    from = MAX(from, (int64_t)object->absent);
    if (!is_variable(object) || to <= from || (uint64_t)from >= object->size)
        return;
    if (!object->type) {
        vector_push(fields, (struct field){.path = object->name,
                                           .member = object->name,
                                           .start = object->start,
                                           .size = object->size});
        return;
    }
    struct field_search search = {
        .object = object,
        .binaries = &object->processes->binaries,
        .language = object->type->language,
        .from = (uint64_t)from,
        .to = MIN((uint64_t)to, object->size),
        .fields = fields,
    };
    size_t first = fields->count;
    visit(&search, &(struct part){.type = object->type->type,
                                  .size = object->size,
                                  .alignment = object->type->alignment});
    /* A compiler may lay out members in another order than it lists them in. */
    if (fields->count > first)
        qsort(fields->items + first, fields->count - first, sizeof(*fields->items), compare_fields);
}

static struct field search_field(const struct data_object *object, uint64_t address)
{
    AUTO_VECTOR field_vector fields = {0};
    layout_fields(object, address, 1, &fields);
    return fields.count ? fields.items[0] : (struct field){0};
}

/* A field of an object that starts at address 0. */
struct known_field {
    struct field_key {
        const struct data_type *type;
        const char *name;
        uint64_t offset, size, is_element;
    } key;
    struct field field;
};

/* A run may touch a million objects of one type, so their fields are described once. */
struct field layout_field_at(const struct data_object *object, uint64_t address)
{
    uint64_t offset = address - object->start;
    if (object->kind != DATA_POINTED_TO || !object->type || offset >= MAX_REMEMBERED_OFFSET)
        return search_field(object, address);
    struct map *fields = &object->processes->binaries.fields;
    size_t count = fields->count;
    const struct field_key key = {object->type, object->name, offset, object->size,
                                  object->is_element};
    struct known_field *known = map_insert(fields, struct known_field, &key);
    if (fields->count > count) {
        struct data_object at_zero = *object;
        at_zero.start = 0;
        known->field = search_field(&at_zero, offset);
    }
    struct field field = known->field;
    field.start += field.path ? object->start : 0;
    for (size_t i = 0; i < field.array_count; i++)
        field.arrays[i].start += object->start;
    return field;
}

const char *layout_name(const struct data_object *object, uint64_t address)
{
    AUTO_VECTOR field_vector fields = {0};
    if (object->type)
        layout_fields(object, address, 1, &fields);
    if (fields.count)
        return fields.items[0].path;
    bool has_offsets =
        is_variable(object) || object->kind == DATA_SHARED || object->kind == DATA_FILE;
    if (!has_offsets || (address == object->start && is_variable(object)))
        return object->name;
    return binaries_format(&object->processes->binaries, "%s+0x%" PRIx64, object->name,
                           address - object->start);
}

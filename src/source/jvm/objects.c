/*
 * Nothing leads from an address to its object, so this searches backward for what looks like a
 * header. Data can look like one too, so a neighbouring object has to fit it exactly.
 */
#include "source/jvm/objects.h"

#include "source/jvm/classes.h"

#include <inttypes.h>

enum {
    WORD = 8,
    LONGEST_SEARCH = 64 << 10, /* bytes */
    MOST_GUESSES = 128,
    DEEPEST_CLASS = 64,
    LARGEST_MONITOR = 1024,   /* bytes */
    COMPACT_CLASS_SHIFT = 42, /* where the mark word holds the class, with compact headers */
    ADDRESS_BITS = 47,
};

struct search {
    struct hotspot *vm;
    struct runtime_range heap;
    bool is_compact, is_compressed;
    uint64_t class_base, class_shift, alignment;
    uint32_t header_size; /* of an instance; an array's length follows it */
    size_t guesses;
};

struct header {
    struct runtime_range range; /* empty if there is no object */
    uint64_t klass;
    enum object_form form;
    uint32_t first_element, element_size;
    uint64_t length;
};

static struct search search_in(struct hotspot *vm, struct runtime_range heap)
{
    bool is_recent = hotspot_has(vm, "CompressedKlassPointers::_base");
    struct search search = {
        .vm = vm,
        .heap = heap,
        .is_compact = hotspot_option_is_on(vm, "-XX:UseCompactObjectHeaders"),
        .is_compressed = !hotspot_has(vm, "-XX:UseCompressedClassPointers") ||
                         hotspot_option_is_on(vm, "-XX:UseCompressedClassPointers"),
        .class_base = hotspot_pointer(vm, 0,
                                      is_recent ? "CompressedKlassPointers::_base"
                                                : "CompressedKlassPointers::_narrow_klass._base"),
        .class_shift = hotspot_field(vm, 0,
                                     is_recent ? "CompressedKlassPointers::_shift"
                                               : "CompressedKlassPointers::_narrow_klass._shift",
                                     sizeof(int32_t)) %
                       64,
        .alignment = hotspot_field(vm, 0, "-XX:ObjectAlignmentInBytes", sizeof(int32_t)) ?: WORD,
    };
    search.header_size = search.is_compact ? WORD : search.is_compressed ? 12 : 2 * WORD;
    return search;
}

/* The class that an object which began with these two words would have, or 0. */
static uint64_t class_in(const struct search *search, const uint64_t words[2])
{
    uint64_t mark = words[0];
    uint64_t narrow = search->is_compact ? mark >> COMPACT_CLASS_SHIFT : (uint32_t)words[1];
    bool is_forwarded = mark % 4 == 3;
    if (!mark || is_forwarded || (!search->is_compact && mark >> ADDRESS_BITS))
        return 0;
    uint64_t klass = !search->is_compressed ? words[1]
                     : narrow               ? search->class_base + (narrow << search->class_shift)
                                            : 0;
    return klass % WORD ? 0 : klass;
}

static bool class_is(struct hotspot *vm, uint64_t klass, const char *wanted)
{
    AUTO_BUFFER struct buffer name = {0};
    jvm_add_class_name(vm, klass, &name);
    return same_text(buffer_text(&name), wanted);
}

static bool descends_from_object(struct hotspot *vm, uint64_t klass)
{
    uint64_t super;
    for (size_t i = 0; i < DEEPEST_CLASS && (super = hotspot_pointer(vm, klass, "Klass::_super"));
         i++)
        klass = super;
    return class_is(vm, klass, "java.lang.Object");
}

/* The static fields of a class lie at the end of its `Class` object. */
static void look_into_class_object(struct hotspot *vm, struct header *header)
{
    uint64_t start = header->range.start;
    uint64_t size_at = hotspot_field(vm, 0, "java_lang_Class::_oop_size_offset", sizeof(int32_t));
    uint64_t class_at = hotspot_field(vm, 0, "java_lang_Class::_klass_offset", sizeof(int32_t));
    uint64_t size = hotspot_number(vm, start + size_at, sizeof(int32_t)) * WORD;
    if (size <= header->range.size)
        return;
    header->range.size = size;
    header->klass = hotspot_number(vm, start + class_at, sizeof(uint64_t));
    header->form = OBJECT_STATICS;
}

/* A class's layout helper is the size of an instance, or if negative the shape of an array. */
static struct header header_of(struct search *search, uint64_t start, uint64_t klass)
{
    struct hotspot *vm = search->vm;
    vm->failed = false;
    search->guesses++;
    if (!klass || !descends_from_object(vm, klass))
        return (struct header){0};
    uint32_t layout = (uint32_t)hotspot_field(vm, klass, "Klass::_layout_helper", sizeof(layout));
    struct header header = {.range = {start, layout / WORD * WORD}, .klass = klass};
    if (layout > INT32_MAX) {
        header.form = OBJECT_ARRAY;
        header.first_element = layout >> 16 & UINT8_MAX;
        header.element_size = 1U << layout % 4;
        header.length = hotspot_number(vm, start + search->header_size, sizeof(int32_t));
        header.range.size =
            roundup(header.first_element + header.length * header.element_size, search->alignment);
    } else if (class_is(vm, klass, "java.lang.Class")) {
        look_into_class_object(vm, &header);
    }
    bool fits = runtime_range_holds(search->heap, start + header.range.size - 1);
    return fits && !vm->failed ? header : (struct header){0};
}

/* The nearest header at or below the address. The heap may have holes, so it is read by pages. */
static struct header header_below(struct search *search, uint64_t address)
{
    enum { PAGE = 4096 };
    uint64_t page[PAGE / WORD], words[2] = {0};
    uint64_t top = address / WORD * WORD + WORD;
    for (uint64_t at = top; runtime_range_holds(search->heap, at) && top - at < LONGEST_SEARCH &&
                            search->guesses < MOST_GUESSES;
         at -= WORD) {
        if (at == top || at % PAGE == PAGE - WORD) {
            search->vm->failed = false;
            hotspot_read(search->vm, at - at % PAGE, page, PAGE);
        }
        words[1] = words[0];
        words[0] = page[at % PAGE / WORD];
        uint64_t klass = at < top ? class_in(search, words) : 0;
        struct header header = klass ? header_of(search, at, klass) : (struct header){0};
        if (header.range.size)
            return header;
    }
    return (struct header){0};
}

static bool has_neighbour(struct search *search, struct runtime_range object)
{
    uint64_t end = object.start + object.size, words[2];
    search->vm->failed = false;
    hotspot_read(search->vm, end, words, sizeof(words));
    if (header_of(search, end, class_in(search, words)).range.size)
        return true;
    struct runtime_range before = header_below(search, object.start - 1).range;
    return before.start + before.size == object.start;
}

/* Data inside the object may pass for a header, so the search goes on past a few that do not fit.
 */
static struct header object_around(struct search *search, uint64_t address)
{
    enum { MOST_FALSE_HEADERS = 4 };
    struct header header = header_below(search, address);
    for (size_t i = 0; i <= MOST_FALSE_HEADERS && header.range.size; i++) {
        if (runtime_range_holds(header.range, address) && has_neighbour(search, header.range))
            return header;
        header = header_below(search, header.range.start - 1);
    }
    return (struct header){0};
}

struct description {
    struct hotspot *vm;
    struct arena *arena;
    struct runtime_object object;
    struct runtime_field *fields;
};

/* Keeps what lies on the line. */
static void add_field(struct description *to, uint64_t offset, uint64_t size, const char *name,
                      const char *declared_in)
{
    uint64_t line = to->object.line, start = to->object.range.start + offset;
    uint64_t low = MAX(start, line), high = MIN(start + size, line + RUNTIME_LINE);
    if (low < high && to->object.field_count < RUNTIME_LINE)
        to->fields[to->object.field_count++] = (struct runtime_field){
            {low, high - low}, arena_strdup(to->arena, name), arena_strdup(to->arena, declared_in)};
}

static void add_elements(struct description *to, const struct header *array)
{
    uint64_t first = array->range.start + array->first_element, size = array->element_size;
    uint64_t from = (MAX(to->object.line, first) - first) / size;
    for (uint64_t i = from; i < MIN(array->length, from + RUNTIME_LINE / size); i++)
        add_field(to, array->first_element + i * size, size, arena_format(to->arena, "%" PRIu64, i),
                  to->object.type);
}

static void add_declared_fields(struct description *to, uint64_t klass)
{
    struct hotspot *vm = to->vm;
    AUTO_VECTOR jvm_field_vector fields = {0};
    AUTO_BUFFER struct buffer declared_in = {0};
    jvm_read_fields(vm, klass, &fields);
    jvm_add_class_name(vm, klass, &declared_in);
    uint64_t pool = hotspot_pointer(vm, klass, "InstanceKlass::_constants");
    vector_each (&fields, field) {
        if (field->is_static != (to->object.form == OBJECT_STATICS) ||
            to->object.range.start + field->offset - to->object.line >= RUNTIME_LINE)
            continue;
        AUTO_BUFFER struct buffer name = {0};
        AUTO_BUFFER struct buffer signature = {0};
        jvm_add_constant(vm, pool, field->name, &name);
        jvm_add_constant(vm, pool, field->signature, &signature);
        add_field(to, field->offset, jvm_size_of(vm, *buffer_text(&signature)), buffer_text(&name),
                  buffer_text(&declared_in));
    }
}

static void describe(struct description *to, const struct header *header, uint32_t header_size)
{
    AUTO_BUFFER struct buffer type = {0};
    jvm_add_class_name(to->vm, header->klass, &type);
    to->object.type = arena_strdup(to->arena, buffer_text(&type));
    to->object.range = header->range;
    to->object.form = header->form;
    to->object.fields = to->fields = arena_alloc(to->arena, RUNTIME_LINE * sizeof(*to->fields));
    add_field(to, 0, header->first_element ?: header_size, "", "");
    if (header->form == OBJECT_ARRAY)
        add_elements(to, header);
    else if (header->form == OBJECT_STATICS)
        add_declared_fields(to, header->klass);
    else
        for (uint64_t klass = header->klass, depth = 0; klass && depth < DEEPEST_CLASS;
             klass = hotspot_pointer(to->vm, klass, "Klass::_super"), depth++)
            add_declared_fields(to, klass);
}

static struct runtime_object word_at(uint64_t address)
{
    return (struct runtime_object){.line = address - address % RUNTIME_LINE,
                                   .range = {address - address % WORD, WORD},
                                   .type = ""};
}

struct runtime_object jvm_read_object(struct hotspot *vm, struct runtime_range heap,
                                      uint64_t address, struct arena *arena)
{
    const struct runtime_object unknown = word_at(address);
    vm->failed = false;
    struct search search = search_in(vm, heap);
    if (vm->failed)
        return unknown;
    struct header header = object_around(&search, address);
    if (!header.range.size)
        return unknown;
    struct description description = {.vm = vm, .arena = arena, .object = unknown};
    vm->failed = false;
    describe(&description, &header, search.header_size);
    return vm->failed ? unknown : description.object;
}

/* The object's mark word points back to its monitor, unless the JVM keeps those in a table. */
static uint64_t class_locked_by(struct search *search, uint64_t monitor)
{
    enum { HAS_MONITOR = 2 };
    struct hotspot *vm = search->vm;
    uint64_t handle = hotspot_pointer(vm, monitor, "ObjectMonitor::_object");
    uint64_t object = hotspot_number(vm, handle, sizeof(object)), words[2];
    if (!runtime_range_holds(search->heap, object))
        return 0;
    hotspot_read(vm, object, words, sizeof(words));
    bool has_table = search->is_compact || hotspot_option_is_on(vm, "-XX:UseObjectMonitorTable");
    if (has_table ? words[0] % 4 != HAS_MONITOR : words[0] != monitor + HAS_MONITOR)
        return 0;
    return header_of(search, object, class_in(search, words)).klass;
}

struct runtime_object jvm_read_monitor(struct hotspot *vm, struct runtime_range heap,
                                       uint64_t address, struct arena *arena)
{
    vm->failed = false;
    struct search search = search_in(vm, heap);
    const struct runtime_range monitor = {address - hotspot_value(vm, "ObjectMonitor::_owner"),
                                          hotspot_value(vm, "ObjectMonitor")};
    uint64_t klass = class_locked_by(&search, monitor.start);
    AUTO_BUFFER struct buffer type = {0};
    if (klass)
        jvm_add_class_name(vm, klass, &type);
    if (!klass || vm->failed || monitor.size > LARGEST_MONITOR ||
        !runtime_range_holds(monitor, address))
        return word_at(address);
    return (struct runtime_object){.line = word_at(address).line,
                                   .range = monitor,
                                   .form = OBJECT_MONITOR,
                                   .type = arena_strdup(arena, buffer_text(&type))};
}

/* Rust and its standard library. */
#include "symbols/language/language.h"
#include "symbols/language/record.h"

#include <ctype.h>
#include <inttypes.h>

/* thread_local! hides its variable in a function, inside the constant that the user named. */
static void shorten_variable(struct variable_symbol *symbol)
{
    const char *text = symbol->text;
    const char *generated = strstr(text, "::{") ?: strstr(text, "::__getit::");
    if (!generated)
        return;
    bool is_thread_local = ends_with(text, "::VAL") || ends_with(text, "::__RUST_STD_INTERNAL_VAL");
    symbol->is_generated = !is_thread_local;
    if (is_thread_local)
        symbol->length = (size_t)(generated - text);
}

/* rustc calls the fields of a tuple __0, __1 and so on. */
static const char *member_name(const char *name)
{
    return starts_with(name, "__") && isdigit((unsigned char)name[2]) ? name + 2 : name;
}

/* A closure that uses only `ring.head` captures that field, as "_ref__ring__head". */
static void write_captured(struct buffer *out, const char *member)
{
    member += starts_with(member, "_ref__") ? strlen("_ref__") : 0;
    for (const char *mark; *member && (mark = strstr(member + 1, "__")); member = mark + 2)
        buffer_format(out, "%.*s.", (int)(mark - member), member);
    buffer_add(out, member);
}

/* rustc writes the arguments of a generic type with their whole paths. */
static void write_without_modules(struct buffer *out, const char *name)
{
    while (*name) {
        size_t word = strcspn(name, ":<>()[]&*,; ");
        if (starts_with(name + word, "::")) {
            name += word + 2;
        } else {
            buffer_append(out, name, MAX(word, 1));
            name += MAX(word, 1);
        }
    }
}

/* rustc names every type but arrays. */
static void write_declaration(struct buffer *out, const struct type_step *steps, size_t count,
                              const char *name)
{
    buffer_format(out, "%s%s", name, *name ? ": " : "");
    size_t arrays = 0;
    while (arrays < count - 1 && steps[arrays].tag == DW_TAG_array_type)
        arrays++;
    buffer_repeat(out, '[', arrays);
    write_without_modules(out, steps[arrays].name ?: "_");
    while (arrays-- > 0)
        buffer_format(out, "; %" PRIu64 "]", steps[arrays].count);
}

/* DWARF has no lifetimes, and names the default allocator, which stable Rust may not. */
static void write_field(struct buffer *out, const char *text)
{
    static const char allocator[] = ", Global>";
    buffer_add(out, isdigit((unsigned char)*text) ? "_" : "");
    for (; *text; text++) {
        text += starts_with(text, allocator) ? strlen(allocator) - 1 : 0;
        buffer_append(out, text, 1);
        buffer_add(out, *text == '&' ? "'a " : "");
    }
}

/* Without repr(C), rustc chooses the order itself. */
static void write_record(struct buffer *out, const struct declared_record *record)
{
    const char *name = record->name ?: "T";
    bool borrows = false;
    for (size_t i = 0; i < record->count; i++)
        borrows |= !record->members[i].gap && strchr(record->members[i].declaration, '&');
    buffer_add(out, "#[repr(C");
    if (record->packing)
        buffer_format(out, ", packed(%" PRIu64 ")", record->packing);
    else if (record->alignment)
        buffer_format(out, ", align(%" PRIu64 ")", record->alignment);
    buffer_format(out, ")]\nstruct %.*s%s {\n", (int)strcspn(name, "<"), name,
                  borrows ? "<'a>" : "");
    for (size_t i = 0; i < record->count; i++) {
        const struct declared_member *member = &record->members[i];
        record_write_heading(out, member, "    ");
        buffer_add(out, "    ");
        if (member->gap)
            buffer_format(out, "_%s: [u8; %" PRIu64 "]", member->name, member->gap);
        else
            write_field(out, member->declaration);
        buffer_add(out, ",\n");
    }
    buffer_add(out, "}\n");
}

static void write_wrapper(struct buffer *out, const char *alignment, const char *type)
{
    (void)type; /* the wrapper is generic */
    buffer_format(out, "`%s struct Padded<T>(T);`", alignment);
}

static const struct library_type library_types[] = {
    {"core::cell::*Cell<*", {RECORD_WRAPPER, "value"}},
    {"core::mem::*", {RECORD_WRAPPER, "value"}},
    {"core::mem::*", {RECORD_WRAPPER, "__0"}},
    {"std::sync::*Lock<*", {RECORD_WRAPPER, "value"}},
    {"std::sync::lazy_lock::Data<*", {RECORD_WRAPPER, "value"}},
    {"std::sync::*", {RECORD_WRAPPER, "data"}},
    {"alloc::sync::ArcInner<*", {RECORD_OPEN, NULL}},
    {"alloc::collections::btree::node::*Node<*", {RECORD_OPEN, NULL}},
    {"core::option::Option<*>::Some", {RECORD_WRAPPER, "__0"}},
    {"core::option::Option<*>", {RECORD_CHOICE, NULL}},
    {"hashbrown::*", {RECORD_CLOSED, NULL}},
    {"core::*", {RECORD_CLOSED, NULL}},
    {"alloc::*", {RECORD_CLOSED, NULL}},
    {"std::*", {RECORD_CLOSED, NULL}},
    {0},
};

static const struct reference_count reference_counts[] = {
    {"*ArcInner<*.strong", "Arc"},
    {"*ArcInner<*.weak", "Arc"},
    {0},
};

/* Types are shown without their modules, so a channel's could be the user's own. */
static const struct runtime_data runtime_data[] = {
    {NULL,
     PATTERNS("std::sync::mp[ms]c::*", "<std::sync::mp[ms]c::*", "crossbeam_channel::*",
              "<crossbeam_channel::*"),
     "a channel", "send values in batches, or spread them over several channels"},
    {0},
};

const struct language language_rust = {
    .dwarf_codes = (const int[]){DW_LANG_Rust, 0},
    .mangles_names = true,
    .shorten_variable = shorten_variable,
    .member_name = member_name,
    .write_captured = write_captured,
    .write_declaration = write_declaration,
    .write_record = write_record,
    .reordering_advice = "Keep its other attributes, and each field's visibility.",

    .names[NAME_LIBRARY_FILE] = PATTERNS("libstd-*.so"),
    .names[NAME_LIBRARY_SOURCE] =
        PATTERNS("/rustc/*", "/rust/deps/*", "*/rustlib/src/*", "/usr/src/rustc-*"),
    .names[NAME_LIBRARY_FUNCTION] = PATTERNS("std::*", "core::*", "alloc::*", "hashbrown::*",
                                             "<std::*", "<core::*", "<alloc::*"),
    /* Either side of <T as Trait> may have written the function. */
    .names[NAME_AMBIGUOUS_FUNCTION] = PATTERNS("<*"),
    .names[NAME_ALLOCATOR] = PATTERNS("__rust_*alloc*", "__rustc::*", "_rjem_*"),
    .names[NAME_LOCK_TYPE] = PATTERNS("Mutex", "Mutex<*", "RwLock", "RwLock<*", "Condvar"),
    .names[NAME_FLAG_TYPE] = PATTERNS("AtomicBool", "Atomic<bool>"),
    .names[NAME_NODE_TYPE] = PATTERNS("ArcInner<*"),
    .names[NAME_NODE_CONTENT] = PATTERNS("data"),
    .names[NAME_REFERENCE_TYPE] = PATTERNS("&*"),
    .names[NAME_SEQUENCE_TYPE] =
        PATTERNS("Vec<*", "&\\[*", "&mut \\[*", "*::Box<\\[*", "ArcInner<\\[*"),
    .names[NAME_CLOSURE_TYPE] = PATTERNS("{closure_env*"),
    .library_types = library_types,
    .reference_counts = reference_counts,
    .runtime_data = runtime_data,

    .alignment_prefix = "#[repr(align(",
    .alignment_suffix = "))]",
    .foreign_types = PATTERNS("*<*", "*(*"), /* generic types and tuples */
    .reorders_members = true,
    .write_wrapper = write_wrapper,
};

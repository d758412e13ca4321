/*
 * Everything that differs between programming languages: how they write types and names, what
 * belongs to their libraries, and how their data is aligned to cache lines.
 *
 * This folder works on text alone. It reads no file and includes nothing else of symbols/. To add a
 * language, fill in one `struct language` in a file of its own and list it in table.c. A member
 * that is not marked as required may stay zero.
 */
#pragma once

#include "base/buffer.h"
#include "symbols/language/managed.h"

#include <dwarf.h>

/*
 * A type is given as a list of steps, from the outside inward: `long *[2]` is an array, a pointer
 * and `long`. The last step is a typedef, a scalar, a record, an enumeration or void.
 */
struct type_step {
    int tag;          /* DW_TAG_*, or 0 for void */
    const char *name; /* NULL if it has none */
    uint64_t count;   /* of an array's elements; 0 if not known */
    int64_t first;    /* the index of the first */

    /* A function's parameters, or the members of a type with no name. NULL leaves them out. */
    const char *contents;
};

struct declared_record;

/* The demangled symbol of a variable, as it is cut down to the name that its programmer wrote. */
struct variable_symbol {
    const char *text;
    size_t length;
    bool is_generated; /* the compiler made up a part of it, so the name in DWARF is better */
};

/* Names that are recognised by their spelling, since their language is often not known. */
enum name_kind {
    NAME_LIBRARY_FILE,       /* a runtime's or an allocator's shared object, without its folder */
    NAME_LIBRARY_SOURCE,     /* the path of a system header or of a runtime's source file */
    NAME_LIBRARY_FUNCTION,   /* library code, unless its source line says otherwise */
    NAME_AMBIGUOUS_FUNCTION, /* the user's code, unless its source line says otherwise */
    NAME_ALLOCATOR,          /* library code, even if it was compiled with the program */
    NAME_HOUSEKEEPING,       /* a function of a garbage collector, or of its allocator */
    NAME_ATOMIC_FUNCTION,    /* it makes one atomic or guarded access for its caller */
    NAME_FINAL_FUNCTION,     /* it never returns */
    NAME_MAP_LOOKUP,         /* given a map's type descriptor, it returns a value's address */
    NAME_LOCK_TYPE,          /* without its namespace */
    NAME_CONDITION_TYPE,     /* a lock type whose functions take another lock too */
    NAME_LOCK_FUNCTION,      /* it works on a lock through a pointer to the lock's start */
    NAME_FLAG_TYPE,          /* as it is declared */
    NAME_REFERENCE_COUNT,    /* a member, as programmers usually call one that is such a count */
    NAME_NODE_TYPE,      /* a library allocates it around one object of its first type argument */
    NAME_NODE_CONTENT,   /* the member of such a node, or of a base class, that has the object */
    NAME_NODE_LINK,      /* the base class of nodes, through which a container points to them */
    NAME_NODE_OWNER,     /* such a container or its iterator, with a typedef for the whole node */
    NAME_ERASED_POINTER, /* it has an untyped pointer, and first an empty array of the typed one */
    NAME_STAND_IN_TYPE,  /* generic code is compiled for it, in place of the real type */
    NAME_REFERENCE_TYPE, /* DWARF calls it a pointer, but it cannot be indexed */
    NAME_SEQUENCE_TYPE,  /* its pointers lead to an array of elements */
    NAME_CLOSURE_TYPE,   /* its members are captured variables */
    NAME_GENERATED_VARIABLE, /* the compiler has declared it */
    NAME_KIND_COUNT,
};

/* Patterns for fnmatch(), in a list that ends with NULL. */
#define PATTERNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* How far to look into a record. A library's own members mean nothing to its user. */
enum record_kind {
    RECORD_OPEN,          /* its members are fields */
    RECORD_CLOSED,        /* it is one field, like a mutex or an atomic */
    RECORD_WRAPPER,       /* one member holds the user's data, and goes by the name of the whole */
    RECORD_TUPLE_ELEMENT, /* it holds one element, whose position is its first template argument */
    RECORD_CHOICE,        /* it starts with one of its variants or template arguments */
};

struct record_view {
    enum record_kind kind;
    const char *content; /* the name of a wrapper's member */
};

struct library_type {
    const char *pattern; /* of its qualified name */
    struct record_view view;
};

struct reference_count {
    const char *pattern; /* of the path of the field that holds the count */
    const char *pointer; /* the type that the programmer knows: "shared_ptr" */
};

/* Data that a runtime keeps for itself. A program can only give the runtime less to do. */
struct runtime_data {
    const char *const *names;     /* patterns of its variables and types */
    const char *const *functions; /* patterns of the code that reads and updates it */
    const char *owner;            /* "the allocator" */
    const char *remedy;
};

struct language {
    const int *dwarf_codes; /* its DW_LANG_* values, ending with 0 */

    /* For a language that runs on a virtual machine. Having no DWARF, it needs nothing else. */
    const struct managed_language *managed;

    /* Names and types. */

    bool mangles_names;      /* so a symbol says more than the name in DWARF */
    bool qualifies_names;    /* types and functions are shown with their namespaces and classes */
    bool keeps_no_registers; /* across a call, but for the stack and frame pointers */
    bool asserts_types;      /* by comparing a word with the address of a descriptor */
    void (*shorten_variable)(struct variable_symbol *symbol);

    /* A variable's or a member's name in the source, which is a part of its name in DWARF. */
    const char *(*variable_name)(const char *name);
    const char *(*member_name)(const char *name);
    const char *member_mark;  /* what stands before a member's name, if that is no dot */
    bool lists_indexes;       /* an element is "grid(j,i)", and not "grid[i][j]" */
    const char *escaped_mark; /* before the name of a variable that moved to the heap */
    const char *blank_member; /* the name of members that are only padding */

    /* Writes the variable that a member of a closure stands for, if there is one. */
    void (*write_captured)(struct buffer *out, const char *member);

    /* Required. Declares `name` with a type: "long hits[2]". With "", writes the type alone. */
    void (*write_declaration)(struct buffer *out, const struct type_step *steps, size_t count,
                              const char *name);

    /* Declares a whole record (see record.h), as its programmer would paste it. */
    void (*write_record)(struct buffer *out, const struct declared_record *record);
    const char *reordering_advice; /* what else must change with the order of the members */

    /* Whether to search other units for a class that one unit only declares. */
    bool (*seeks_definition)(const char *qualified_name);

    /* Its libraries. The tables end with a zeroed row, and the first row that fits decides. */

    const char *const *names[NAME_KIND_COUNT];
    const struct library_type *library_types;
    const struct reference_count *reference_counts;
    const struct runtime_data *runtime_data;

    /* Fixes. These write parts of a sentence, with code between backquotes. */

    /* Required. The text before and after the number in an alignment such as "_Alignas(64)". */
    const char *alignment_prefix, *alignment_suffix;
    const char *alignment_site;       /* where in a type it goes: "the first member of " */
    const char *const *foreign_types; /* patterns of types that the user cannot put it on */
    const char *const *made_types; /* of those, the ones that a container makes for its entries */
    bool reorders_members;
    bool checks_pointers_by_reading; /* the first byte behind them */

    /* Required. A type that holds one `type`, which may be NULL, and fills whole lines. */
    void (*write_wrapper)(struct buffer *out, const char *alignment, const char *type);

    /*
     * A member's declaration with the alignment, or false if that would be no valid code. Without
     * this function the language cannot align a single member, and fixes wrap the member instead.
     */
    bool (*write_aligned_member)(struct buffer *out, const char *alignment,
                                 const char *declaration);

    /* Lengthens an array's rows to `count` elements. False if `row_type` is no plain array. */
    bool (*write_longer_rows)(struct buffer *out, const char *alignment, const char *row_type,
                              uint64_t count);

    /*
     * A type that holds one `type` and then `gap`. Only a language that cannot align has this. Its
     * "alignment" is a member of so many unused bytes, and its fixes keep data a line apart.
     */
    void (*write_longer_type)(struct buffer *out, const char *gap, const char *type);

    /* The call that allocates whole lines, if the usual one ignores a type's alignment. */
    void (*write_aligned_allocation)(struct buffer *out, uint32_t line_size);
};

static inline const char *member_mark_in(const struct language *language)
{
    return language->member_mark ?: ".";
}

/* What follows an array's name, for an element whose index is not known. */
static inline const char *any_index_in(const struct language *language)
{
    return language->lists_indexes ? "(*)" : "[*]";
}

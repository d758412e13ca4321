/* A language whose virtual machine lays out the data, so that a fix cannot be built from DWARF. */
#pragma once

#include "base/buffer.h"

enum managed_place {
    MANAGED_UNKNOWN, /* the recording does not say where the machine keeps what */
    MANAGED_HEAP,
    MANAGED_CARD_TABLE, /* a byte for each small part of the heap, set by a store of a reference */
    MANAGED_OUTSIDE,    /* neither of the two */
};

/* When a store of a reference writes its card. The numbers are stored. */
enum card_marking {
    CARD_MARKING_ALWAYS = 0,
    CARD_MARKING_CONDITIONAL = 1, /* only if it is not yet marked, because of an option */
    CARD_MARKING_FILTERED = 2,    /* the same, because of the collector */
    CARD_MARKING_COUNT,
};

/* The numbers are stored. */
enum object_form {
    OBJECT_INSTANCE = 0,
    OBJECT_ARRAY = 1,
    OBJECT_STATICS = 2, /* it holds the static fields of a class */
    OBJECT_MONITOR = 3, /* outside the heap: the lock of an object of that class */
    OBJECT_FORM_COUNT,
};

/* The written data that should have cache lines of its own. */
struct managed_fields {
    const char *list; /* "`Stats.sent` and `Stats.lost`"; NULL if unknown */
    size_t count;
    enum object_form form;
    const char *declared_in; /* their class, or the type of their array */
    uint64_t size;           /* of one of them */
};

/* What a fix is chosen from. */
struct managed_contention {
    enum managed_place place;
    bool by_machine;   /* it is the machine's own variable, or mostly its own code that writes */
    bool by_profiling; /* most writes are counts for the machine's compiler */
    bool is_false;     /* parting the data would gain */
    bool many_writers; /* of the data that is most truly shared */
    const char *most_shared;    /* the name of that data, or NULL */
    const char *shared_class;   /* which declares it, or NULL */
    const char *sharing_method; /* which uses it, or NULL */
    bool is_lock;               /* that data is an object's header */
    const char *locked_class;   /* if that data is the monitor of such an object; else NULL */
    struct managed_fields to_part;
    uint32_t line_size;
    uint32_t card_size;
    enum card_marking marking;
};

struct managed_language {
    const char *machine_file; /* the shared object of its virtual machine: "libjvm.so" */
    const char *heap_name, *card_table_name;

    /* Writes the whole sentence. */
    void (*write_fix)(struct buffer *out, const struct managed_contention *contention);
};

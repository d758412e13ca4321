/*
 * elf/ finds the files of a recording and reads their symbols and code. It knows an address only
 * as its binary does, and nothing about processes. A damaged file gives less, never an error.
 *
 * There is one binary for each distinct file that is mapped, however many processes map it, and one
 * for the kernel, each module, the vDSO and each process's JIT code. Each part of a binary is read
 * when it is first needed. The binary also owns what dwarf/ reads from it. Private to symbols/.
 */
#pragma once

#include "base/buffer.h"
#include "base/intern.h"
#include "symbols/elf/elf_file.h"
#include "symbols/elf/kallsyms.h"
#include "symbols/elf/options.h"
#include "symbols/elf/range_table.h"

#include <elfutils/libdw.h>

#define KERNEL_PATH "[kernel.kallsyms]"

enum binary_kind { BINARY_FILE, BINARY_VDSO, BINARY_KERNEL, BINARY_MODULE, BINARY_JIT };

enum binary_part {
    PART_FILE = 1 << 0,
    PART_DEBUG_FILE = 1 << 1,
    PART_SYMBOLS = 1 << 2,
    PART_FUNCTIONS = 1 << 3,
    PART_DWARF = 1 << 4,
    PART_MENTIONS = 1 << 5,
    PART_THREAD_LOCAL_MENTIONS = 1 << 6,
    PART_FRAMES = 1 << 7,
    PART_THREAD_SIZE = 1 << 8,
    PART_UNIT_RANGES = 1 << 9,
    PART_PLT_SECTIONS = 1 << 10,
    PART_PLT_ENTRIES = 1 << 11,
    PART_JIT_ADVICE = 1 << 12,
    PART_PACKAGE = 1 << 13,
    PART_KALLSYMS_PATHS = 1 << 14,
    PART_DWARF_FILE = 1 << 15,
    PART_PARTIAL_UNITS = 1 << 16,
    PART_DESCRIPTORS = 1 << 17,
};

/* Which entries of a unit a walk goes into. */
enum walk_depth { WALK_NONE, WALK_NAMESPACES, WALK_ALL };

/* A compilation unit. Its tables are of Dwarf_Die and of struct variable_entry. */
struct unit {
    Dwarf_Die die;
    Dwarf_Die content; /* see unit_content() */
    bool is_split;
    enum walk_depth function_depth; /* how far `functions` goes */
    bool has_variables;
    size_t sharers; /* how many units just before it have its table of addresses too */
    range_table functions;
    range_table variables[2]; /* the second has the thread-local ones */
};

/* A unit whose bytes hold an address, so that it may describe a variable there. */
struct mention {
    uint64_t address;
    struct unit *unit;
};

typedef VECTOR(struct mention) mention_vector;

/* The mapping through which a binary first appeared. The strings are interned. */
struct binary_origin {
    const char *path;
    const char *name;
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    uint64_t inode;
};

/* Every range is in link addresses, but those of thread-locals are offsets in their block. */
struct binary {
    struct binaries *all;
    enum binary_kind kind;
    struct binary_origin origin;
    int32_t pid;              /* of the latest process that mapped it */
    struct build_id build_id; /* as the recording gives it; zeroed if it gives none */
    bool is_library;          /* its file name says that all its code is library code */
    unsigned parts_read;

    struct elf_file *file;
    struct elf_file *debug_file;
    struct elf_file *common_debug_file; /* what dwz moved out of several debug files */
    struct elf_file *package;           /* the .dwp file */
    struct elf_file *mini_debug_file;   /* what .gnu_debugdata holds */

    /* The items of these tables are mangled names. */
    range_table symbols;
    range_table aliases; /* in the user's files, the symbols that lost their address to another */
    range_table plt_sections, plt_entries;
    range_table thread_local_symbols;
    struct kallsyms *kallsyms; /* has the kernel's symbols in place of `symbols`, or is NULL */
    uint64_t kernel_shift;     /* a recorded address less its link address */

    range_table jit_lines; /* of struct jit_line */
    range_table functions; /* from .eh_frame */
    uint32_t thread_size;  /* of glibc's thread descriptor */

    struct elf_file *dwarf_file; /* `file` or `debug_file` */
    Dwarf *dwarf;
    Dwarf *common_dwarf;
    VECTOR(struct unit) units;
    range_table unit_ranges;
    struct map partial_units;
    mention_vector mentions[2]; /* the second is of thread-local variables */
    struct map definitions;     /* class definitions in the first `units_with_definitions` units */
    size_t units_with_definitions;
    VECTOR(Dwarf *) type_files; /* cut out of `package` */
    struct map packaged_types;  /* those in them, by signature */
    struct map described_types; /* see type_descriptors.h */
    uint64_t first_descriptor;

    Dwarf_CFI *frame_information;
    struct map frames; /* the rules for unwinding, by offset */
};

/* What the files that a process maps say about its JIT compiler. Either may be NULL. */
struct jit_process {
    int64_t key; /* its id */
    const char *dump_path;
    const char *advice;
};

struct binaries {
    struct symbol_options options;
    struct interner strings;
    struct arena arena;
    struct map by_identity;
    struct map expected_ids;
    struct map jit_processes;
    struct map runtime_frames;
    size_t missing_files;
    bool servers_given_up; /* debuginfod ran into its time limit */

    struct binary *kernel;
    const char *kernel_anchor; /* the symbol whose address the kernel's mapping gives */
    struct kallsyms live_kallsyms, copied_kallsyms;

    /* Caches of earlier answers. */
    struct map demangled;
    struct map library_code;
    struct map qualified_names;
    struct map function_scopes;
    struct map data_types;
    struct map record_views;
    struct map originals;
    struct map referents;
    struct map variable_names;
    struct map access_sites;
    struct map fields;
    struct map followed_functions;
};

void binaries_deinit(struct binaries *binaries);

/* Finds or creates the binary that process `pid` has just mapped. `build_id` may be zeroed. */
NEVER_NULL struct binary *binaries_add(struct binaries *binaries, enum binary_kind kind,
                                       const struct binary_origin *origin,
                                       const struct build_id *build_id, int32_t pid);

void binaries_expect(struct binaries *binaries, const char *path, const struct build_id *id);

/* An interned string. */
NEVER_NULL PRINTF_LIKE(2) const
    char *binaries_format(struct binaries *binaries, const char *format, ...);

/* Marks a part as read. Returns true if it was not yet, and the caller must then read it. */
static inline bool binary_lacks(struct binary *binary, enum binary_part part)
{
    bool lacks = !(binary->parts_read & part);
    binary->parts_read |= part;
    return lacks;
}

/* The build ids that the recording gives for a binary. A path has several if its file changed. */
typedef VECTOR(struct build_id) build_id_vector;
build_id_vector binary_expected_ids(struct binary *binary);

/* An address as it was linked, which is the same in every process that maps the binary. */
struct binary_address {
    struct binary *binary; /* NULL if the address is in none that can be read */
    uint64_t address;
};

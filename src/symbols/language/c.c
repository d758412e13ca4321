/* C, with the system's libraries, OpenMP and the allocators that replace malloc. */
#include "symbols/language/c.h"

#include "symbols/language/record.h"

#include <inttypes.h>

static const char *keyword_of(int tag)
{
    static const struct {
        int tag;
        const char *keyword;
    } keywords[] = {
        {DW_TAG_structure_type, "struct"},    {DW_TAG_class_type, "class"},
        {DW_TAG_union_type, "union"},         {DW_TAG_enumeration_type, "enum"},
        {DW_TAG_const_type, "const"},         {DW_TAG_volatile_type, "volatile"},
        {DW_TAG_restrict_type, "restrict"},   {DW_TAG_atomic_type, "_Atomic"},
        {DW_TAG_pointer_type, "*"},           {DW_TAG_reference_type, "&"},
        {DW_TAG_rvalue_reference_type, "&&"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(keywords); i++)
        if (keywords[i].tag == tag)
            return keywords[i].keyword;
    return NULL;
}

/* GCC spells the integer types as hardly anyone does, also among a template's arguments. */
static void write_as_usually_spelled(struct buffer *out, const char *name)
{
    static const char *const spellings[][2] = {
        {"long long unsigned int", "unsigned long long"},
        {"long unsigned int", "unsigned long"},
        {"short unsigned int", "unsigned short"},
        {"long int", "long"},
        {"short int", "short"},
    };
    while (*name) {
        size_t i = 0;
        while (i < ARRAY_LENGTH(spellings) && !starts_with(name, spellings[i][0]))
            i++;
        if (i < ARRAY_LENGTH(spellings)) {
            buffer_add(out, spellings[i][1]);
            name += strlen(spellings[i][0]);
        } else {
            buffer_append(out, name++, 1);
        }
    }
}

static void write_specifier(struct buffer *out, const struct type_step *type, bool tagged)
{
    const char *keyword = keyword_of(type->tag);
    if (!type->tag)
        buffer_add(out, "void");
    else if (keyword && type->contents)
        buffer_format(out, "%s { %s }", keyword, type->contents);
    else if (keyword && (tagged || !type->name))
        buffer_format(out, "%s %s", keyword, type->name ?: "{...}");
    else
        write_as_usually_spelled(out, type->name ?: "?");
}

static void surround(struct buffer *declarator, const char *before, const char *after)
{
    AUTO_FREE char *inner = buffer_take(declarator);
    buffer_format(declarator, "%s%s%s", before, inner, after);
}

/* A suffix binds more tightly than a pointer's star. */
static void prepare_for_suffix(struct buffer *declarator)
{
    char first = *buffer_text(declarator);
    if (first == '*' || first == '&')
        surround(declarator, "(", ")");
}

/* The declarator grows around the name, from the outermost type inward. */
void c_write_declaration(struct buffer *out, const struct type_step *steps, size_t count,
                         const char *name, bool tagged)
{
    AUTO_BUFFER struct buffer declarator = {0};
    AUTO_BUFFER struct buffer qualifiers = {0};
    buffer_add(&declarator, name);
    for (const struct type_step *step = steps; step < steps + count - 1; step++) {
        const char *keyword = keyword_of(step->tag) ?: "";
        switch (step->tag) {
        case DW_TAG_array_type:
            prepare_for_suffix(&declarator);
            if (step->count)
                buffer_format(&declarator, "[%" PRIu64 "]", step->count);
            else
                buffer_add(&declarator, "[]");
            break;
        case DW_TAG_subroutine_type:
            prepare_for_suffix(&declarator);
            buffer_format(&declarator, "(%s)", step->contents ?: "...");
            break;
        case DW_TAG_pointer_type:
        case DW_TAG_reference_type:
        case DW_TAG_rvalue_reference_type:
            surround(&declarator, buffer_text(&qualifiers), "");
            surround(&declarator, keyword, "");
            buffer_truncate(&qualifiers, 0);
            break;
        default:
            if (!strstr(buffer_text(&qualifiers), keyword))
                buffer_format(&qualifiers, "%s ", keyword);
        }
    }
    buffer_add(out, buffer_text(&qualifiers));
    write_specifier(out, &steps[count - 1], tagged);
    const char *text = buffer_text(&declarator);
    buffer_format(out, "%s%s", *text && *text != '[' ? " " : "", text);
}

static void write_declaration(struct buffer *out, const struct type_step *steps, size_t count,
                              const char *name)
{
    c_write_declaration(out, steps, count, name, true);
}

/* Inside a template, its name needs no arguments. */
static void write_within_record(struct buffer *out, const char *text, const char *record)
{
    AUTO_BUFFER struct buffer name = {0};
    write_as_usually_spelled(&name, record && strchr(record, '<') ? record : "");
    for (const char *own; name.length && (own = strstr(text, name.data)); text = own + name.length)
        buffer_append(out, text, (size_t)(own - text) + strcspn(own, "<"));
    buffer_add(out, text);
}

static void write_member(struct buffer *out, const struct declared_member *member,
                         const char *record, const char *aligner)
{
    record_write_heading(out, member, "    ");
    buffer_add(out, "    ");
    if (member->alignment)
        buffer_format(out, "%s(%" PRIu64 ") ", aligner, member->alignment);
    if (member->gap)
        buffer_format(out, "char %s[%" PRIu64 "]", member->name, member->gap);
    else
        write_within_record(out, member->declaration, record);
    buffer_add(out, ";\n");
}

void c_write_record(struct buffer *out, const struct declared_record *record, const char *aligner)
{
    static const char *const labels[] = {[DW_ACCESS_public] = "public",
                                         [DW_ACCESS_protected] = "protected",
                                         [DW_ACCESS_private] = "private"};
    if (record->packing > 1)
        buffer_format(out, "#pragma pack(push, %" PRIu64 ")\n", record->packing);
    buffer_format(out, "%s%s ", record->is_typedef ? "typedef " : "", keyword_of(record->tag));
    if (record->packing == 1)
        buffer_add(out, "__attribute__((packed)) ");
    if (record->alignment)
        buffer_format(out, "__attribute__((aligned(%" PRIu64 "))) ", record->alignment);
    if (record->name && !record->is_typedef)
        buffer_format(out, "%.*s ", (int)strcspn(record->name, "<"), record->name);
    const struct declared_member *member = record->members, *end = member + record->count;
    for (; member < end && member->is_base; member++)
        buffer_format(out, "%s%s %s%s", member == record->members ? ": " : "",
                      labels[member->access], member->declaration,
                      member + 1 < end && member[1].is_base ? ", " : " ");
    buffer_add(out, "{\n");
    int access = record->tag == DW_TAG_class_type ? DW_ACCESS_private : DW_ACCESS_public;
    for (; member < end; member++) {
        if (!member->gap && member->access != access)
            buffer_format(out, "%s:\n", labels[access = member->access]);
        write_member(out, member, record->name, aligner);
    }
    buffer_format(out, "}%s%s;\n", record->is_typedef ? " " : "",
                  record->is_typedef ? record->name : "");
    if (record->packing > 1)
        buffer_add(out, "#pragma pack(pop)\n");
}

static void write_record(struct buffer *out, const struct declared_record *record)
{
    c_write_record(out, record, "_Alignas");
}

bool c_describe_wrapper(struct buffer *out, const char *alignment, const char *type)
{
    if (type && !strchr(type, '{') && !ends_with(type, "]") && !strstr(type, "(*"))
        return false;
    buffer_format(out, "a struct whose only member has `%s`", alignment);
    return true;
}

static void write_wrapper(struct buffer *out, const char *alignment, const char *type)
{
    if (!c_describe_wrapper(out, alignment, type))
        buffer_format(out, "`struct padded { %s %s value; };`", alignment, type);
}

bool c_write_aligned_member(struct buffer *out, const char *alignment, const char *declaration)
{
    if (strstr(declaration, "..."))
        return false;
    buffer_format(out, "`%s %s;`", alignment, declaration);
    return true;
}

bool c_write_longer_rows(struct buffer *out, const char *alignment, const char *row_type,
                         uint64_t count)
{
    if (!ends_with(row_type, "]"))
        return false;
    buffer_format(out, "make it `[%" PRIu64 "]` long, and put `%s` on the array", count, alignment);
    return true;
}

static void write_aligned_allocation(struct buffer *out, uint32_t line_size)
{
    buffer_format(out, "`aligned_alloc(%" PRIu32 ", size)`", line_size);
}

static const struct runtime_data runtime_data[] = {
    {PATTERNS("struct malloc_*", "mstate", "heap_info", "mchunkptr", "tcache_entry",
              "tcache_perthread_struct"),
     PATTERNS("malloc", "calloc", "free", "_int_malloc", "_int_free*", "__libc_malloc",
              "__libc_calloc", "__libc_free", "malloc_consolidate", "unlink_chunk*"),
     "the allocator",
     "allocate less often, as by reusing blocks, and free each in the thread that allocated it"},
    {PATTERNS("FILE", "struct _IO_*", "_IO_*"),
     PATTERNS("_IO_*file_*", "_IO_f*", "_IO_put*", "_IO_getc", "fputc", "putc", "fputs", "puts",
              "fwrite", "getc", "fgetc", "*vfprintf*"),
     "a stdio stream",
     "let each thread gather its text in a buffer of its own, and write that in large pieces"},
    {PATTERNS("unsafe_state", "randtbl"), PATTERNS("random", "__random", "random_r", "__random_r"),
     "`rand` and `random`", "give each thread a generator of its own, such as `rand_r`"},
    {PATTERNS("struct gomp_*", "gomp_*_t"), PATTERNS("gomp_*", "GOMP_*", "__kmp*"),
     "the OpenMP runtime",
     "hand out work in larger chunks, and use fewer barriers and critical sections"},
    {0},
};

const struct language language_c = {
    .dwarf_codes = (const int[]){DW_LANG_C, DW_LANG_C89, DW_LANG_C99, DW_LANG_C11, 0},
    .write_declaration = write_declaration,
    .write_record = write_record,
    .reordering_advice = "Check initialisers that name no members, casts to a first member, and "
                         "files or messages that hold these bytes.",

    .names[NAME_LIBRARY_FILE] = PATTERNS(
        "libc.so*", "libc-[0-9]*", "libm.so*", "libpthread[.-]*", "ld-linux*", "ld-musl*",
        "ld-[0-9]*", "libgcc_s.*", "libatomic.*", "libgomp[.-]*", "libomp[.-]*", "libiomp5.*",
        "libjemalloc*", "libtcmalloc*", "libmimalloc*", "libtbbmalloc*", "libperch*", "\\[vdso]"),
    .names[NAME_LIBRARY_SOURCE] =
        PATTERNS("/usr/include/*", "/usr/local/include/*", "*/sysroot/usr/include/*", "*/lib/gcc/*",
                 "*/lib/clang/*", "*/libgomp/*", "*/libgcc/*"),
    /* A name that starts with an underscore is reserved for the system. */
    .names[NAME_LIBRARY_FUNCTION] =
        PATTERNS("_*", "*@plt", "pthread_*", "mtx_*", "cnd_*", "sem_*", "GOMP_*", "gomp_*", "omp_*",
                 "memcpy", "memmove", "memset", "memcmp", "strdup", "strndup", "asprintf",
                 "vasprintf", "getline", "getdelim", "fopen", "fopen64", "qsort", "qsort_r", "rand",
                 "random", "random_r", "syscall", "start_thread", "clone", "clone3"),
    .names[NAME_ALLOCATOR] =
        PATTERNS("malloc", "calloc", "realloc", "reallocarray", "free", "aligned_alloc",
                 "posix_memalign", "memalign", "valloc", "je_*", "tc_*alloc", "mi_*alloc*"),
    .names[NAME_FINAL_FUNCTION] =
        PATTERNS("abort@plt", "exit@plt", "__assert_fail*", "__stack_chk_fail*"),
    .names[NAME_LOCK_TYPE] =
        PATTERNS("pthread_mutex_t", "pthread_spinlock_t", "pthread_rwlock_t", "pthread_cond_t",
                 "pthread_barrier_t", "mtx_t", "cnd_t", "sem_t", "omp_*lock_t", "spinlock_t",
                 "raw_spinlock_t", "rwlock_t"),
    .names[NAME_CONDITION_TYPE] = PATTERNS("*cond*", "cnd_t"),
    .names[NAME_LOCK_FUNCTION] = PATTERNS("*pthread_mutex_*lock*", "*pthread_rwlock_*lock*",
                                          "pthread_spin_*lock", "*lll_lock_wait"),
    .names[NAME_REFERENCE_COUNT] = PATTERNS("refs", "refs_", "*_refs", "*[rR]ef[cC]nt*",
                                            "*[rR]ef[cC]ount*", "*ref_count*", "*ref_cnt*"),
    .names[NAME_FLAG_TYPE] = PATTERNS("bool", "* bool", "_Bool", "* _Bool", "*atomic_bool",
                                      "*atomic_flag", "*sig_atomic_t"),
    .runtime_data = runtime_data,

    .alignment_prefix = "_Alignas(",
    .alignment_suffix = ")",
    .alignment_site = "the first member of ",
    .write_wrapper = write_wrapper,
    .write_aligned_member = c_write_aligned_member,
    .write_longer_rows = c_write_longer_rows,
    .write_aligned_allocation = write_aligned_allocation,
};

/* Any other language is shown in the syntax of C, which most programmers can read. */
const struct language language_unknown = {
    .mangles_names = true,
    .write_declaration = write_declaration,

    .alignment_prefix = "_Alignas(",
    .alignment_suffix = ")",
    .write_wrapper = write_wrapper,
    .write_aligned_member = c_write_aligned_member,
    .write_longer_rows = c_write_longer_rows,
};

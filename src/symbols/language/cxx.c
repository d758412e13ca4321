/* C++, with libstdc++, libc++ and some widely used template libraries. */
#include "symbols/language/c.h"

static void shorten_variable(struct variable_symbol *symbol)
{
    static const char anonymous[] = "(anonymous namespace)::";
    if (starts_with(symbol->text, anonymous)) {
        symbol->text += strlen(anonymous);
        symbol->length -= strlen(anonymous);
    }
    /* A static variable in a lambda has "::{lambda()#1}" in its name. */
    if (strstr(symbol->text, "::{"))
        symbol->is_generated = true;
}

/* GCC puts two underscores before the name. */
static void write_captured(struct buffer *out, const char *member)
{
    const char *name = starts_with(member, "__") ? member + 2 : member;
    buffer_add(out, same_text(name, "this") ? "" : name);
}

/* The `this` of an atomic's functions may be all that is known, and it points to a base class. */
static void write_declaration(struct buffer *out, const struct type_step *steps, size_t count,
                              const char *name)
{
    static const char base[] = "std::__atomic_base<";
    bool is_base = count == 1 && !*name && steps->name && starts_with(steps->name, base);
    const char *argument = is_base ? steps->name + strlen(base) : NULL;
    if (argument && !strchr(argument, '<'))
        buffer_format(out, "std::atomic<%.*s>", (int)strcspn(argument, ",>"), argument);
    else
        c_write_declaration(out, steps, count, name, false);
}

static void write_record(struct buffer *out, const struct declared_record *record)
{
    c_write_record(out, record, "alignas");
}

/*
 * A compiler describes a class with virtual functions in one unit only, and clang does so for most
 * classes with a constructor. The standard library's classes make up most of a unit, and each
 * counts as one field anyway, so they are left out of the search.
 */
static bool seeks_definition(const char *qualified_name)
{
    return !starts_with(qualified_name, "std::") && !starts_with(qualified_name, "__gnu_cxx::");
}

static void write_wrapper(struct buffer *out, const char *alignment, const char *type)
{
    if (!c_describe_wrapper(out, alignment, type))
        buffer_format(out, "`struct %s Padded { %s value; };`", alignment, type);
}

static const struct library_type library_types[] = {
    {"std::array<*", {RECORD_WRAPPER, "_M_elems"}},
    {"std::array<*", {RECORD_WRAPPER, "__elems_"}},
    {"std::optional<*", {RECORD_CHOICE, NULL}},
    {"std::variant<*", {RECORD_CHOICE, NULL}},
    {"std::tuple<*", {RECORD_WRAPPER, "__base_"}},
    {"std::tuple<*", {RECORD_OPEN, NULL}},
    {"std::_Tuple_impl<*", {RECORD_OPEN, NULL}},
    {"std::__tuple_impl<*", {RECORD_OPEN, NULL}},
    {"std::_Head_base<*", {RECORD_TUPLE_ELEMENT, NULL}},
    {"std::__tuple_leaf<*", {RECORD_TUPLE_ELEMENT, NULL}},
    {0},
};

static const struct reference_count reference_counts[] = {
    {"*::_Sp_counted_base*", "shared_ptr"},
    {"*::__shared_weak_count*", "shared_ptr"},
    {"*::__shared_count*", "shared_ptr"},
    {0},
};

static const struct runtime_data runtime_data[] = {
    {PATTERNS("std::_Rb_tree_node*", "std::_List_node*", "std::_Fwd_list_node*",
              "std::__detail::_*_node*", "std::*__hash_node*", "std::*__tree_*node*",
              "std::*__list_node*"),
     NULL, "the nodes of a container",
     "give each thread a container of its own, or insert and erase less often"},
    {PATTERNS("std::*locale::*"), PATTERNS("std::*locale::*"),
     "a `std::locale`, which every stream copies",
     "let each thread reuse its streams, or format with `std::to_chars`"},
    {0},
};

const struct language language_cxx = {
    .dwarf_codes = (const int[]){DW_LANG_C_plus_plus, DW_LANG_C_plus_plus_03,
                                 DW_LANG_C_plus_plus_11, DW_LANG_C_plus_plus_14, 0},
    .mangles_names = true,
    .qualifies_names = true,
    .shorten_variable = shorten_variable,
    .write_captured = write_captured,
    .write_declaration = write_declaration,
    .write_record = write_record,
    .reordering_advice = "Keep the class's functions, nested types and default values. Members are "
                         "constructed in their order, and braces fill them in it.",
    .seeks_definition = seeks_definition,

    .names[NAME_LIBRARY_FILE] = PATTERNS("libstdc++.*", "libc++.*", "libc++abi.*"),
    .names[NAME_LIBRARY_SOURCE] = PATTERNS("*/include/c++/*", "*/libstdc++-v3/*"),
    .names[NAME_LIBRARY_FUNCTION] = PATTERNS("std::*", "boost::*", "absl::*", "tbb::*", "Eigen::*"),
    .names[NAME_ALLOCATOR] = PATTERNS("operator new*", "operator delete*", "tcmalloc::*"),
    .names[NAME_FINAL_FUNCTION] =
        PATTERNS("std::__throw_*", "std::terminate*", "__cxa_throw*", "_Unwind_Resume*"),
    .names[NAME_LOCK_TYPE] = PATTERNS("mutex", "recursive_mutex", "*timed_mutex", "shared_mutex",
                                      "condition_variable*", "counting_semaphore<*"),
    .names[NAME_FLAG_TYPE] = PATTERNS("*atomic<bool>"),
    .names[NAME_NODE_TYPE] =
        PATTERNS("_Hash_node<*", "_Rb_tree_node<*", "_List_node<*", "_Fwd_list_node<*",
                 "__hash_node<*", "__tree_node<*", "__list_node<*"),
    .names[NAME_NODE_CONTENT] = PATTERNS("_M_storage", "__value_"),
    .names[NAME_NODE_LINK] = PATTERNS("_Hash_node_base", "_Rb_tree_node_base", "_List_node_base"),
    .names[NAME_NODE_OWNER] = PATTERNS("_Hashtable<*", "_Rb_tree<*", "_Rb_tree_*iterator<*",
                                       "list<*", "_List_*iterator<*"),
    .names[NAME_SEQUENCE_TYPE] = PATTERNS("vector<*", "span<*", "unique_ptr<*\\[], *"),
    .names[NAME_CLOSURE_TYPE] = PATTERNS("<lambda*"),
    .names[NAME_GENERATED_VARIABLE] = PATTERNS("this", "__*", ".*"),
    .library_types = library_types,
    .reference_counts = reference_counts,
    .runtime_data = runtime_data,

    .alignment_prefix = "alignas(",
    .alignment_suffix = ")",
    .foreign_types = PATTERNS("std::*"),
    .made_types = PATTERNS("std::pair<*"),
    .write_wrapper = write_wrapper,
    .write_aligned_member = c_write_aligned_member,
    .write_longer_rows = c_write_longer_rows,
};

#include "symbols/language/table.h"

#include <fnmatch.h>

extern const struct language language_unknown, language_c, language_cxx, language_rust;
extern const struct language language_go, language_java, language_fortran;

static const struct language *const languages[] = {
    &language_c, &language_cxx, &language_java, &language_rust, &language_go, &language_fortran,
};

const struct language *language_of(int dwarf_code)
{
    for (size_t i = 0; i < ARRAY_LENGTH(languages); i++)
        for (const int *code = languages[i]->dwarf_codes; code && *code; code++)
            if (*code == dwarf_code)
                return languages[i];
    return &language_unknown;
}

const struct managed_language *managed_language_of(const char *file_name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(languages); i++)
        if (languages[i]->managed && same_text(file_name, languages[i]->managed->machine_file))
            return languages[i]->managed;
    return NULL;
}

/* In a UTF-8 locale fnmatch first converts both strings, so the plain start is compared here. */
bool matches(const char *text, const char *pattern)
{
    return strncmp(text, pattern, strcspn(pattern, "*?[\\")) == 0 && fnmatch(pattern, text, 0) == 0;
}

bool matches_any(const char *text, const char *const *patterns)
{
    for (; text && patterns && *patterns; patterns++)
        if (matches(text, *patterns))
            return true;
    return false;
}

bool name_is(enum name_kind kind, const char *name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(languages); i++)
        if (matches_any(name, languages[i]->names[kind]))
            return true;
    return false;
}

struct variable_symbol variable_symbol_of(const char *demangled)
{
    struct variable_symbol symbol = {.text = demangled, .length = strlen(demangled)};
    for (size_t i = 0; i < ARRAY_LENGTH(languages); i++)
        if (languages[i]->shorten_variable)
            languages[i]->shorten_variable(&symbol);
    return symbol;
}

static const struct runtime_data *find_runtime_data(const char *name, const char *function)
{
    for (size_t i = 0; i < ARRAY_LENGTH(languages); i++)
        for (const struct runtime_data *row = languages[i]->runtime_data; row && row->owner; row++)
            if (matches_any(name, row->names) || matches_any(function, row->functions))
                return row;
    return NULL;
}

const struct runtime_data *runtime_data_named(const char *name)
{
    return find_runtime_data(name, NULL);
}

const struct runtime_data *runtime_data_written_by(const char *function)
{
    return find_runtime_data(NULL, function);
}

void runtime_data_write_fix(struct buffer *out, const struct runtime_data *data)
{
    buffer_format(out, "this data belongs to %s, and the program cannot lay it out: %s",
                  data->owner, data->remedy);
}

const char *reference_counting_pointer(const char *path)
{
    for (size_t i = 0; i < ARRAY_LENGTH(languages); i++)
        for (const struct reference_count *row = languages[i]->reference_counts;
             row && row->pattern; row++)
            if (matches(path, row->pattern))
                return row->pointer;
    return NULL;
}

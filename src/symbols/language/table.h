/* The table of languages, and the questions that are put to all of them at once. */
#pragma once

#include "symbols/language/language.h"

/* By a DW_LANG_* value. A language that is not in the table is written like C. */
NEVER_NULL const struct language *language_of(int dwarf_code);

/* The language whose virtual machine is the shared object of this name, or NULL. */
const struct managed_language *managed_language_of(const char *file_name);

/* Whether the text fits a pattern for fnmatch(). */
bool matches(const char *text, const char *pattern);

/* Either may be NULL, and then nothing matches. */
bool matches_any(const char *text, const char *const *patterns);

/* Whether any language has such a name. Accepts NULL. */
bool name_is(enum name_kind kind, const char *name);

struct variable_symbol variable_symbol_of(const char *demangled);

/* By the name of a variable or type, or by the function that writes it. Both accept NULL. */
const struct runtime_data *runtime_data_named(const char *name);
const struct runtime_data *runtime_data_written_by(const char *function);
void runtime_data_write_fix(struct buffer *out, const struct runtime_data *data);

/* The smart pointer that keeps its reference count in the field with this path, or NULL. */
const char *reference_counting_pointer(const char *path);

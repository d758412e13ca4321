#include "symbols/folding.h"

#include "symbols/elf/symbol_tables.h"
#include "symbols/process/binary_address.h"

#include <libiberty/demangle.h>

/* The forms of a constructor demangle alike. A suffix such as ".localalias" is the compiler's. */
static char *signature_of(const char *symbol)
{
    AUTO_FREE char *bare = must_strndup(symbol, strcspn(symbol, ".@"));
    return cplus_demangle(bare, DMGL_AUTO | DMGL_PARAMS) ?: TAKE(bare);
}

static const struct range *twin_of(const struct binary *binary, const struct range *function)
{
    AUTO_FREE char *own = signature_of(function->item);
    vector_each (&binary->aliases, alias) {
        if (alias->start != function->start || alias->end != function->end)
            continue;
        AUTO_FREE char *other = signature_of(alias->item);
        if (!same_text(own, other))
            return alias;
    }
    return NULL;
}

bool folding_warn_of_symbols(const struct mapping *code, uint64_t ip)
{
    const struct binary_address place = binary_address_of(code, ip);
    struct binary *binary = place.binary;
    if (!binary || binary->kind != BINARY_FILE || binary->is_library)
        return false;
    const struct range *function =
        range_table_find(binary_symbols_near(binary, place.address), place.address);
    const struct range *twin = function ? twin_of(binary, function) : NULL;
    if (twin)
        notes_add(binary->all->options.notes,
                  "`%s` and `%s` share one copy of their code, so a function, line or type that is "
                  "shown for one may be the other's",
                  demangled(binary->all, function->item), demangled(binary->all, twin->item));
    return twin;
}

void folding_warn_of_types(const struct mapping *code, uint64_t ip, const char *one,
                           const char *other)
{
    bool in_order = strcmp(one, other) < 0;
    if (code && code->binary && !folding_warn_of_symbols(code, ip))
        notes_add(code->binary->all->options.notes,
                  "one object is reached both as `%s` and as `%s`: unless it is cast or its memory "
                  "is reused, functions share one copy of their code, and a function, line or type "
                  "that is shown may be another's",
                  in_order ? one : other, in_order ? other : one);
}

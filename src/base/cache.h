/*
 * Files that perch keeps only because they are slow to make. They lie in $PERCH_CACHE_DIR, or else
 * in perch/ under the user's cache folder. If that cannot be used, or is another user's, nothing is
 * kept and nothing is found. Any thread or process may call these at any time.
 */
#pragma once

#include "base/alloc.h"

/* The path of a kept file, or NULL. The caller frees it. */
char *cache_find(const char *name);

/* Puts a private copy of a kept file in place of mapped pages. False if none has this size. */
bool cache_map(const char *name, void *pages, size_t size);

/* A file appears whole or not at all. Those that were longest unused make room for it. */
void cache_store(const char *name, const void *bytes, size_t size);

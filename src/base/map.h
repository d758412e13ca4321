/*
 * A hash map whose entries lie in one flat array, in the order of their insertion.
 *
 * An entry is any struct whose first member is called `key`. Keys are compared as bytes, so a key
 * has no padding. A zeroed map is empty. Inserting moves the entries; their indexes stay.
 *
 *     struct line { uint64_t key; uint64_t samples; };
 *     CLEANUP(map_deinit) struct map lines = {0};
 *     map_insert(&lines, struct line, &address)->samples++;
 *     map_each(&lines, struct line, line)
 *         total += line->samples;
 */
#pragma once

#include "base/alloc.h"

struct map {
    void *entries;
    size_t count;
    struct map_slot *slots;
    size_t slot_count; /* 0 or a power of two; entries has room for half as many */
};

struct map_slot {
    uint32_t hash;
    uint32_t number; /* the entry's index plus one; 0 in a free slot */
};

#define MAP_SIZES(type) sizeof(((type *)NULL)->key), sizeof(type)

/* The entry with the key that key_pointer points to, or NULL. */
#define map_find(map, type, key_pointer) ((type *)map_find_bytes(map, key_pointer, MAP_SIZES(type)))

/* The same, but a missing entry is added, zeroed except for its key. Then map->count grows. */
#define map_insert(map, type, key_pointer)                                                         \
    ((type *)map_insert_bytes(map, key_pointer, MAP_SIZES(type)))

/* The place of an entry in the order of insertion. */
#define map_index(map, entry) ((size_t)((entry) - (__typeof__(entry))(map)->entries))

#define map_each(map, type, entry)                                                                 \
    for (__typeof__(type) *entry = (map)->entries;                                                 \
         (entry) && (entry) < (type *)(map)->entries + (map)->count; (entry)++)

void map_deinit(struct map *map);

/* Removes every entry, and keeps the memory. */
void map_clear(struct map *map);

/* The rest implements the macros above. It is inline so that the sizes are constants. */

#define MAP_INLINE static inline __attribute__((always_inline))

void map_grow(struct map *map, size_t entry_size);

/* Each word has its own factor, so that no multiplication waits for another. */
MAP_INLINE uint64_t hash_bytes(const void *data, size_t size)
{
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = size, factor = golden;
#pragma GCC unroll 8
    for (size_t at = 0; at < size; at += sizeof(uint64_t), factor *= golden) {
        uint64_t word = 0;
        if (size - at >= sizeof(word))
            memcpy(&word, (const char *)data + at, sizeof(word));
        else
            memcpy(&word, (const char *)data + at, size - at);
        hash += (word ^ word >> 32) * factor;
    }
    return (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93) >> 32;
}

static inline void *map_entry(const struct map *map, const struct map_slot *slot, size_t entry_size)
{
    return (char *)map->entries + (slot->number - 1) * entry_size;
}

/* The slot that holds the key, or the free one where it belongs. */
MAP_INLINE struct map_slot *map_probe(const struct map *map, uint32_t hash, const void *key,
                                      size_t key_size, size_t entry_size)
{
    for (size_t at = hash;; at++) {
        struct map_slot *slot = &map->slots[at & (map->slot_count - 1)];
        if (!slot->number ||
            (slot->hash == hash && memcmp(map_entry(map, slot, entry_size), key, key_size) == 0))
            return slot;
    }
}

MAP_INLINE void *map_find_bytes(const struct map *map, const void *key, size_t key_size,
                                size_t entry_size)
{
    if (!map->count)
        return NULL;
    uint32_t hash = (uint32_t)hash_bytes(key, key_size);
    const struct map_slot *slot = map_probe(map, hash, key, key_size, entry_size);
    return slot->number ? map_entry(map, slot, entry_size) : NULL;
}

MAP_INLINE void *map_insert_bytes(struct map *map, const void *key, size_t key_size,
                                  size_t entry_size)
{
    if (map->count == map->slot_count / 2)
        map_grow(map, entry_size);
    uint32_t hash = (uint32_t)hash_bytes(key, key_size);
    struct map_slot *slot = map_probe(map, hash, key, key_size, entry_size);
    if (slot->number)
        return map_entry(map, slot, entry_size);
    *slot = (struct map_slot){.hash = hash, .number = (uint32_t)++map->count};
    return memcpy(memset(map_entry(map, slot, entry_size), 0, entry_size), key, key_size);
}

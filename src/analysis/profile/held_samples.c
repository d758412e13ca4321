#include "analysis/profile/held_samples.h"

enum { HELD_FACTS = FACT_CODE | FACT_PLACE | FACT_COMMAND | FACT_CPU_MODE | FACT_CALLERS };

/* So many fit the CPU's cache, and so many are kept while names are on their way. */
enum { USUALLY_HELD = 1 << 11, MOST_HELD = 1 << 15 };

/* A copy that outlasts the record. */
struct held_sample {
    struct chained_sample chained;
    struct access access;
    struct sample sample;
    struct thread thread;
    frame_number_vector addresses;
};

struct alike {
    struct alike_key {
        uint64_t ip;
        const struct mapping *code;
        const char *command;
        uint32_t event;
        uint16_t cpu_mode, in_kernel;
        uint64_t chain_hash;
    } key;
    struct held_sample *first;
};

void held_samples_deinit(struct held_samples *held)
{
    map_deinit(&held->alike);
    arena_deinit(&held->copies);
}

void held_samples_release(struct histograms *histograms)
{
    chain_frames_look_ahead(&histograms->chains.frames);
    map_each (&histograms->held.alike, struct alike, alike)
        histogram_add_chained(histograms, &alike->first->chained);
    map_clear(&histograms->held.alike);
    arena_clear(&histograms->held.copies);
}

static struct held_sample *copy_of(struct arena *arena, const struct chained_sample *sample)
{
    const frame_number_vector *addresses = sample->addresses;
    struct held_sample *held = arena_alloc(arena, sizeof(*held));
    *held = (struct held_sample){*sample, *sample->access, *sample->access->sample,
                                 *sample->access->thread, *addresses};
    held->chained.access = &held->access;
    held->chained.addresses = &held->addresses;
    held->access.sample = &held->sample;
    held->access.thread = &held->thread;
    held->addresses.items =
        arena_copy(arena, addresses->items, addresses->count * sizeof(*addresses->items));
    return held;
}

static uint64_t hash_of(const frame_number_vector *addresses)
{
    return hash_bytes(addresses->items, addresses->count * sizeof(*addresses->items));
}

static bool are_equal(const frame_number_vector *a, const frame_number_vector *b)
{
    return a->count == b->count &&
           (!a->count || memcmp(a->items, b->items, a->count * sizeof(*a->items)) == 0);
}

bool held_samples_add(struct histograms *histograms, const struct chained_sample *sample)
{
    if (histograms->label_sets.facts & ~HELD_FACTS)
        return false;
    struct held_samples *held = &histograms->held;
    const struct access *access = sample->access;
    const struct alike_key key = {access->ip,
                                  access->code,
                                  access->thread->name,
                                  sample->event,
                                  (uint16_t)sample->cpu_mode,
                                  access->in_kernel,
                                  hash_of(sample->addresses)};
    struct alike *alike = map_insert(&held->alike, struct alike, &key);
    if (alike->first) {
        bool is_alike = are_equal(&alike->first->addresses, sample->addresses);
        if (is_alike)
            call_amount_add(&alike->first->chained.amount, sample->amount);
        return is_alike;
    }
    alike->first = copy_of(&held->copies, sample);
    bool waits = chain_frames_wait_for_names(&histograms->chains.frames);
    if (held->alike.count >= (waits ? MOST_HELD : USUALLY_HELD))
        held_samples_release(histograms);
    return true;
}

/*
 * A sample's call chain as the frames that perf's reports show: one for each address, and before it
 * one for each function that is inlined there. The distinct addresses are numbered from 0, and so
 * are the frames, so that what is known about each can be kept in an array. A zeroed reader is
 * empty.
 */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "source/access.h"
#include "symbols/source.h"

/* perf shows inlined functions only in the chains that it unwinds itself. */
enum inlining { INLINE_IF_UNWOUND, INLINE_ALWAYS, INLINE_NEVER };

struct frame {
    uint64_t ip;
    const struct mapping *code;
    const struct source_line *line; /* with its function; NULL if inlining was not looked for */
    bool in_kernel;
    bool is_inlined;
    bool is_return_address; /* so it may belong to the line after the call */
};

typedef VECTOR(struct frame) frame_vector;
typedef VECTOR(uint32_t) frame_number_vector;

enum { RECENT_ADDRESSES = 1 << 11 };

/* Saves the two look-ups that an address of user code needs. */
struct recent_address {
    uint64_t ip, space_version;
    uint32_t flags, number;
};

struct chain_frames {
    frame_number_vector chain; /* the numbers of the addresses read last, innermost first */
    frame_number_vector last;  /* likewise those of the frames listed last */
    frame_vector known;        /* by number */
    bool merges_inlined;       /* an inlined function is then one frame, wherever it was inlined */
    frame_number_vector of_addresses;
    struct map addresses, inlined;
    size_t asked_for, looked_ahead; /* each through so many addresses */
    frame_number_vector awaited;    /* the addresses whose names may still be on their way */
    struct recent_address recent[RECENT_ADDRESSES];
    struct arena arena;
};

void chain_frames_deinit(struct chain_frames *reader);

/*
 * Fills `chain`. It needs no symbols. Inlined functions do not count toward `most_frames`. Without
 * `with_lines`, a frame's `line` will have only its function.
 */
void chain_frames_read(struct chain_frames *reader, const struct access *access,
                       enum inlining inlining, bool with_lines, uint64_t most_frames);

/* Whether the names for an address are still being read on another thread. It starts that. */
bool chain_frames_are_on_their_way(const struct chain_frames *reader, uint32_t address);

/* The same for any address so far. */
bool chain_frames_wait_for_names(struct chain_frames *reader);

/* Finds the inlined functions of all addresses so far, while kallsyms may still be read. */
void chain_frames_look_ahead(struct chain_frames *reader);

/* Fills `last` with the frames for some addresses. */
void chain_frames_list(struct chain_frames *reader, const uint32_t *addresses, size_t count);

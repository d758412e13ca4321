/*
 * The distinct call chains of a recording, each under a number, and trees made of them.
 * Chain 0 is the empty one. A zeroed set, with its options filled in, is empty.
 */
#pragma once

#include "analysis/profile/chain_frames.h"
#include "base/call_tree.h"
#include "base/intern.h"
#include "base/vector.h"
#include "source/access.h"

/* What tells two frames apart. */
enum frame_key { FRAME_FUNCTION, FRAME_ADDRESS, FRAME_SOURCE_LINE };

struct call_chain_options {
    enum frame_key key;
    enum inlining inlining;
    uint64_t most_frames;
};

struct frame_name {
    const char *name;
    /* Its latest link. Samples in a row mostly share their outer frames. */
    uint32_t callers, chain;
};

struct call_chains {
    struct call_chain_options options;
    struct chain_frames frames;
    struct map links;
    VECTOR(struct frame_name) frame_names; /* by the frame's number */
    struct interner names;
};

/* A part of a chain, and how often it was sampled. */
struct chain_share {
    uint32_t chain;
    uint32_t
        frame; /* 0 for the whole chain; else only that caller, and the frames that follow it */
    struct call_amount amount;
};

void call_chains_deinit(struct call_chains *chains);

/* Returns the number of the sample's chain. */
uint32_t call_chains_add(struct call_chains *chains, const struct access *access);

/* The first and last part of that. Between them, chain_frames_list turns addresses into frames. */
const frame_number_vector *call_chains_read(struct call_chains *chains,
                                            const struct access *access);
uint32_t call_chains_add_frames(struct call_chains *chains, const frame_number_vector *frames);

/* The tree's branches lead from callers to what they call if `callers_first`, else the other way.
 */
NEVER_NULL struct call_node *call_chains_merge(const struct call_chains *chains,
                                               const struct chain_share *shares, size_t count,
                                               bool callers_first, struct arena *arena);

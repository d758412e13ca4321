/*
 * Judges what a recording's watchpoints saw. A timer cannot tell threads that fight over a line
 * from threads that use it in turns; watchpoints give the exact order of the accesses. A zeroed one
 * with a `line_size` is empty.
 */
#pragma once

#include "replay/line_key.h"
#include "replay/replay.h"

struct watches {
    uint64_t line_size; /* a power of two */

    struct map lines; /* the time at each */
    struct map watched;
    struct map threads;
    VECTOR(struct recent_use) recent; /* a ring: a line's samples from before its first probe */
    size_t recent_total;
    struct running_probe *probe;
    bool unreadable; /* a probe was, and it may have refuted any line */
};

void watches_deinit(struct watches *watches);

/* Takes every step, in time order. */
void watches_observe(struct watches *watches, const struct replay_step *step);

/*
 * Call after the last step. True only if the evidence proves that threads used the line in long
 * turns, and so did not fight over it. False says nothing: most lines are never watched.
 */
bool watches_show_turns(const struct watches *watches, struct line_key key);

/* What the probes of a line saw, however few they were. One fight outweighs any turns. */
enum probe_outcome { PROBES_SAW_NOTHING, PROBES_SAW_TURN, PROBES_SAW_FIGHT };

enum probe_outcome watches_outcome(const struct watches *watches, struct line_key key);

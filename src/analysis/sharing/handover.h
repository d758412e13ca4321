/*
 * Tells an object that threads fight over from one that they only hand to each other, as they do
 * with chunks of work, the buffers of a pipeline and recycled blocks. From a timer the two look
 * much the same: a line is sampled in one thread, and later in another.
 */
#pragma once

#include "analysis/sharing/traffic.h"

enum handover {
    HANDOVER_NONE,   /* the threads contend */
    HANDOVER_SHOWN,  /* they do not */
    HANDOVER_UNSURE, /* each thread may be writing all of it, or they may divide it anew each time
                      */
};

/* `bytes_differ` if the threads surely keep to different bytes of the lines. */
enum handover handover_of(const struct traffic *traffic, struct line_set lines, bool bytes_differ);

/* Whether loops each stay at one of the lines for a while, and were never seen there together. */
bool handover_in_loops(const struct traffic *traffic, struct line_set lines);

/*
 * Whether loops each stay at one of several lines, and watchpoints saw a turn but no fight. Tasks
 * that change threads every few microseconds look like that, with too many lines to prove it of
 * each.
 */
bool handover_in_probes(const struct traffic *traffic, struct line_set lines);

/* Whether loops stay at a line, and no watchpoint saw them fight over it. */
bool handover_is_unwatched(const struct traffic *traffic, uint32_t line);

/* Whether a line is used by atomic instructions, or threads were seen at it together. */
bool handover_is_ruled_out(const struct traffic *traffic, uint32_t line);

/*
 * Whether plain accesses of two threads mostly have a new mapping of their address between them.
 * The kernel merges small mappings with their neighbours, and then no lifetime shows which part is
 * new.
 */
bool handover_by_mapping(const struct traffic *traffic, struct line_set lines);

/* The lines of `script`, in perf's layout. */
#pragma once

#include "analysis/profile/chain_frames.h"
#include "output/sink.h"
#include "replay/replay.h"
#include "report/script/fields.h"

enum script_clock { TIME_ABSOLUTE, TIME_SINCE_START, TIME_SINCE_PREVIOUS };

struct script_style {
    enum script_clock clock;
    bool nanoseconds;
    bool hide_call_chains;
    bool full_source_paths;
    enum inlining inlining;
    uint64_t most_frames;
};

/* What decides the lines for an address of a chain. */
struct frame_form {
    uint32_t address; /* its number */
    uint32_t fields;  /* those that frames show */
};

/* Where `texts` has the lines for a frame, in the form that it last had. */
struct frame_text {
    uint32_t fields, start, length;
};

/* The place in the output of a frame that is not written yet. */
struct script_gap {
    uint32_t offset;
    struct frame_form form;
};

/* The widths and the time that carry over from line to line. All but `out` and `style` start as 0.
 */
struct script_printer {
    struct buffer *out;
    const struct script_style *style;
    size_t event_name_width;
    size_t data_source_width;
    uint64_t origin; /* what times count from */
    struct chain_frames chain;
    VECTOR(struct script_gap) gaps;
    VECTOR(struct frame_text) frame_texts; /* by the frame's number */
    struct buffer texts;
};

void script_printer_deinit(struct script_printer *printer);

/* `fields` is a set of enum script_field. */
void script_write_sample(struct script_printer *printer, const struct replay_step *step,
                         uint32_t fields);

/*
 * While other threads read names, chains are written with gaps for their frames. The
 * output must not be sent while this is true.
 */
bool script_holds_back(struct script_printer *printer);

/* Fills the gaps, and sends on what has piled up. The sink has the printer's output. */
MUST_CHECK struct error *script_drain(struct script_printer *printer, struct sink *sink);

/* The thread, the CPU and the time, with which every line starts. */
void script_write_start(struct script_printer *printer, const struct record *record,
                        const char *thread_name, uint32_t fields);

/* A line for an MMAP, MMAP2, COMM, FORK, EXIT, SWITCH or LOST record. */
void script_write_side_band(struct script_printer *printer, const struct record *record,
                            const char *thread_name, uint32_t fields);

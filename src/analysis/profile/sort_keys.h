/*
 * A sort key parts the samples of a histogram into rows. report/histogram/columns.c lists them.
 *
 * Most keys give a sample a label, of which there are few. The latencies and the data address
 * differ from one sample to the next, so they stay numbers until they are printed.
 */
#pragma once

#include "analysis/profile/labels.h"
#include "base/column.h"

/* What a key looks at. Samples that agree in these facts share a row. */
enum fact {
    FACT_CODE = 1 << 0,
    FACT_COMMAND = 1 << 1,
    FACT_THREAD = 1 << 2,
    FACT_CPU = 1 << 3,
    FACT_TIME = 1 << 4,
    FACT_DATA_SOURCE = 1 << 5,
    FACT_DATA_MAPPING = 1 << 6,
    FACT_DATA_ADDRESS = 1 << 7,
    FACT_CACHE_LINE = 1 << 8,
    FACT_PHYSICAL_ADDRESS = 1 << 9,
    FACT_PAGE_SIZES = 1 << 10,
    FACT_WEIGHT = 1 << 11,
    FACT_INSTRUCTION_LATENCY = 1 << 12,
    FACT_PIPELINE_LATENCY = 1 << 13,
    FACT_DATA_TYPE = 1 << 14,

    /* These two do not split rows. They make each row keep further sums. */
    FACT_CPU_MODE = 1 << 15,
    FACT_CALLERS = 1 << 16,

    /* With FACT_CODE: more of an inlined function than its name and its file of code. */
    FACT_PLACE = 1 << 17,
};

struct label {
    const char *text;
    struct label_identity identity;
};

struct sort_key {
    struct column column; /* with a labeller, `argument` is the place in a line's labels */
    unsigned facts;
    labeller *label;
    bool by_number; /* its labels are ordered by their identity's number */
};

typedef VECTOR(struct sort_key) sort_key_vector;

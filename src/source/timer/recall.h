/*
 * What other samples have shown: the values in memory, and the addresses that instructions used.
 *
 * A sample holds no memory but the top of the stack. Yet a pointer that an instruction loads is
 * mostly the same for a long time, and other samples catch it in a register. Each value has a
 * record of how steady it has been. The tables have a fixed size, and forget what is seldom seen.
 */
#pragma once

#include "source/timer/sample.h"

struct recall;

/* Who asks, and about when. */
struct recall_query {
    struct recall *recall; /* if NULL, nothing is known */
    const struct thread *thread;
    uint64_t time;
};

/*
 * A word of memory. A slot of a stack frame is another one in each function. A vector register,
 * which no sample holds either, counts as such a slot.
 */
struct memory_cell {
    uint64_t address;  /* or the vector register's number */
    uint64_t function; /* 0 outside of frames */
    uint8_t size;
};

enum trust {
    TRUST_NONE,
    TRUST_KIND,   /* it was there at another time, so it points to data of the same kind */
    TRUST_STEADY, /* it was there before and after, or in many samples on end */
};

NEVER_NULL struct recall *recall_create(void);
void recall_destroy(struct recall *recall);

void recall_saw_value(const struct recall_query *query, struct memory_cell cell, uint64_t value);
enum trust recall_value(const struct recall_query *query, struct memory_cell cell, uint64_t *value);

/* Asks the running process for the cell, unless that was done after the query's time. */
void recall_read_live(const struct recall_query *query, struct memory_cell cell);

/* How often samples have shown the thread to take a way between two instructions, which `way`
 * names. */
void recall_saw_way(const struct recall_query *query, const void *way);
uint32_t recall_way(const struct recall_query *query, const void *way);

/* An access that the thread lately made by the instruction at `ip`. */
void recall_saw_touch(const struct recall_query *query, const struct touch *touch);
bool recall_touch(const struct recall_query *query, uint64_t ip, struct touch *touch);

/*
 * A stretch of code whose functions are not known, such as a JIT compiler's, as the process has it.
 * Samples arrive late, so it is read again after the samples that it serves, to see whether it
 * changed meanwhile.
 */
#pragma once

#include "source/timer/found_code.h"

/* A window serves one block of this size. None serves the first. */
enum { WINDOW_BLOCK_BYTES = 2048 };

struct code_window;

/* The start of the window that serves an address. */
uint64_t code_window_start(uint64_t address);

NEVER_NULL struct code_window *code_window_create(const struct arch *arch, uint64_t start);
void code_window_destroy(struct code_window *window);

/* Reads the code, unless that was done after `time`. */
void code_window_refresh(struct code_window *window, const struct thread *thread,
                         const struct mapping *mapping, uint64_t time);

/*
 * The instruction that was at an address at a time. Where only a little of the code around it is
 * sure, that is decoded into `excerpt`. Without one, there is then no instruction.
 */
struct found_code code_window_find(const struct code_window *window, uint64_t address,
                                   uint64_t time, struct function *excerpt);

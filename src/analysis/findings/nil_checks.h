/*
 * Go tests a pointer for nil by reading the first byte behind it. So a thread that uses only later
 * fields still fights with whoever writes the first, until the struct starts with a gap.
 */
#pragma once

#include "analysis/findings/conflicts.h"

/* A row of such reads of the piece, by a thread that has little other use for it. Else NULL. */
const struct finding_access *nil_check_of(const struct finding *finding,
                                          const struct data_piece *piece);

void nil_check_write_fix(struct buffer *out, const struct finding_access *check,
                         const struct data_piece *piece, uint32_t line_size);

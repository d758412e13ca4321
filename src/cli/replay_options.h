/* Opens a replay from the option groups of cli/input_options.h. */
#pragma once

#include "cli/input_options.h"
#include "replay/replay.h"

/*
 * For a replay that lasts as long as its command. The exit frees at once what libdw takes
 * milliseconds to free piece by piece. A build that looks for leaks frees it all the same.
 */
#ifdef PERCH_SANITIZE
#define AUTO_LAST_REPLAY AUTO_REPLAY
#else
#define AUTO_LAST_REPLAY
#endif

MUST_CHECK struct error *replay_open_for(const struct reader_options *input,
                                         const struct symbol_settings *symbols,
                                         const struct invocation *invocation,
                                         struct replay **opened);

/*
 * The sharing engine: one model that finds the contention in the samples of any source.
 *
 *     CLEANUP(sharing_engine_deinit) struct sharing_engine engine;
 *     sharing_engine_init(&engine, replay, line_size);
 *     for (const struct replay_step *step; (step = replay_next(replay));)
 *         sharing_engine_add(&engine, step);
 *     TRY(replay_finish(replay));
 *     sharing_engine_conclude(&engine, replay, &contention);
 *
 * Its stages are access_log, traffic, stalls, selection and bound. constants.h has all its numbers.
 */
#pragma once

#include "analysis/sharing/contention.h"
#include "analysis/sharing/traffic.h"
#include "base/task.h"
#include "replay/coverage.h"
#include "replay/watches.h"

/* A zeroed one is empty. It must not be moved once it is initialized. */
struct sharing_engine {
    struct access_log log;
    struct parallelism parallelism;
    struct coverage coverage;
    struct spinning spinning;
    struct watches watches;
    struct undecoded undecoded;

    struct traffic traffic;
    struct task finding_traffic;
};

void sharing_engine_init(struct sharing_engine *engine, const struct replay *replay,
                         uint32_t line_size);
void sharing_engine_deinit(struct sharing_engine *engine);

/* Takes every step. Samples may pass each other unless the recording has context switches. */
void sharing_engine_add(struct sharing_engine *engine, const struct replay_step *step);

/* Optional, after the last step: starts to conclude on a thread, while the caller does other work.
 */
void sharing_engine_work_ahead(struct sharing_engine *engine);

/* `contention` starts out empty. */
void sharing_engine_conclude(struct sharing_engine *engine, const struct replay *replay,
                             struct contention *contention);

/* What holds for every command. */
#include "manual/manual.h"

const struct fact_list common_facts[COMMON_FACT_LISTS] = {
    {"Exit status",
     "A workload that fails passes on its own status. Otherwise it is 0, or:", "status",
     (const struct manual_fact[]){
         {"1", "perch failed"},
         {"2", "an option, event or metric is unknown or malformed"},
         {"3", "--fail-above tripped"},
         {"4", "--fail-above was given, and the result is inconclusive"},
         {"126, 127", "the workload cannot be run, or was not found"},
         {"128+N", "signal N ended the workload"},
         {0},
     }},
    {"Environment", "perch reads these variables:", "variable",
     (const struct manual_fact[]){
         {"PERCH_TABLES", "the default of --tables"},
         {"SYSFS_PATH", "a folder to read in place of /sys"},
         {"PERF_CPUID", "a CPU id to use in place of the real one, such as GenuineIntel-6-55-4"},
         {"PERCH_LANDING", "whether the timer's interrupts land 'on' or 'after' an instruction "
                           "that waits, or 'measure' to find out"},
         {"PERCH_CACHE_DIR", "perch's cache, in place of ~/.cache/perch; empty for none"},
         {"PERF_BUILDID_DIR", "perf's cache of binaries, in place of ~/.debug"},
         {"SLURM_PROCID, OMPI_COMM_WORLD_RANK, PMI_RANK", "the rank that %r in -o stands for"},
         {"NO_COLOR", "turns colour off"},
         {0},
     }},
};

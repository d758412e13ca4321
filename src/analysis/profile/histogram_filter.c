#include "analysis/profile/histogram_filter.h"

#include "analysis/profile/sort_keys.h"

void histogram_filter_deinit(struct histogram_filter *filter)
{
    sample_filter_deinit(&filter->samples);
}

/* A sample whose operation is unknown counts as a load, since it came from the load event. */
static bool has_operation(const struct access *access, unsigned operations)
{
    bool loads = access->reads || !access->writes;
    return operations & ((loads ? OPERATION_LOAD : 0) | (access->writes ? OPERATION_STORE : 0));
}

bool histogram_filter_counts(const struct histogram_filter *filter, const struct replay_step *step)
{
    if (!step->is_sample)
        return false;
    const struct access *access = &step->seen.access;
    if (filter->memory_only && !step->seen.is_access && !event_samples_faults(step->record->event))
        return false;
    return (!filter->operations || has_operation(access, filter->operations)) &&
           sample_filter_takes_time_and_cpu(&filter->samples, access->sample) &&
           (!filter->resolved_only || symbol_at(access->code, access->ip).name);
}

bool histogram_filter_shows(const struct histogram_filter *filter, const struct access *access)
{
    if (!sample_filter_takes(&filter->samples, access))
        return false;
    if (!filter->function_part && !filter->resolved_only)
        return true;
    const char *name = symbol_at(access->code, access->ip).name;
    return name && strstr(name, filter->function_part ?: "");
}

unsigned histogram_filter_facts(const struct histogram_filter *filter)
{
    const struct sample_filter *samples = &filter->samples;
    bool by_code = samples->objects.count || samples->symbols.count || filter->function_part ||
                   filter->resolved_only;
    return (samples->comms.count ? FACT_COMMAND : 0) | (by_code ? FACT_CODE | FACT_PLACE : 0) |
           (samples->pids.count || samples->tids.count ? FACT_THREAD : 0);
}

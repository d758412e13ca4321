#include "analysis/findings/conflicts.h"

/*
 * A pair matters if it gains this share of what the worst pair gains. That leaves out data that a
 * thread touched only while it started.
 */
static const double LEAST_GAIN = 0.03;

static bool overlap(const struct finding_access *a, const struct finding_access *b)
{
    return a->offset < b->offset + MAX(b->size, 1) && b->offset < a->offset + MAX(a->size, 1);
}

static bool same_data(const struct finding_access *a, const struct finding_access *b,
                      uint32_t line_size)
{
    /* A Rust lock's word, its poison flag and a number that it guards are one field by name. */
    if (a->field.is_lock && a->field.path == b->field.path &&
        a->variable.start == b->variable.start)
        return true;
    if (a->field.type && b->field.type)
        return a->field.start % line_size == b->field.start % line_size;
    return overlap(a, b);
}

static const struct thread *first_user(const struct data_piece *piece)
{
    return piece->access->threads.items[0].thread;
}

static void add_use(struct data_piece *piece, const struct finding_access *access)
{
    piece->is_updated |= access->reads && access->writes;
    vector_each (&access->threads, use) {
        piece->shared |= use->thread != first_user(piece);
        piece->many_writers |= use->writes && piece->writer && piece->writer != use->thread;
        piece->writer = use->writes ? use->thread : piece->writer;
    }
}

static double gain(const struct conflicts *conflicts, const struct data_piece *a,
                   const struct data_piece *b)
{
    return conflicts->stalls[(size_t)(a - conflicts->pieces) * conflicts->count +
                             (size_t)(b - conflicts->pieces)];
}

static size_t piece_at(const struct conflicts *conflicts, uint32_t offset)
{
    size_t index = 0;
    while (index + 1 < conflicts->count && conflicts->pieces[index + 1].access->offset <= offset)
        index++;
    return index;
}

static void add_stalls(struct conflicts *conflicts, const byte_stall_vector *stalls)
{
    size_t count = conflicts->count;
    conflicts->stalls = must_alloc(count * count, sizeof(*conflicts->stalls));
    vector_each (stalls, stall) {
        size_t own = piece_at(conflicts, stall->key.offset),
               cause = piece_at(conflicts, stall->key.cause);
        conflicts->stalls[own * count + cause] += stall->weight;
        if (own != cause)
            conflicts->stalls[cause * count + own] += stall->weight;
    }
}

static void find_conflicts(struct conflicts *conflicts, const struct finding *finding,
                           bool by_fields)
{
    *conflicts = (struct conflicts){
        .pieces = must_alloc(finding->accesses.count, sizeof(struct data_piece))};
    struct data_piece *pieces = conflicts->pieces, *last = NULL;
    vector_each (&finding->accesses, access) {
        if (!last || (access->offset > last->access->offset &&
                      !(by_fields ? same_data(last->access, access, finding->line_size)
                                  : overlap(last->access, access)))) {
            last = &pieces[conflicts->count++];
            last->access = access;
        }
        add_use(last, access);
    }
    add_stalls(conflicts, &finding->line->stalls);
    double worst = 0;
    for (const struct data_piece *high = pieces; high < pieces + conflicts->count; high++) {
        for (const struct data_piece *low = pieces; low < high; low++) {
            if (gain(conflicts, low, high) > worst) {
                worst = gain(conflicts, low, high);
                conflicts->low = low;
                conflicts->high = high;
            }
        }
    }
}

void conflicts_init(struct conflicts *conflicts, const struct finding *finding)
{
    find_conflicts(conflicts, finding, true);
    if (conflicts->low || finding->line->verdict != VERDICT_FALSE_SHARING)
        return;
    conflicts_deinit(conflicts);
    find_conflicts(conflicts, finding, false);
}

void conflicts_deinit(struct conflicts *conflicts)
{
    free(conflicts->pieces);
    free(conflicts->stalls);
}

bool conflicts_between(const struct conflicts *conflicts, const struct data_piece *a,
                       const struct data_piece *b)
{
    return gain(conflicts, a, b) >= LEAST_GAIN * gain(conflicts, conflicts->low, conflicts->high);
}

bool conflicts_favour_parting(const struct conflicts *conflicts, enum verdict verdict)
{
    if (verdict != VERDICT_MIXED || !conflicts->low)
        return verdict == VERDICT_FALSE_SHARING && conflicts->low;
    double lead = 0;
    for (const struct data_piece *high = conflicts->pieces;
         high < conflicts->pieces + conflicts->count; high++)
        for (const struct data_piece *low = conflicts->pieces; low <= high; low++)
            lead += low < high ? gain(conflicts, low, high) : -gain(conflicts, low, high);
    return lead >= 0;
}

const struct data_piece *conflicts_most_shared(const struct conflicts *conflicts)
{
    const struct data_piece *most = conflicts->pieces;
    for (const struct data_piece *piece = most; piece < conflicts->pieces + conflicts->count;
         piece++)
        if ((COMPARE(!!piece->writer, !!most->writer)
                 ?: COMPARE(gain(conflicts, piece, piece), gain(conflicts, most, most))) > 0)
            most = piece;
    return most;
}

static bool is_private(const struct data_piece *piece, const char *variable)
{
    return !piece->shared && piece->access->variable.name == variable;
}

/* One that is neither the next nor used by the same code may be of another array of that type. */
static bool is_later_element(const struct finding_access *low, const struct finding_access *high,
                             uint64_t size)
{
    uint64_t distance = high->offset - low->offset;
    return distance >= size && (distance < 2 * size || low->code.source == high->code.source);
}

bool conflicts_has_runs(const struct conflicts *conflicts, const char *variable, uint64_t distance)
{
    const struct data_piece *pieces = conflicts->pieces;
    for (const struct data_piece *high = pieces; high < pieces + conflicts->count; high++)
        for (const struct data_piece *low = pieces; low < high; low++)
            if (is_private(low, variable) && is_private(high, variable) &&
                first_user(low) == first_user(high) &&
                is_later_element(low->access, high->access, distance))
                return true;
    return false;
}

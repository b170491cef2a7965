#include "model/cpu/conflicts.h"

/* Fewer rivals than this come by chance, which the miss curve already allows for. */
enum { PLACES = BF_PAGE_BYTES / BF_LINE_BYTES, FEWEST_RIVALS = 5 };

static unsigned count_pages(const struct bf_conflicts *conflicts)
{
    unsigned pages = 0;
    for (unsigned i = 0; i < conflicts->count; i++) {
        unsigned first = 0;
        while (conflicts->lines[first] / PLACES != conflicts->lines[i] / PLACES)
            first++;
        pages += first == i;
    }
    return pages;
}

/* For a line last touched before the history starts, the pattern is taken to go back that far. A page holds one rival
 * at most, which keeps a long-ago touch from counting as a conflict. */
static double extrapolation(const struct bf_conflicts *conflicts, const struct bf_access *access)
{
    return fmax(1, fmin(bf_distance_of_code(access->line_distance) / conflicts->count,
                        bf_distance_of_code(access->page_distance) / count_pages(conflicts)));
}

uint8_t bf_conflicts_distance(struct bf_conflicts *conflicts, const struct bf_access *access)
{
    uint32_t line = access->address / BF_LINE_BYTES;
    unsigned rank = 0, rivals = 0;
    for (; rank < conflicts->count && conflicts->lines[rank] != line; rank++)
        rivals += conflicts->lines[rank] % PLACES == line % PLACES;
    bool met = rank < conflicts->count;
    uint8_t distance = access->line_distance;
    if (rivals >= FEWEST_RIVALS) {
        double crowd = PLACES * rivals * (met ? 1 : extrapolation(conflicts, access));
        distance = MAX(distance, bf_distance_code((uint64_t)crowd));
    }
    if (!met && conflicts->count < BF_CONFLICT_HISTORY)
        conflicts->count++;
    memmove(conflicts->lines + 1, conflicts->lines, MIN(rank, BF_CONFLICT_HISTORY - 1) * sizeof line);
    conflicts->lines[0] = line;
    return distance;
}

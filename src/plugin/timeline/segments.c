#include "plugin/timeline/segments.h"

/* Only to compare work with waiting: about what a small core manages. */
static const double instructions_per_second = 1e9;

static double weight(const struct bf_segment_record *record)
{
    const struct bf_segment *segment = &record->segment;
    double seconds =
        segment->sleep_seconds + segment->period_seconds + segment->outside_seconds + segment->arrival_seconds;
    return 1 + (double)segment->instructions + (double)segment->handoff_instructions + (double)record->after_path +
           seconds * instructions_per_second;
}

static void absorb(struct bf_segment_record *first, const struct bf_segment_record *second)
{
    struct bf_segment *sum = &first->segment;
    sum->instructions += second->segment.instructions;
    sum->handoff_instructions += second->segment.handoff_instructions + second->after_path;
    sum->sleeps += second->segment.sleeps;
    sum->sleep_seconds += second->segment.sleep_seconds;
    sum->period_seconds += second->segment.period_seconds;
    sum->outside_seconds += second->segment.outside_seconds;
    sum->arrival_seconds += second->segment.arrival_seconds;
    first->covered_seconds += second->covered_seconds;
}

uint32_t bf_segments_merge(struct bf_segment_record *segments, uint32_t length, uint32_t most)
{
    if (length <= most)
        return length;
    double total = 0;
    for (uint32_t i = 0; i < length; i++)
        total += weight(&segments[i]);
    /* Any two neighbours that remain weigh more than this between them, which bounds their number. */
    double limit = 2 * total / (most - 1);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < length; i++) {
        if (weight(&segments[kept - 1]) + weight(&segments[i]) <= limit)
            absorb(&segments[kept - 1], &segments[i]);
        else
            segments[kept++] = segments[i];
    }
    return kept;
}

void bf_segment_uncover(struct bf_segment_record *record)
{
    struct bf_segment *segment = &record->segment;
    if (!(record->covered_seconds > 0))
        return;
    double kept = fmax(1 - record->covered_seconds / (segment->sleep_seconds + segment->period_seconds), 0);
    segment->sleep_seconds *= kept;
    segment->period_seconds *= kept;
    segment->sleeps = (uint64_t)lround((double)segment->sleeps * kept);
    record->covered_seconds = 0;
}

#include "model/plan/cast.h"

struct bf_sketch {
    struct bf_outline *outline;
    struct bf_trace *trace;
    struct bf_thread *thread; /* the latest */
    GArray *alone;            /* struct bf_effort */
    GArray *demands;          /* struct bf_io_demand */
    struct bf_effort *crowded[BF_MAX_CLUSTERS];
    struct bf_prices prices;
};

struct bf_cast {
    const struct bf_topology *machine;
    GArray *players;
    GPtrArray *sketches;
    struct bf_schedule *schedules; /* NULL until it is played */
};

static void free_sketch(void *data)
{
    struct bf_sketch *sketch = data;
    bf_trace_free(sketch->trace);
    g_array_unref(sketch->alone);
    g_array_unref(sketch->demands);
    for (int cluster = 0; cluster < BF_MAX_CLUSTERS; cluster++)
        g_free(sketch->crowded[cluster]);
    g_free(sketch);
}

struct bf_cast *bf_cast_new(const struct bf_topology *machine)
{
    struct bf_cast *cast = g_new(struct bf_cast, 1);
    *cast = (struct bf_cast){machine, g_array_new(FALSE, FALSE, sizeof(struct bf_player)),
                             g_ptr_array_new_with_free_func(free_sketch), NULL};
    return cast;
}

void bf_cast_free(struct bf_cast *cast)
{
    for (unsigned i = 0; cast->schedules && i < cast->players->len; i++)
        bf_schedule_clear(&cast->schedules[i]);
    g_free(cast->schedules);
    g_array_unref(cast->players);
    g_ptr_array_unref(cast->sketches);
    g_free(cast);
}

unsigned bf_cast_add(struct bf_cast *cast, struct bf_player player)
{
    g_array_append_val(cast->players, player);
    return cast->players->len - 1;
}

unsigned bf_cast_size(const struct bf_cast *cast)
{
    return cast->players->len;
}

static const struct bf_effort *crowded_efforts(void *context, unsigned cluster)
{
    struct bf_sketch *sketch = context;
    struct bf_effort second = bf_outline_second(sketch->outline, cluster);
    struct bf_effort *efforts = sketch->crowded[cluster] = g_new0(struct bf_effort, sketch->alone->len);
    for (unsigned i = 0; i < sketch->alone->len; i++) {
        double seconds = g_array_index(sketch->alone, struct bf_effort, i).seconds;
        efforts[i] = (struct bf_effort){.seconds = seconds * second.seconds, .dram_bytes = seconds * second.dram_bytes};
    }
    return efforts;
}

struct bf_sketch *bf_cast_sketch(struct bf_cast *cast, struct bf_outline *outline, enum bf_grade grade,
                                 struct bf_player player)
{
    struct bf_sketch *sketch = g_new(struct bf_sketch, 1);
    *sketch =
        (struct bf_sketch){.outline = outline,
                           .trace = bf_trace_new(),
                           .alone = g_array_new(FALSE, FALSE, sizeof(struct bf_effort)),
                           .demands = g_array_new(FALSE, TRUE, sizeof(struct bf_io_demand)),
                           .prices = {.crowded = crowded_efforts, .context = sketch, .io = outline->part->io[grade]}};
    g_ptr_array_add(cast->sketches, sketch);
    player.trace = sketch->trace;
    player.tenant.prices = &sketch->prices;
    bf_cast_add(cast, player);
    return sketch;
}

void bf_sketch_add_thread(struct bf_sketch *sketch)
{
    sketch->thread = bf_trace_add_thread(sketch->trace);
}

void bf_sketch_add(struct bf_sketch *sketch, struct bf_stretch stretch, double work_seconds)
{
    const struct bf_outline *outline = sketch->outline;
    double bytes = outline->work_seconds > 0 ? outline->dram_bytes * work_seconds / outline->work_seconds : 0;
    g_array_append_val(sketch->thread->stretches, stretch);
    sketch->thread->instructions += stretch.instructions;
    g_array_append_vals(sketch->alone, &(struct bf_effort){.seconds = work_seconds, .dram_bytes = bytes}, 1);
    sketch->prices.alone = (const struct bf_effort *)sketch->alone->data;
    sketch->prices.io_demands = (const void *)g_array_set_size(sketch->demands, sketch->alone->len)->data;
}

void bf_sketch_ask(struct bf_sketch *sketch, struct bf_io_demand demand)
{
    g_array_index(sketch->demands, struct bf_io_demand, sketch->demands->len - 1) = demand;
    sketch->prices.has_io |= bf_io_is_any(&demand);
}

const struct bf_schedule *bf_cast_play(struct bf_cast *cast, uint64_t most_events)
{
    cast->schedules = g_new(struct bf_schedule, cast->players->len);
    bf_schedules_of((const struct bf_player *)cast->players->data, cast->players->len, cast->machine, most_events,
                    cast->schedules);
    return cast->schedules;
}

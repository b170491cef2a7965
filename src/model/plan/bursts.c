#include "model/plan/bursts.h"

/* A thread works evenly from one moment of the lone run to another. */
struct piece {
    double from, to;
    double seconds;  /* of work */
    double presence; /* the share of the time in which it wants a core */
    unsigned thread, crew;
};

/* From this moment on, so many more threads want a core. */
struct knot {
    double at, step;
};

struct bf_bursts {
    const struct bf_outline *outline;
    GArray *pieces, *knots; /* by thread, and by time */
    GHashTable *found;      /* shifts, by exponent */
};

static void add_piece(struct bf_bursts *bursts, struct piece piece)
{
    if (!(piece.to > piece.from && piece.seconds > 0))
        return;
    g_array_append_val(bursts->pieces, piece);
    g_array_append_vals(bursts->knots, (struct knot[]){{piece.from, piece.presence}, {piece.to, -piece.presence}}, 2);
}

/* A merged stretch has lost the places of its waits. One of its cycles is taken to come in one piece, and all of its
 * work if it does not say how many there were. */
static void add_turn(struct bf_bursts *bursts, struct piece whole, const struct bf_stretch *stretch,
                     const struct bf_turn *turn)
{
    double length = whole.to - whole.from, present = length - turn->inner_idle_seconds;
    if (!(stretch->flags & BF_STRETCH_MERGED) || !(present > 0)) {
        add_piece(bursts, whole);
        return;
    }
    double cycles = fmax((double)stretch->sleeps + (double)stretch->ticks + (double)stretch->wakeups, 1);
    struct piece first = whole, rest = whole;
    first.to = whole.from + present / cycles;
    first.seconds = whole.seconds / cycles;
    rest.seconds -= first.seconds;
    rest.from = first.to;
    rest.presence = (present - present / cycles) / fmax(rest.to - rest.from, G_MINDOUBLE);
    add_piece(bursts, first);
    add_piece(bursts, rest);
}

static int by_time(const void *left, const void *right)
{
    const struct knot *a = left, *b = right;
    return (a->at > b->at) - (a->at < b->at);
}

struct bf_bursts *bf_bursts_new(const struct bf_outline *outline)
{
    const struct bf_part *part = outline->part;
    struct bf_bursts *bursts = g_new(struct bf_bursts, 1);
    *bursts = (struct bf_bursts){outline, g_array_new(FALSE, FALSE, sizeof(struct piece)),
                                 g_array_new(FALSE, FALSE, sizeof(struct knot)),
                                 g_hash_table_new_full(g_int_hash, g_int_equal, g_free, g_free)};
    for (unsigned thread = 0, next = 0; thread < part->trace->threads->len; thread++) {
        const GArray *stretches = g_array_index(part->trace->threads, struct bf_thread, thread).stretches;
        for (unsigned own = 0; own < stretches->len; own++, next++) {
            const struct bf_stretch *stretch = &g_array_index(stretches, struct bf_stretch, own);
            const struct bf_turn *turn = &part->schedule->turns[next];
            struct piece whole = {.from = turn->work_began.seconds,
                                  .to = turn->work_ended.seconds,
                                  .seconds = part->prices->alone[next].seconds,
                                  .presence = 1,
                                  .thread = thread,
                                  .crew = bf_outline_crew_of(outline, stretch)};
            add_turn(bursts, whole, stretch, turn);
        }
    }
    g_array_sort(bursts->knots, by_time);
    return bursts;
}

void bf_bursts_free(struct bf_bursts *bursts)
{
    if (!bursts)
        return;
    g_array_unref(bursts->pieces);
    g_array_unref(bursts->knots);
    g_hash_table_unref(bursts->found);
    g_free(bursts);
}

/* Slides the window along. What it holds changes evenly until one of its ends meets a knot. */
static double busiest_start(const GArray *array, double length)
{
    const struct knot *knots = (const struct knot *)array->data;
    double start = -length, held = 0, slope = 0, most = 0, best = 0;
    for (unsigned front = 0, back = 0; back < array->len;) {
        bool enters = front < array->len && knots[front].at - length <= knots[back].at;
        double next = enters ? knots[front].at - length : knots[back].at;
        held += slope * (next - start);
        start = next;
        slope += enters ? knots[front++].step : -knots[back++].step;
        if (held > most) {
            most = held;
            best = start;
        }
    }
    return best;
}

/* Threads of unequal work count as fewer, so that a brief helper does not double a crew. */
static struct bf_shift *shifts_in(const struct bf_bursts *bursts, double from, double to)
{
    unsigned crews = bursts->outline->crews->len;
    struct bf_shift *shifts = g_new0(struct bf_shift, crews);
    double squares[BF_MAX_CREWS] = {0}, own[BF_MAX_CREWS] = {0};
    unsigned owners[BF_MAX_CREWS] = {0};
    for (unsigned i = 0; i < bursts->pieces->len; i++) {
        const struct piece *piece = &g_array_index(bursts->pieces, struct piece, i);
        if (piece->to <= from || piece->from >= to)
            continue;
        double seconds = piece->seconds * (fmin(piece->to, to) - fmax(piece->from, from)) / (piece->to - piece->from);
        double before = owners[piece->crew] == piece->thread ? own[piece->crew] : 0;
        owners[piece->crew] = piece->thread;
        own[piece->crew] = before + seconds;
        squares[piece->crew] += seconds * (2 * before + seconds);
        shifts[piece->crew].seconds += seconds;
    }
    for (unsigned crew = 0; crew < crews; crew++)
        shifts[crew].threads = squares[crew] > 0 ? shifts[crew].seconds * shifts[crew].seconds / squares[crew] : 0;
    return shifts;
}

const struct bf_shift *bf_bursts_within(struct bf_bursts *bursts, int exponent)
{
    struct bf_shift *shifts = g_hash_table_lookup(bursts->found, &exponent);
    if (!shifts) {
        double length = ldexp(1, exponent), start = busiest_start(bursts->knots, length);
        shifts = shifts_in(bursts, start, start + length);
        g_hash_table_insert(bursts->found, g_memdup2(&exponent, sizeof exponent), shifts);
    }
    return shifts;
}

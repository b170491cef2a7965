#include "model/cpu/pipeline.h"

#include "model/cpu/misses.h"
#include "model/cpu/pipes.h"

/* The whole of one operation's timing is one loop body, in two copies, for in-order and for out-of-order cores. */
#define HOT static inline __attribute__((always_inline))

/* How many cycles of instructions the queue between fetch and issue holds. */
enum { FETCH_QUEUE_CYCLES = 3, QUEUE_TURNAROUND_CYCLES = 3 };

static const enum bf_cause level_causes[BF_LEVEL_COUNT] = {BF_CAUSE_L1, BF_CAUSE_L2, BF_CAUSE_L3, BF_CAUSE_MEMORY};

struct bf_pipeline {
    /* For each operation, the cycles at which its result can be computed with, and can form an address. */
    int32_t ready[BF_STREAM_MAX_OPS][2];
    /* For an access, when its line arrives; for a store, also when its data is known. */
    int32_t line_ready[BF_STREAM_MAX_OPS], stored[BF_STREAM_MAX_OPS];
    uint8_t line_level[BF_STREAM_MAX_OPS];
    /* When each operation lets the one a window later start, after a window's worth of zeros. */
    int32_t released[BF_MAX_WINDOW + BF_STREAM_MAX_OPS];
    int32_t finished[BF_STREAM_MAX_OPS];
    struct bf_pipes pipes;
    struct bf_misses misses;
    int32_t cycles[BF_CAUSE_COUNT];
};

struct clocks {
    int64_t fetch_ticks, dispatch_ticks;
    int32_t cycle, slots; /* in order: the latest issue cycle, and the slots used in it */
    int32_t done;         /* every operation so far has finished */
    int32_t store_addresses;
    int32_t instructions;
};

HOT int32_t whole(int32_t ticks, const struct bf_stream_op *op)
{
    return (int32_t)((uint32_t)(ticks + op->random) / BF_TICKS);
}

/* Time belongs to whatever pushes the finish of the work so far any later. */
HOT void finish_at(struct bf_pipeline *pipeline, struct clocks *clocks, int32_t cycle, enum bf_cause cause)
{
    int32_t done = MAX(cycle, clocks->done);
    pipeline->cycles[cause] += done - clocks->done;
    clocks->done = done;
}

HOT void stall_fetch(struct bf_pipeline *pipeline, struct clocks *clocks, int64_t until_ticks, enum bf_cause cause)
{
    clocks->fetch_ticks = MAX(clocks->fetch_ticks, until_ticks);
    finish_at(pipeline, clocks, (int32_t)(clocks->fetch_ticks / BF_TICKS), cause);
}

HOT void fetch_block(struct bf_pipeline *pipeline, const struct bf_core_model *model, struct clocks *clocks,
                     const struct bf_stream_op *op)
{
    enum bf_level level = model->code_level[op->code_distance];
    if (level == BF_LEVEL_L1)
        return;
    /* Lines after the first are already on their way. */
    int64_t wait = model->code_miss_ticks[level] + (int64_t)(op->code_lines - 1) * model->read_ticks[level];
    stall_fetch(pipeline, clocks, clocks->fetch_ticks + wait, level_causes[level]);
}

HOT void resolve_branch(struct bf_pipeline *pipeline, const struct bf_core_model *model, struct clocks *clocks,
                        const struct bf_stream_op *op, int32_t issue, int32_t dispatch)
{
    if (op->mispredicted >> whole(model->predictor, op) & 1) {
        int32_t restart = issue + whole(model->mispredict_ticks, op);
        stall_fetch(pipeline, clocks, (int64_t)restart * BF_TICKS, BF_CAUSE_BRANCHES);
    } else if (op->flags & BF_STREAM_TAKEN) {
        int64_t fetch = MAX(clocks->fetch_ticks, (int64_t)(dispatch - FETCH_QUEUE_CYCLES) * BF_TICKS);
        int32_t bubble = op->recency < model->fast_branches ? model->fast_bubble_ticks : model->bubble_ticks;
        int64_t next_cycle = (fetch + BF_TICKS - 1) / BF_TICKS + whole(bubble, op);
        stall_fetch(pipeline, clocks, next_cycle * BF_TICKS, BF_CAUSE_BRANCHES);
    }
}

HOT int32_t issue_in_order(struct bf_pipes *pipes, const struct bf_core_model *model, struct clocks *clocks,
                           const struct bf_stream_op *op, int32_t ready)
{
    const struct bf_op_model *kind = &model->ops[op->op];
    unsigned mask = kind->all_pipes ? kind->pipes : 1U << bf_pipes_soonest(pipes, kind->pipes);
    if (kind->second_pipes)
        mask |= 1U << bf_pipes_soonest(pipes, kind->second_pipes);
    bool pairs = clocks->slots + kind->slots <= model->width && op->random < model->pairing;
    int32_t issue = MAX(MAX(ready, bf_pipes_all_free(pipes, mask)), clocks->cycle + !pairs);
    clocks->slots = (issue == clocks->cycle ? clocks->slots : 0) + kind->slots;
    clocks->cycle = issue;
    bf_pipes_hold_until(pipes, mask, issue + whole(kind->hold_ticks, op));
    return issue;
}

HOT int32_t issue_out_of_order(struct bf_pipes *pipes, const struct bf_core_model *model, const struct bf_stream_op *op,
                               int32_t dispatch, int32_t ready)
{
    const struct bf_op_model *kind = &model->ops[op->op];
    int32_t full_until = MAX(pipes->full_until[op->op], dispatch);
    unsigned mask = kind->pipes;
    int32_t issue = bf_pipes_book(pipes, &mask, MAX(ready, full_until));
    pipes->full_until[op->op] = ready <= full_until ? issue : full_until;
    for (int32_t held = 1, last = issue, hold = whole(kind->hold_ticks, op); held < hold; held++)
        last = bf_pipes_book(pipes, &mask, last + 1);
    if (kind->second_pipes) {
        mask = kind->second_pipes;
        bf_pipes_book(pipes, &mask, issue);
    }
    return issue;
}

/* What an access adds to the timing of a hit. */
struct access_time {
    int32_t delay;    /* to a load's result */
    int32_t accepted; /* until then it holds up those behind it */
    enum bf_cause cause;
};

HOT struct access_time access_memory(struct bf_pipeline *pipeline, const struct bf_core_model *model,
                                     const struct bf_stream_op *op, unsigned index, int32_t dispatch, int32_t issue)
{
    enum bf_level level = model->data_level[op->line_distance];
    if (model->short_lines && (op->flags & BF_STREAM_OTHER_HALF))
        level = pipeline->line_level[op->line_source];
    int32_t asked = issue + whole(op->flags & BF_STREAM_UNALIGNED ? model->unaligned_ticks : 0, op);
    /* The page walks of a stream are part of its measured bandwidth. */
    if (model->tlb_ticks[op->page_distance] && !(op->flags & BF_STREAM_SEQUENTIAL))
        asked = bf_misses_translate(&pipeline->misses, model, op, dispatch, asked);
    struct bf_miss miss = {.accepted = asked, .arrives = pipeline->line_ready[op->line_source]};
    if (level != BF_LEVEL_L1)
        miss = bf_misses_serve(&pipeline->misses, model, op, level, dispatch, asked);
    else if (miss.arrives > asked)
        level = pipeline->line_level[op->line_source];
    /* A small core's store buffer holds about half a line while the line is on its way. */
    if (model->in_order && (op->flags & BF_STREAM_STORE) && (op->flags & BF_STREAM_OTHER_HALF))
        miss.accepted = MAX(miss.accepted, pipeline->line_ready[op->line_source]);
    pipeline->line_ready[index] = miss.arrives;
    pipeline->line_level[index] = level;
    return (struct access_time){MAX(asked, miss.arrives) - issue, miss.accepted, level_causes[level]};
}

HOT int32_t operands_ready(const struct bf_pipeline *pipeline, const struct bf_core_model *model,
                           const struct bf_stream_op *op, bool in_order)
{
    bool address = in_order && model->ops[op->op].reads_early;
    int32_t ready = MAX(pipeline->ready[op->sources[0]][address], pipeline->ready[op->sources[1]][address]);
    ready = MAX(ready, pipeline->ready[op->sources[2]][address]);
    /* An in-order core resolves a branch a stage after it issues, so the branch pairs with its compare. */
    if (in_order)
        ready -= (op->flags & BF_STREAM_BRANCH) != 0;
    /* Out of order, a store's address goes ahead without its data. */
    if (!in_order && (op->flags & BF_STREAM_STORE))
        return ready;
    return MAX(ready, pipeline->ready[op->late_source][0] - model->ops[op->op].late_slack);
}

/* Returns the cycle at which the operation can first issue, for all that the front end and the window care. */
HOT int32_t dispatch_op(const struct bf_pipeline *pipeline, const struct bf_core_model *model, struct clocks *clocks,
                        const struct bf_stream_op *op, unsigned index, bool in_order)
{
    int32_t room = pipeline->released[BF_MAX_WINDOW + index - model->window];
    int64_t ticks = MAX(clocks->fetch_ticks, (int64_t)room * BF_TICKS);
    int32_t counts = (op->flags & (BF_STREAM_FIRST | model->fusions)) == BF_STREAM_FIRST;
    clocks->fetch_ticks += op->flags & BF_STREAM_FIRST ? model->fetch_ticks : 0;
    clocks->instructions += counts;
    if (in_order)
        return MAX((int32_t)(ticks / BF_TICKS), clocks->cycle);
    ticks = MAX(ticks, clocks->dispatch_ticks);
    clocks->dispatch_ticks = ticks + counts * model->dispatch_ticks;
    return (int32_t)(ticks / BF_TICKS);
}

HOT void run_op(struct bf_pipeline *pipeline, const struct bf_core_model *model, struct clocks *clocks,
                const struct bf_stream_op *op, unsigned index, bool in_order)
{
    const struct bf_op_model *kind = &model->ops[op->op];
    if (op->flags & BF_STREAM_FETCH)
        fetch_block(pipeline, model, clocks, op);
    int32_t dispatch = dispatch_op(pipeline, model, clocks, op, index, in_order);
    int32_t *entry = in_order ? NULL : bf_pipes_queue_entry(&pipeline->pipes, kind, dispatch);
    if (!in_order && *entry > dispatch) {
        dispatch = *entry;
        clocks->dispatch_ticks = (int64_t)dispatch * BF_TICKS + model->dispatch_ticks;
    }
    int32_t ready = MAX(dispatch, operands_ready(pipeline, model, op, in_order));
    if (!in_order && !model->loads_pass_stores && (op->flags & BF_STREAM_LOAD))
        ready = MAX(ready, clocks->store_addresses);

    int32_t issue, result, blocks_until = 0;
    int32_t address_lag = in_order ? whole(kind->address_ticks, op) - whole(kind->latency_ticks, op) : 0;
    if (op->flags & model->fusions) {
        result = pipeline->ready[index - 1][0];
        issue = result - 1;
    } else if (in_order && (op->flags & BF_STREAM_WRITEBACK)) {
        issue = clocks->cycle;
        result = issue + 1 - address_lag;
    } else {
        issue = in_order ? issue_in_order(&pipeline->pipes, model, clocks, op, ready)
                         : issue_out_of_order(&pipeline->pipes, model, op, dispatch, ready);
        result = issue + whole(kind->latency_ticks, op);
        /* An entry is taken for a few stages before the issue, and freed a cycle after it. */
        if (!in_order)
            *entry = issue + QUEUE_TURNAROUND_CYCLES;
    }
    enum bf_cause cause = kind->cause == BF_CAUSE_DEPENDENCIES && issue > ready ? BF_CAUSE_ISSUE : kind->cause;

    if (op->flags & (BF_STREAM_LOAD | BF_STREAM_STORE)) {
        struct access_time access = access_memory(pipeline, model, op, index, dispatch, issue);
        if (op->flags & BF_STREAM_STORE) {
            clocks->store_addresses = MAX(clocks->store_addresses, issue);
            pipeline->stored[index] = MAX(issue, pipeline->ready[op->late_source][0]);
        }
        if (!(op->flags & BF_STREAM_LOAD)) {
            result = MAX(result, access.accepted);
        } else if (op->store_source) {
            result = MAX(result, pipeline->stored[op->store_source] + whole(model->forwarding_ticks, op));
        } else {
            result += access.delay;
            blocks_until = issue + access.delay;
        }
        if (access.cause != BF_CAUSE_L1)
            cause = access.cause;
        if (in_order && access.accepted > clocks->cycle)
            clocks->cycle = access.accepted;
    }
    pipeline->ready[index][0] = result;
    pipeline->ready[index][1] = result + address_lag;
    finish_at(pipeline, clocks, result, cause);
    /* An in-order core runs only a few instructions past a load that missed. */
    pipeline->released[BF_MAX_WINDOW + index] = in_order ? blocks_until : clocks->done;
    if (op->flags & BF_STREAM_BRANCH)
        resolve_branch(pipeline, model, clocks, op, issue, dispatch);
    pipeline->finished[index] = clocks->done;
}

/* Even perfect code takes instructions / width cycles. They were booked to whatever was running at the time. */
static void move_ideal_cycles_to_issue(double *cycles, double ideal)
{
    static const enum bf_cause busy[] = {BF_CAUSE_DEPENDENCIES, BF_CAUSE_FLOAT, BF_CAUSE_L1};
    double booked = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(busy); i++)
        booked += cycles[busy[i]];
    double share = booked > 0 ? CLAMP((ideal - cycles[BF_CAUSE_ISSUE]) / booked, 0, 1) : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(busy); i++)
        cycles[busy[i]] *= 1 - share;
    cycles[BF_CAUSE_ISSUE] += share * booked;
}

HOT struct bf_cost run_stream(struct bf_pipeline *pipeline, const struct bf_core_model *model,
                              const struct bf_stream *stream, bool in_order)
{
    struct clocks clocks = {0};
    for (unsigned index = 1; index < stream->count; index++) {
        if (index == stream->measured_from) {
            memset(pipeline->cycles, 0, sizeof pipeline->cycles);
            pipeline->misses.dram_bytes = 0;
            clocks.instructions = 0;
        }
        run_op(pipeline, model, &clocks, &stream->ops[index], index, in_order);
    }
    struct bf_cost time = {.dram_bytes = (double)pipeline->misses.dram_bytes};
    for (int cause = 0; cause < BF_CAUSE_COUNT; cause++)
        time.cycles[cause] = pipeline->cycles[cause];
    move_ideal_cycles_to_issue(time.cycles, (double)clocks.instructions * model->dispatch_ticks / BF_TICKS);
    return time;
}

struct bf_cost bf_pipeline_run(struct bf_pipeline *pipeline, const struct bf_core_model *model,
                               const struct bf_stream *stream)
{
    if (stream->measured_from >= stream->count)
        return (struct bf_cost){0};
    memset(&pipeline->pipes, 0, sizeof pipeline->pipes);
    memset(&pipeline->misses, 0, sizeof pipeline->misses);
    return model->in_order ? run_stream(pipeline, model, stream, true) : run_stream(pipeline, model, stream, false);
}

int32_t bf_pipeline_finished(const struct bf_pipeline *pipeline, unsigned index)
{
    return pipeline->finished[index];
}

struct bf_pipeline *bf_pipeline_new(void)
{
    return g_new0(struct bf_pipeline, 1);
}

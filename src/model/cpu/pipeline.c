#include "model/cpu/pipeline.h"

#include "model/cpu/misses.h"
#include "model/cpu/pipes.h"

/* An estimate spends its time here, so each kind of core gets a loop with no calls but for misses. */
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
    /* When each operation leaves the reorder window. BF_MAX_WINDOW zeros come first, for those before the stream. */
    int32_t released[BF_MAX_WINDOW + BF_STREAM_MAX_OPS];
    int32_t finished[BF_STREAM_MAX_OPS];
    struct bf_pipes pipes;
    struct bf_misses misses;
    int32_t cycles[BF_CAUSE_COUNT];
};

struct clocks {
    int64_t fetch_ticks, dispatch_ticks;
    int32_t cycle, slots;    /* in order: the latest issue cycle, and the slots used in it */
    int32_t done;            /* every operation so far has finished */
    int32_t store_addresses; /* out of order: every store so far has its address */
    int32_t instructions;
};

/* The cycles at which one operation enters the core, has its operands, starts, and has its result. */
struct stages {
    int32_t dispatch, ready, issue, result;
};

/* Rounds to cycles, up or down at random, so that the mean is right. */
HOT int32_t to_cycles(int32_t ticks, const struct bf_stream_op *op)
{
    return (int32_t)((uint32_t)(ticks + op->random) / BF_TICKS);
}

/* Cycles are charged to whatever delays the finish of the work so far. */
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

HOT bool takes_slot(const struct bf_core_model *model, const struct bf_stream_op *op)
{
    return (op->flags & (BF_STREAM_FIRST | model->fusions)) == BF_STREAM_FIRST;
}

/* Returns the tick at which the operation has been fetched, and has room in the window. */
HOT int64_t fetch_op(struct bf_pipeline *pipeline, const struct bf_core_model *model, struct clocks *clocks,
                     const struct bf_stream_op *op, unsigned index)
{
    enum bf_level level = op->flags & BF_STREAM_FETCH ? model->code_level[op->code_distance] : BF_LEVEL_L1;
    if (level != BF_LEVEL_L1) {
        /* Lines after the first are already on their way. */
        int64_t wait = model->code_miss_ticks[level] + (int64_t)(op->code_lines - 1) * model->read_ticks[level];
        stall_fetch(pipeline, clocks, clocks->fetch_ticks + wait, level_causes[level]);
    }
    int32_t room = pipeline->released[BF_MAX_WINDOW + index - model->window];
    int64_t ticks = MAX(clocks->fetch_ticks, (int64_t)room * BF_TICKS);
    clocks->fetch_ticks += op->flags & BF_STREAM_FIRST ? model->fetch_ticks : 0;
    clocks->instructions += takes_slot(model, op);
    return ticks;
}

HOT void resolve_branch(struct bf_pipeline *pipeline, const struct bf_core_model *model, struct clocks *clocks,
                        const struct bf_stream_op *op, struct stages at)
{
    if (op->mispredicted >> to_cycles(model->ticks[BF_CORE_PREDICTOR], op) & 1) {
        int32_t restart = at.issue + to_cycles(model->ticks[BF_CORE_MISPREDICT_PENALTY], op);
        stall_fetch(pipeline, clocks, (int64_t)restart * BF_TICKS, BF_CAUSE_BRANCHES);
    } else if (op->flags & BF_STREAM_TAKEN) {
        int64_t fetch = MAX(clocks->fetch_ticks, (int64_t)(at.dispatch - FETCH_QUEUE_CYCLES) * BF_TICKS);
        int32_t bubble = op->recency < model->fast_branches ? model->ticks[BF_CORE_FAST_BRANCH_BUBBLE]
                                                            : model->ticks[BF_CORE_TAKEN_BRANCH_BUBBLE];
        int64_t next_cycle = (fetch + BF_TICKS - 1) / BF_TICKS + to_cycles(bubble, op);
        stall_fetch(pipeline, clocks, next_cycle * BF_TICKS, BF_CAUSE_BRANCHES);
    }
}

/* What an access adds to the timing of a hit. */
struct access_time {
    int32_t delay;    /* to a load's result */
    int32_t accepted; /* until then it holds up those behind it */
    enum bf_cause cause;
};

HOT struct access_time access_memory(struct bf_pipeline *pipeline, const struct bf_core_model *model,
                                     const struct bf_stream_op *op, unsigned index, struct stages at)
{
    enum bf_level level = model->data_level[op->line_distance];
    if (model->short_lines && (op->flags & BF_STREAM_OTHER_HALF))
        level = pipeline->line_level[op->line_source];
    int32_t asked =
        at.issue + to_cycles(op->flags & BF_STREAM_UNALIGNED ? model->ticks[BF_CORE_UNALIGNED_PENALTY] : 0, op);
    /* The page walks of a stream are part of its measured bandwidth. */
    if (model->tlb_ticks[op->page_distance] && !(op->flags & BF_STREAM_SEQUENTIAL))
        asked = bf_misses_translate(&pipeline->misses, model, op, at.dispatch, asked);
    struct bf_miss miss = {.accepted = asked, .arrives = pipeline->line_ready[op->line_source]};
    if (level != BF_LEVEL_L1)
        miss = bf_misses_serve(&pipeline->misses, model, op, level, at.dispatch, asked);
    else if (miss.arrives > asked)
        level = pipeline->line_level[op->line_source];
    pipeline->line_ready[index] = miss.arrives;
    pipeline->line_level[index] = level;
    return (struct access_time){MAX(asked, miss.arrives) - at.issue, miss.accepted, level_causes[level]};
}

/* Sets the result of a load or a store. */
HOT void complete_access(struct bf_pipeline *pipeline, const struct bf_core_model *model, const struct bf_stream_op *op,
                         unsigned index, struct access_time access, struct stages *at)
{
    if (op->flags & BF_STREAM_STORE)
        pipeline->stored[index] = MAX(at->issue, pipeline->ready[op->late_source][0]);
    if (!(op->flags & BF_STREAM_LOAD))
        at->result = MAX(at->result, access.accepted);
    else if (op->store_source)
        at->result =
            MAX(at->result, pipeline->stored[op->store_source] + to_cycles(model->ticks[BF_CORE_STORE_FORWARDING], op));
    else
        at->result += access.delay;
}

HOT int32_t operands_ready(const struct bf_pipeline *pipeline, const struct bf_stream_op *op, bool for_address)
{
    int32_t ready = MAX(pipeline->ready[op->sources[0]][for_address], pipeline->ready[op->sources[1]][for_address]);
    return MAX(ready, pipeline->ready[op->sources[2]][for_address]);
}

HOT void retire(struct bf_pipeline *pipeline, const struct bf_core_model *model, struct clocks *clocks,
                const struct bf_stream_op *op, unsigned index, struct stages at, enum bf_cause miss_cause)
{
    enum bf_cause cause = model->ops[op->op].cause;
    if (cause == BF_CAUSE_DEPENDENCIES && at.issue > at.ready)
        cause = BF_CAUSE_ISSUE;
    pipeline->ready[index][0] = at.result;
    finish_at(pipeline, clocks, at.result, miss_cause != BF_CAUSE_L1 ? miss_cause : cause);
}

HOT int32_t issue_in_order(struct bf_pipes *pipes, const struct bf_core_model *model, struct clocks *clocks,
                           const struct bf_stream_op *op, int32_t ready)
{
    const struct bf_op_model *kind = &model->ops[op->op];
    unsigned mask = kind->all_pipes ? kind->pipes : 1U << bf_pipes_soonest(pipes, kind->pipes);
    if (kind->second_pipes)
        mask |= 1U << bf_pipes_soonest(pipes, kind->second_pipes);
    bool pairs = clocks->slots + kind->slots <= model->width && op->random < model->ticks[BF_CORE_PAIRING];
    int32_t issue = MAX(MAX(ready, bf_pipes_all_free(pipes, mask)), clocks->cycle + !pairs);
    clocks->slots = (issue == clocks->cycle ? clocks->slots : 0) + kind->slots;
    clocks->cycle = issue;
    bf_pipes_hold_until(pipes, mask, issue + to_cycles(kind->hold_ticks, op));
    return issue;
}

HOT struct stages run_in_order(struct bf_pipeline *pipeline, const struct bf_core_model *model, struct clocks *clocks,
                               const struct bf_stream_op *op, unsigned index)
{
    const struct bf_op_model *kind = &model->ops[op->op];
    struct stages at = {.dispatch = (int32_t)(fetch_op(pipeline, model, clocks, op, index) / BF_TICKS)};
    at.dispatch = MAX(at.dispatch, clocks->cycle);
    /* A branch is resolved a stage after it issues, so it pairs with its compare. */
    at.ready = operands_ready(pipeline, op, kind->reads_early) - ((op->flags & BF_STREAM_BRANCH) != 0);
    at.ready = MAX(MAX(at.ready, at.dispatch), pipeline->ready[op->late_source][0] - kind->late_slack);

    pipeline->released[BF_MAX_WINDOW + index] = 0;
    int32_t address_lag = to_cycles(kind->address_ticks, op) - to_cycles(kind->latency_ticks, op);
    if (op->flags & model->fusions) {
        at.result = pipeline->ready[index - 1][0];
        at.issue = at.result - 1;
    } else if (op->flags & BF_STREAM_WRITEBACK) {
        at.issue = clocks->cycle;
        at.result = at.issue + 1 - address_lag;
    } else {
        at.issue = issue_in_order(&pipeline->pipes, model, clocks, op, at.ready);
        at.result = at.issue + to_cycles(kind->latency_ticks, op);
    }

    struct access_time access = {.cause = BF_CAUSE_L1};
    if (op->flags & (BF_STREAM_LOAD | BF_STREAM_STORE)) {
        access = access_memory(pipeline, model, op, index, at);
        /* The store buffer holds about half a line while the line is on its way. */
        if ((op->flags & BF_STREAM_STORE) && (op->flags & BF_STREAM_OTHER_HALF))
            access.accepted = MAX(access.accepted, pipeline->line_ready[op->line_source]);
        complete_access(pipeline, model, op, index, access, &at);
        clocks->cycle = MAX(clocks->cycle, access.accepted);
        /* The core runs only a few instructions past a load that missed. */
        if ((op->flags & BF_STREAM_LOAD) && !op->store_source)
            pipeline->released[BF_MAX_WINDOW + index] = at.issue + access.delay;
    }
    retire(pipeline, model, clocks, op, index, at, access.cause);
    pipeline->ready[index][1] = at.result + address_lag;
    return at;
}

HOT int32_t issue_out_of_order(struct bf_pipes *pipes, const struct bf_core_model *model, const struct bf_stream_op *op,
                               int32_t dispatch, int32_t ready)
{
    const struct bf_op_model *kind = &model->ops[op->op];
    int32_t full_until = MAX(pipes->full_until[op->op], dispatch);
    unsigned mask = kind->pipes;
    int32_t issue = bf_pipes_book(pipes, &mask, MAX(ready, full_until));
    pipes->full_until[op->op] = ready <= full_until ? issue : full_until;
    for (int32_t held = 1, last = issue, hold = to_cycles(kind->hold_ticks, op); held < hold; held++)
        last = bf_pipes_book(pipes, &mask, last + 1);
    if (kind->second_pipes) {
        mask = kind->second_pipes;
        bf_pipes_book(pipes, &mask, issue);
    }
    return issue;
}

HOT struct stages run_out_of_order(struct bf_pipeline *pipeline, const struct bf_core_model *model,
                                   struct clocks *clocks, const struct bf_stream_op *op, unsigned index)
{
    const struct bf_op_model *kind = &model->ops[op->op];
    int64_t ticks = fetch_op(pipeline, model, clocks, op, index);
    ticks = MAX(ticks, clocks->dispatch_ticks);
    clocks->dispatch_ticks = ticks + takes_slot(model, op) * model->dispatch_ticks;
    struct stages at = {.dispatch = (int32_t)(ticks / BF_TICKS)};
    int32_t *queue_entry = bf_pipes_queue_entry(&pipeline->pipes, kind, at.dispatch);
    if (*queue_entry > at.dispatch) {
        at.dispatch = *queue_entry;
        clocks->dispatch_ticks = (int64_t)at.dispatch * BF_TICKS + model->dispatch_ticks;
    }
    at.ready = MAX(at.dispatch, operands_ready(pipeline, op, false));
    /* A store's address goes ahead without its data. */
    if (!(op->flags & BF_STREAM_STORE))
        at.ready = MAX(at.ready, pipeline->ready[op->late_source][0] - kind->late_slack);
    if (!model->loads_pass_stores && (op->flags & BF_STREAM_LOAD))
        at.ready = MAX(at.ready, clocks->store_addresses);

    if (op->flags & model->fusions) {
        at.result = pipeline->ready[index - 1][0];
        at.issue = at.result - 1;
    } else {
        at.issue = issue_out_of_order(&pipeline->pipes, model, op, at.dispatch, at.ready);
        at.result = at.issue + to_cycles(kind->latency_ticks, op);
        /* An entry is taken for a few stages before the issue, and freed a cycle after it. */
        *queue_entry = at.issue + QUEUE_TURNAROUND_CYCLES;
    }

    struct access_time access = {.cause = BF_CAUSE_L1};
    if (op->flags & (BF_STREAM_LOAD | BF_STREAM_STORE)) {
        access = access_memory(pipeline, model, op, index, at);
        complete_access(pipeline, model, op, index, access, &at);
        if (op->flags & BF_STREAM_STORE)
            clocks->store_addresses = MAX(clocks->store_addresses, at.issue);
    }
    retire(pipeline, model, clocks, op, index, at, access.cause);
    pipeline->released[BF_MAX_WINDOW + index] = clocks->done;
    return at;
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
                              const struct bf_op_stream *stream, bool in_order)
{
    struct clocks clocks = {0};
    for (unsigned index = 1; index < stream->count; index++) {
        if (index == stream->measured_from) {
            memset(pipeline->cycles, 0, sizeof pipeline->cycles);
            pipeline->misses.dram_bytes = 0;
            clocks.instructions = 0;
        }
        const struct bf_stream_op *op = &stream->ops[index];
        struct stages at = in_order ? run_in_order(pipeline, model, &clocks, op, index)
                                    : run_out_of_order(pipeline, model, &clocks, op, index);
        if (op->flags & BF_STREAM_BRANCH)
            resolve_branch(pipeline, model, &clocks, op, at);
        pipeline->finished[index] = clocks.done;
    }
    struct bf_cost time = {.dram_bytes = (double)pipeline->misses.dram_bytes};
    for (int cause = 0; cause < BF_CAUSE_COUNT; cause++)
        time.cycles[cause] = pipeline->cycles[cause];
    move_ideal_cycles_to_issue(time.cycles, (double)clocks.instructions * model->dispatch_ticks / BF_TICKS);
    return time;
}

struct bf_cost bf_pipeline_run(struct bf_pipeline *pipeline, const struct bf_core_model *model,
                               const struct bf_op_stream *stream)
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

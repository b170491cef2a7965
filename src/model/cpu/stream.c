#include "model/cpu/stream.h"

#include "model/memory/memory_system.h"

enum {
    WARM_UP_OPS = 300,
    TABLE_ENTRIES = 4096,
    HISTORY = 64, /* how many recent lines, and taken branches, are remembered */
    RECENT_STREAMS = 16,
    LONGEST_STREAM_STEP = 4, /* in lines, as BF_ACCESS_STREAM has it */
    FAR_LINES = 512,
    PAGE_LINES = BF_PAGE_BYTES / BF_LINE_BYTES,
    FEWEST_CONFLICTS = 5,    /* fewer come by chance, which the miss curve already allows for */
    HINT_REACH_OPS = 200,    /* a prefetch instruction this near is taken to serve the same loop */
    STRIDE_REACH_PAGES = 32, /* prefetchers stay within a page, which must be one in recent use */
    ZERO_RUN_LINES = 16,     /* dc zva has no recorded address; a window with more than this is filling memory */
};

struct line {
    uint32_t number;
    uint16_t first_access;
    uint8_t halves_touched;
};

struct word {
    uint32_t number;
    uint16_t last_store[8]; /* for each byte */
};

/* Distinct values, the latest first. */
struct history {
    uint32_t values[HISTORY];
    unsigned count;
};

struct builder {
    struct bf_op_stream stream;
    uint16_t general_writer[64], vector_writer[64];
    struct line lines[TABLE_ENTRIES];
    struct word words[TABLE_ENTRIES];
    struct history recent_lines, taken_blocks;
    uint32_t stream_lines[RECENT_STREAMS];
    unsigned last_prefetch, zeroed_lines;
    uint8_t farthest_page;
    GRand *random;
};

/* Keeps the `room` latest distinct writers, latest first: an older one has almost always finished. */
static void add_writers(const uint16_t *writer, uint64_t registers, uint16_t *sources, int room)
{
    for (; registers; registers &= registers - 1) {
        uint16_t source = writer[__builtin_ctzll(registers)];
        for (int i = 0; i < room && source && source != sources[i]; i++)
            if (source > sources[i]) {
                uint16_t displaced = sources[i];
                sources[i] = source;
                source = displaced;
            }
    }
}

static void find_sources(const struct builder *builder, struct bf_registers registers, uint16_t *sources, int room)
{
    add_writers(builder->general_writer, registers.general, sources, room);
    add_writers(builder->vector_writer, registers.vector, sources, room);
}

static void set_writer(struct builder *builder, struct bf_registers registers, uint16_t writer)
{
    for (uint64_t rest = registers.general; rest; rest &= rest - 1)
        builder->general_writer[__builtin_ctzll(rest)] = writer;
    for (uint64_t rest = registers.vector; rest; rest &= rest - 1)
        builder->vector_writer[__builtin_ctzll(rest)] = writer;
}

/* Logistic noise on the logarithm of a distance turns a sharp capacity into the miss curve of memory_system.h. */
static uint8_t blurred(struct builder *builder, uint8_t distance)
{
    if (distance == 0 || distance == BF_DISTANCE_FAR)
        return distance;
    double chance = g_rand_double_range(builder->random, 1e-3, 1 - 1e-3);
    double steps = 8 * log2(chance / (1 - chance)) / BF_MISS_SHARPNESS;
    return (uint8_t)CLAMP(distance + steps + 0.5, 0, BF_DISTANCE_FAR);
}

/* How many other values came since this one; `count` if it is not remembered. */
static unsigned rank_of(const struct history *history, uint32_t value)
{
    unsigned rank = 0;
    while (rank < history->count && history->values[rank] != value)
        rank++;
    return rank;
}

static void move_to_front(struct history *history, unsigned rank, uint32_t value)
{
    history->count += rank == history->count && rank < HISTORY;
    memmove(history->values + 1, history->values, MIN(rank, HISTORY - 1) * sizeof value);
    history->values[0] = value;
}

static unsigned count_pages(const struct history *lines)
{
    unsigned pages = 0;
    for (unsigned i = 0; i < lines->count; i++) {
        unsigned first = 0;
        while (lines->values[first] / PAGE_LINES != lines->values[i] / PAGE_LINES)
            first++;
        pages += first == i;
    }
    return pages;
}

/* Lines at the same offset in different pages compete for the same cache sets, so a program that steps by a power of
 * two gets little use of a cache. Only the offset is known: the rest of a set's index is physical. This notes the
 * access, and returns the reuse distance at which evenly spread lines would miss as often. */
static uint8_t conflict_distance(struct history *lines, const struct bf_access *access)
{
    uint32_t line = access->address / BF_LINE_BYTES;
    unsigned rank = rank_of(lines, line), conflicts = 0;
    for (unsigned i = 0; i < rank; i++)
        conflicts += lines->values[i] % PAGE_LINES == line % PAGE_LINES;
    double distance = conflicts >= FEWEST_CONFLICTS ? PAGE_LINES * conflicts : 0;
    /* For a line last touched before the history starts, the pattern is taken to go back that far. A page holds one
     * conflicting line at most, which keeps a long-ago touch from counting as a conflict. */
    if (distance > 0 && rank == lines->count)
        distance *= fmax(1, fmin(bf_distance_of_code(access->line_distance) / lines->count,
                                 bf_distance_of_code(access->page_distance) / count_pages(lines)));
    move_to_front(lines, rank, line);
    return distance > 0 ? MAX(access->line_distance, bf_distance_code((uint64_t)distance)) : access->line_distance;
}

static void link_line(struct builder *builder, uint16_t index, const struct bf_access *access)
{
    struct bf_stream_op *ops = builder->stream.ops, *op = &ops[index];
    uint32_t number = access->address / BF_LINE_BYTES;
    uint8_t half = 1 << (access->address / (BF_LINE_BYTES / 2) % 2);
    struct line *line = &builder->lines[(number ^ number >> 12) % TABLE_ENTRIES];
    uint8_t near = bf_distance_code(64);
    if (line->number != number || !line->first_access || access->line_distance > near) {
        *line = (struct line){.number = number, .first_access = index};
        if (access->line_distance > near)
            op->line_distance = MAX(op->line_distance, blurred(builder, access->line_distance));
    } else if (line->first_access != index) {
        op->line_source = MAX(op->line_source, line->first_access);
        if (!(line->halves_touched & half) && !op->line_distance) {
            op->flags |= BF_STREAM_OTHER_HALF | (ops[line->first_access].flags & BF_STREAM_HINTED);
            op->flags |= ops[line->first_access].flags & BF_STREAM_SEQUENTIAL;
            op->other_streams = ops[line->first_access].other_streams;
        }
    }
    line->halves_touched |= half;
    if (access->flags & BF_ACCESS_WRITE)
        ops[line->first_access].flags |= BF_STREAM_DIRTIED;
}

static void link_stores(struct builder *builder, uint16_t index, uint32_t address, unsigned bytes, bool write)
{
    struct bf_stream_op *op = &builder->stream.ops[index];
    for (uint32_t byte = address; byte != address + bytes; byte++) {
        struct word *word = &builder->words[byte / 8 % TABLE_ENTRIES];
        if (write && word->number != byte / 8)
            *word = (struct word){.number = byte / 8};
        if (write)
            word->last_store[byte % 8] = index;
        else if (word->number == byte / 8 && word->last_store[byte % 8] != index)
            op->store_source = MAX(op->store_source, word->last_store[byte % 8]);
    }
}

/* Moves the line's stream to the front of the list, and returns where it was. One new to the window was at the front.
 */
static uint8_t follow_stream(struct builder *builder, uint32_t line)
{
    uint32_t *lines = builder->stream_lines;
    unsigned rank = 0;
    while (rank < RECENT_STREAMS && abs((int32_t)(line - lines[rank])) > LONGEST_STREAM_STEP)
        rank++;
    memmove(lines + 1, lines, MIN(rank, RECENT_STREAMS - 1) * sizeof line);
    lines[0] = line;
    return rank % RECENT_STREAMS;
}

/* A prefetch instruction serves the regular accesses of its loop, and any through its own pointer. */
static bool is_hinted(const struct builder *builder, uint16_t index, const struct bf_access *access)
{
    const struct bf_stream_op *ops = builder->stream.ops;
    if (!builder->last_prefetch || index - builder->last_prefetch >= HINT_REACH_OPS)
        return false;
    return (access->flags & (BF_ACCESS_STREAM | BF_ACCESS_STRIDE)) ||
           (ops[index].sources[0] && ops[index].sources[0] == ops[builder->last_prefetch].sources[0]);
}

static void attach_access(struct builder *builder, uint16_t index, const struct bf_access *access, bool starts_line)
{
    struct bf_stream_op *op = &builder->stream.ops[index];
    if (starts_line) {
        if (access->flags & BF_ACCESS_STREAM)
            op->flags |= BF_STREAM_SEQUENTIAL;
        if ((access->flags & (BF_ACCESS_STREAM | BF_ACCESS_WRITE)) == BF_ACCESS_STREAM &&
            access->line_distance > bf_distance_code(FAR_LINES))
            op->other_streams = follow_stream(builder, access->address / BF_LINE_BYTES);
        if ((access->flags & BF_ACCESS_STRIDE) && access->page_distance < bf_distance_code(STRIDE_REACH_PAGES))
            op->flags |= BF_STREAM_STRIDED;
        if (is_hinted(builder, index, access))
            op->flags |= BF_STREAM_HINTED;
        op->page_distance = MAX(op->page_distance, MIN(access->page_distance, builder->farthest_page));
    }
    link_line(builder, index, access);
}

/* Data made of pointers is half as big with 32-bit ones: it is reused twice as near, and a scan of it meets half the
 * lines. */
static void narrow_access(struct builder *builder, struct bf_access *access)
{
    enum { HALVING = 8 };
    bool scans = (access->flags & (BF_ACCESS_STREAM | BF_ACCESS_STRIDE)) || access->line_distance == BF_DISTANCE_FAR;
    if (scans && g_rand_boolean(builder->random))
        access->line_distance = access->page_distance = 0;
    if (access->line_distance > HALVING && access->line_distance != BF_DISTANCE_FAR)
        access->line_distance -= HALVING;
    if (access->page_distance > HALVING && access->page_distance != BF_DISTANCE_FAR)
        access->page_distance -= HALVING;
}

/* How far the micro-ops of one instruction have got through its recorded reads, or its writes. */
struct cursor {
    unsigned instruction, offset;
};

/* Gives the operation the recorded accesses that overlap its own bytes. */
static void attach_accesses(struct builder *builder, uint16_t index, const struct bf_uop *uop, bool write,
                            const struct bf_access *accesses, unsigned count, struct cursor *cursor)
{
    if (cursor->instruction != uop->instruction)
        *cursor = (struct cursor){.instruction = uop->instruction};
    unsigned begin = cursor->offset, end = begin + MAX(uop->bytes, 1), passed = 0;
    cursor->offset = end;
    for (unsigned i = 0; i < count && accesses[i].instruction <= uop->instruction && passed < end; i++) {
        struct bf_access part = accesses[i];
        if (part.instruction != uop->instruction || (part.flags & BF_ACCESS_WRITE) != write)
            continue;
        unsigned skip = begin > passed ? begin - passed : 0, bytes = MIN(part.bytes, end - passed);
        passed += part.bytes;
        if (skip >= bytes)
            continue;
        part.line_distance = skip ? 0 : conflict_distance(&builder->recent_lines, &part);
        if (uop->hints & BF_HINT_NARROWED)
            narrow_access(builder, &part);
        part.address += skip;
        if (part.address % MIN(MAX(uop->bytes, 1), 8) && part.address % 8 + uop->bytes > 8)
            builder->stream.ops[index].flags |= BF_STREAM_UNALIGNED;
        attach_access(builder, index, &part, skip == 0);
        link_stores(builder, index, part.address, bytes - skip, write);
    }
}

/* Moves the block to the front of the list, and returns where it was. */
static uint8_t take_branch(struct builder *builder, uint32_t block)
{
    unsigned rank = rank_of(&builder->taken_blocks, block);
    bool met = rank < builder->taken_blocks.count;
    move_to_front(&builder->taken_blocks, rank, block);
    /* A branch new to the window is at least this far away, and most likely not much farther. */
    return met ? rank : MIN(2 * rank, UINT8_MAX);
}

static uint16_t fusion_flags(const struct bf_uop *uop, const struct bf_stream_op *op, uint16_t index)
{
    if (op->sources[0] != index - 1 || index == 1)
        return 0;
    if (uop->flags & BF_UOP_CONSTANT)
        return BF_STREAM_CONSTANT;
    if (uop->op == BF_OP_AES_MIX && op[-1].op == BF_OP_AES_ROUND)
        return BF_STREAM_AES_PAIR;
    if (uop->op == BF_OP_BRANCH && (uop->reads.general >> BF_REG_FLAGS & 1) &&
        (op[-1].op == BF_OP_INT_ALU || op[-1].op == BF_OP_INT_ALU_IMM))
        return BF_STREAM_COMPARE_PAIR;
    return 0;
}

/* Returns the new operation's index, or 0 if the micro-op only renames a register. */
static uint16_t add_uop(struct builder *builder, const struct bf_uop *uop)
{
    struct bf_stream_op op = {.op = uop->op};
    find_sources(builder, uop->reads, op.sources, G_N_ELEMENTS(op.sources));
    if (uop->op == BF_OP_NOP && !(uop->flags & BF_UOP_FIRST)) {
        set_writer(builder, uop->writes, op.sources[0]);
        return 0;
    }
    find_sources(builder, uop->late_reads, &op.late_source, 1);
    op.random = g_rand_int(builder->random);
    op.flags = (uop->flags & BF_UOP_FIRST ? BF_STREAM_FIRST : 0) |
               (uop->flags & BF_UOP_WRITEBACK ? BF_STREAM_WRITEBACK : 0) |
               (bf_op_loads(uop->op) && uop->op != BF_OP_PREFETCH ? BF_STREAM_LOAD : 0) |
               (bf_op_stores(uop->op) ? BF_STREAM_STORE : 0) | (uop->op == BF_OP_BRANCH ? BF_STREAM_BRANCH : 0);
    if (uop->op == BF_OP_BRANCH && (uop->flags & BF_UOP_MISPREDICTED))
        op.mispredicted = (1 << BF_PREDICTOR_COUNT) - 1;
    if (uop->op == BF_OP_ZERO_LINE && ++builder->zeroed_lines > ZERO_RUN_LINES) {
        op.flags |= BF_STREAM_SEQUENTIAL | BF_STREAM_DIRTIED;
        op.line_distance = BF_DISTANCE_FAR;
    }
    uint16_t index = builder->stream.count++;
    if (uop->op == BF_OP_PREFETCH)
        builder->last_prefetch = index;
    builder->stream.ops[index] = op;
    builder->stream.ops[index].flags |= fusion_flags(uop, &builder->stream.ops[index], index);
    set_writer(builder, uop->writes, index);
    return index;
}

static void add_step(struct builder *builder, const struct bf_step *step, const struct bf_uop *uops, unsigned count,
                     const struct bf_access *accesses)
{
    struct bf_stream_op *ops = builder->stream.ops, *branch = NULL;
    struct cursor reads = {.instruction = UINT_MAX}, writes = reads;
    unsigned first = builder->stream.count;
    for (const struct bf_uop *uop = uops; uop < uops + count; uop++) {
        uint16_t index = add_uop(builder, uop);
        if (!index || (uop->flags & BF_UOP_SYNTHETIC))
            continue;
        if (ops[index].flags & BF_STREAM_LOAD)
            attach_accesses(builder, index, uop, false, accesses, step->accesses, &reads);
        if (ops[index].flags & BF_STREAM_STORE)
            attach_accesses(builder, index, uop, true, accesses, step->accesses, &writes);
        if (ops[index].flags & BF_STREAM_BRANCH)
            branch = &ops[index];
    }
    if (branch) {
        branch->mispredicted = step->outcome & ((1 << BF_PREDICTOR_COUNT) - 1);
        if (step->outcome & BF_STEP_TAKEN) {
            branch->flags |= BF_STREAM_TAKEN;
            branch->recency = take_branch(builder, step->block);
        }
    }
    if (step->code_lines && builder->stream.count > first) {
        ops[first].flags |= BF_STREAM_FETCH;
        ops[first].code_distance = blurred(builder, step->code_distance);
        ops[first].code_lines = step->code_lines;
    }
}

struct bf_op_stream bf_op_stream_of(const struct bf_window *window, const struct bf_decoded_code *code,
                                    double resident_pages)
{
    const struct bf_step *steps = (const struct bf_step *)window->steps->data;
    unsigned step_count = 0, room = 1;
    while (step_count < window->steps->len && room + code->blocks[steps[step_count].block].count <= BF_STREAM_MAX_OPS)
        room += code->blocks[steps[step_count++].block].count;

    g_autofree struct builder *builder = g_new0(struct builder, 1);
    builder->stream = (struct bf_op_stream){.ops = g_new0(struct bf_stream_op, room), .count = 1, .measured_from = 1};
    builder->farthest_page = bf_distance_code((uint64_t)fmin(resident_pages, UINT32_MAX));
    builder->random = g_rand_new_with_seed((guint32)(window->position + window->thread));
    struct bf_op_stream *stream = &builder->stream;
    stream->step_ends = g_new(uint16_t, step_count);
    unsigned accesses_used = 0;
    for (const struct bf_step *step = steps; step < steps + step_count; step++) {
        if (stream->measured_from < MIN(WARM_UP_OPS, room / 4)) {
            stream->measured_from = stream->count;
            stream->measured_instructions = 0;
        }
        const struct bf_block_uops *block = &code->blocks[step->block];
        if (block->count)
            add_step(builder, step, &g_array_index(code->uops, struct bf_uop, block->first), block->count,
                     step->accesses ? &g_array_index(window->accesses, struct bf_access, accesses_used) : NULL);
        accesses_used += step->accesses;
        stream->step_ends[stream->steps++] = stream->count - 1;
        stream->measured_instructions += block->recorded_instructions;
    }
    g_rand_free(builder->random);
    return *stream;
}

void bf_op_stream_clear(struct bf_op_stream *stream)
{
    g_free(stream->ops);
    g_free(stream->step_ends);
}

/* branchy.c: a lexer with a symbol table, a quicksort, and a bytecode interpreter, over about 300 KiB. */
#include "calibrate/work/random.h"
#include "calibrate/work/work.h"

#include <stdbool.h>

enum { TEXT_BYTES = 192 * 1024, LONGEST_LINE = 128, VOCABULARY_BITS = 11, SLOTS = 8192 };
enum { KEYS = 12000, SHORT_RUN = 12, STARTS = 400 };

struct symbol {
    uint32_t start;
    uint16_t length, uses;
};

struct branchy_state {
    uint8_t text[TEXT_BYTES + LONGEST_LINE];
    struct symbol symbols[SLOTS];
    uint32_t keys[KEYS];
};

static uint8_t *put_text(uint8_t *at, const char *text)
{
    while (*text)
        *at++ = (uint8_t)*text++;
    return at;
}

static uint8_t *put_word(uint8_t *at, uint32_t word, char first, uint32_t letters)
{
    uint32_t seed = (word + 1) * 2654435761U;
    for (uint32_t length = 3 + next_random(&seed) % 8; length > 0; length--)
        *at++ = (uint8_t)(first + ((next_random(&seed) >> 16) * letters >> 16));
    return at;
}

static void prepare(void *memory)
{
    static const char *const joints[] = {", ", " = ", "(", ");\n    ", ".", " + ", "] ", " {\n        "};
    struct branchy_state *state = memory;
    uint32_t seed = 2;
    for (uint8_t *at = state->text; at < state->text + TEXT_BYTES;) {
        uint32_t word = next_skewed(&seed, VOCABULARY_BITS), kind = next_random(&seed) % 8;
        if (kind == 0)
            at = put_word(at, word, '0', 10);
        else if (kind == 1)
            at = put_text(put_word(put_text(at, "\"the "), word, 'a', 26), "\"");
        else
            at = put_word(at, word, 'a', 26);
        at = put_text(at, joints[next_skewed(&seed, 3)]);
    }
}

static bool is_named(const struct branchy_state *state, const struct symbol *symbol, uint32_t start, uint32_t length)
{
    if (symbol->length != length)
        return false;
    for (uint32_t i = 0; i < length; i++)
        if (state->text[symbol->start + i] != state->text[start + i])
            return false;
    return true;
}

static uint32_t intern(struct branchy_state *state, uint32_t start, uint32_t length, uint32_t hash)
{
    for (uint32_t slot = hash % SLOTS;; slot = (slot + 1) % SLOTS) {
        struct symbol *symbol = &state->symbols[slot];
        if (symbol->uses == 0)
            *symbol = (struct symbol){start, (uint16_t)length, 0};
        else if (!is_named(state, symbol, start, length))
            continue;
        return ++symbol->uses;
    }
}

static bool is_digit(uint8_t c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(uint8_t c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static uint32_t lex(struct branchy_state *state)
{
    const uint8_t *text = state->text;
    uint32_t checksum = 0;
    for (int slot = 0; slot < SLOTS; slot++)
        state->symbols[slot].uses = 0;
    for (uint32_t at = 0; text[at];) {
        uint32_t start = at, value = 0;
        if (text[at] == ' ' || text[at] == '\n') {
            at++;
            continue;
        }
        if (is_letter(text[at])) {
            while (is_letter(text[at]) || is_digit(text[at]))
                value = value * 33 + text[at++];
            value = intern(state, start, at - start, value);
        } else if (is_digit(text[at])) {
            while (is_digit(text[at]))
                value = value * 10 + (text[at++] - '0');
        } else if (text[at++] == '"') {
            while (text[at++] != '"')
                value++;
        }
        checksum = fold(checksum, value + text[start]);
    }
    return checksum;
}

/* Leaves short runs unsorted among themselves, for one pass of insertion to finish. */
static void partition(uint32_t *keys, int low, int high)
{
    while (high - low > SHORT_RUN) {
        uint32_t pivot = keys[(low + high) / 2];
        int left = low, right = high;
        while (left <= right) {
            while (keys[left] < pivot)
                left++;
            while (keys[right] > pivot)
                right--;
            if (left > right)
                break;
            uint32_t moved = keys[left];
            keys[left++] = keys[right];
            keys[right--] = moved;
        }
        partition(keys, low, right);
        low = left;
    }
}

static uint32_t sort(uint32_t *keys)
{
    uint32_t seed = 3, checksum = 0;
    for (int i = 0; i < KEYS; i++)
        keys[i] = next_random(&seed);
    partition(keys, 0, KEYS - 1);
    for (int i = 1; i < KEYS; i++) {
        uint32_t key = keys[i];
        int at = i;
        for (; at > 0 && keys[at - 1] > key; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
    for (int i = 0; i < KEYS; i++)
        checksum = fold(checksum, keys[i]);
    return checksum;
}

enum opcode { PUSH, LOAD, STORE, ADD, MULTIPLY, AND, SHIFT, LESS, JUMP, JUMP_UNLESS, RETURN };
enum variable { NUMBER, STEPS };

/* Counts the steps that the Collatz sequence takes to reach 1. */
// clang-format off
static const struct instruction {
    uint8_t opcode, operand;
} bytecode[] = {
    {PUSH, 1}, {LOAD, NUMBER}, {LESS, 0}, {JUMP_UNLESS, 23},
    {LOAD, STEPS}, {PUSH, 1}, {ADD, 0}, {STORE, STEPS},
    {LOAD, NUMBER}, {PUSH, 1}, {AND, 0}, {JUMP_UNLESS, 19},
    {LOAD, NUMBER}, {PUSH, 3}, {MULTIPLY, 0}, {PUSH, 1}, {ADD, 0}, {STORE, NUMBER}, {JUMP, 0},
    {LOAD, NUMBER}, {SHIFT, 1}, {STORE, NUMBER}, {JUMP, 0},
    {LOAD, STEPS}, {RETURN, 0},
};

static uint32_t interpret(uint32_t number)
{
    uint32_t variables[2] = {[NUMBER] = number}, stack[4] = {0}, *top = stack + 1;
    for (const struct instruction *next = bytecode;;) {
        struct instruction now = *next++;
        switch (now.opcode) {
        case PUSH: *++top = now.operand; break;
        case LOAD: *++top = variables[now.operand]; break;
        case STORE: variables[now.operand] = *top--; break;
        case ADD: top--; top[0] += top[1]; break;
        case MULTIPLY: top--; top[0] *= top[1]; break;
        case AND: top--; top[0] &= top[1]; break;
        case SHIFT: *top >>= now.operand; break;
        case LESS: top--; top[0] = top[0] < top[1]; break;
        case JUMP: next = bytecode + now.operand; break;
        case JUMP_UNLESS: if (!*top--) next = bytecode + now.operand; break;
        default: return *top;
        }
    }
}
// clang-format on

static uint32_t run(void *memory)
{
    struct branchy_state *state = memory;
    uint32_t checksum = fold(lex(state), sort(state->keys));
    for (uint32_t start = 1; start <= STARTS; start++)
        checksum = fold(checksum, interpret(37 * start));
    return checksum;
}

const struct bf_workload bf_work_branchy = {sizeof(struct branchy_state), prepare, run};

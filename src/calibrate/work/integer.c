/* integer.c: a checksum, a stream cipher's rounds, and an entropy coder, over 64 KiB. */
#include "calibrate/work/random.h"
#include "calibrate/work/work.h"

enum { WORDS = 16384, BYTES = 4 * WORDS, PASSES = 6, BLOCK_WORDS = 16, DOUBLE_ROUNDS = 6 };

struct integer_state {
    uint32_t input[WORDS], output[WORDS];
    uint16_t packed[BYTES];
    uint32_t crc_tables[4][256];
    uint16_t codes[256];
    uint8_t code_bits[256];
    uint32_t histogram[256];
};

static void prepare(void *memory)
{
    struct integer_state *state = memory;
    uint32_t seed = 1;
    for (int i = 0; i < BYTES; i++)
        state->input[i / 4] = state->input[i / 4] << 8 | next_skewed(&seed, 8);
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 32; bit++) {
            crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320U : 0);
            state->crc_tables[bit / 8][byte] = crc;
        }
        /* Elias's gamma code. */
        state->codes[byte] = (uint16_t)(byte | 1);
        state->code_bits[byte] = (uint8_t)(2 * (31 - __builtin_clz(byte | 1)) + 1);
    }
}

static uint32_t crc(const struct integer_state *state)
{
    uint32_t sum = ~0U;
    for (int i = 0; i < WORDS; i++) {
        sum ^= state->output[i];
        sum = state->crc_tables[3][sum & 0xFF] ^ state->crc_tables[2][sum >> 8 & 0xFF] ^
              state->crc_tables[1][sum >> 16 & 0xFF] ^ state->crc_tables[0][sum >> 24];
    }
    return ~sum;
}

static inline uint32_t rotate(uint32_t word, int bits)
{
    return word << bits | word >> (32 - bits);
}

static inline void quarter_round(uint32_t *x, int a, int b, int c, int d)
{
    x[d] = rotate(x[d] ^ (x[a] += x[b]), 16);
    x[b] = rotate(x[b] ^ (x[c] += x[d]), 12);
    x[d] = rotate(x[d] ^ (x[a] += x[b]), 8);
    x[b] = rotate(x[b] ^ (x[c] += x[d]), 7);
}

static void encipher(struct integer_state *state, uint32_t key)
{
    for (uint32_t start = 0; start < WORDS; start += BLOCK_WORDS) {
        uint32_t x[BLOCK_WORDS];
        for (uint32_t i = 0; i < BLOCK_WORDS; i++)
            x[i] = key + start + i;
        for (int round = 0; round < DOUBLE_ROUNDS; round++) {
            quarter_round(x, 0, 4, 8, 12);
            quarter_round(x, 1, 5, 9, 13);
            quarter_round(x, 2, 6, 10, 14);
            quarter_round(x, 3, 7, 11, 15);
            quarter_round(x, 0, 5, 10, 15);
            quarter_round(x, 1, 6, 11, 12);
            quarter_round(x, 2, 7, 8, 13);
            quarter_round(x, 3, 4, 9, 14);
        }
        for (uint32_t i = 0; i < BLOCK_WORDS; i++)
            state->output[start + i] = state->input[start + i] ^ x[i];
    }
}

/* Counts the symbols and packs their codes. Like tuned coders, it stores each time rather than branch. */
static uint32_t pack(struct integer_state *state)
{
    const uint8_t *symbols = (const uint8_t *)state->input;
    uint32_t pending = 0, pending_bits = 0, length = 0;
    for (int symbol = 0; symbol < 256; symbol++)
        state->histogram[symbol] = 0;
    for (int i = 0; i < BYTES; i++) {
        uint8_t symbol = symbols[i];
        state->histogram[symbol]++;
        pending |= (uint32_t)state->codes[symbol] << pending_bits;
        pending_bits += state->code_bits[symbol];
        state->packed[length] = (uint16_t)pending;
        length += pending_bits >> 4;
        pending >>= pending_bits & 16;
        pending_bits &= 15;
    }
    return fold(length, state->packed[length / 2] + state->histogram[1]);
}

static uint32_t run(void *memory)
{
    struct integer_state *state = memory;
    uint32_t checksum = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        for (int block = 0; block < 2; block++) {
            encipher(state, checksum);
            checksum = fold(checksum, crc(state));
        }
        checksum = fold(checksum, pack(state));
    }
    return checksum;
}

const struct bf_workload bf_work_integer = {sizeof(struct integer_state), prepare, run};

/* audio_chain [SECONDS]: synthesises stereo sound, equalises and compresses it, and encodes it as 4-bit ADPCM. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { RATE_HZ = 48000, BLOCK_SAMPLES = 480, CHANNELS = 2, BANDS = 5 };
#define TWO_PI 6.2831853F

struct biquad {
    float b0, b1, b2, a1, a2, z1, z2;
};

struct channel {
    float cosine, sine;
    uint32_t noise;
    struct biquad bands[BANDS];
    float envelope;
    int prediction, step;
};

static struct biquad peaking_filter(float hz, float gain_db)
{
    float angle = TWO_PI * hz / RATE_HZ, width = sinf(angle) / 2, gain = powf(10, gain_db / 40);
    float scale = 1 + width / gain, middle = -2 * cosf(angle) / scale;
    return (struct biquad){.b0 = (1 + width * gain) / scale,
                           .b1 = middle,
                           .b2 = (1 - width * gain) / scale,
                           .a1 = middle,
                           .a2 = (1 - width / gain) / scale};
}

static void synthesise(struct channel *channel, float hz, float *samples)
{
    float turn_cosine = cosf(TWO_PI * hz / RATE_HZ), turn_sine = sinf(TWO_PI * hz / RATE_HZ);
    float length = hypotf(channel->cosine, channel->sine);
    float cosine = channel->cosine / length, sine = channel->sine / length;
    for (int i = 0; i < BLOCK_SAMPLES; i++) {
        float next = cosine * turn_cosine - sine * turn_sine;
        sine = sine * turn_cosine + cosine * turn_sine;
        cosine = next;
        channel->noise = channel->noise * 1664525U + 1013904223U;
        samples[i] = 0.5F * sine + (float)(channel->noise >> 16) * 1e-6F;
    }
    channel->cosine = cosine;
    channel->sine = sine;
}

static void filter(struct biquad *band, float *samples)
{
    struct biquad f = *band;
    for (int i = 0; i < BLOCK_SAMPLES; i++) {
        float in = samples[i], out = f.b0 * in + f.z1;
        f.z1 = f.b1 * in - f.a1 * out + f.z2;
        f.z2 = f.b2 * in - f.a2 * out;
        samples[i] = out;
    }
    *band = f;
}

static void compress(struct channel *channel, float *samples)
{
    const float threshold = 0.25F, ratio = 4;
    float envelope = channel->envelope;
    for (int i = 0; i < BLOCK_SAMPLES; i++) {
        float level = fabsf(samples[i]);
        envelope += (level - envelope) * (level > envelope ? 0.01F : 0.0005F);
        if (envelope > threshold)
            samples[i] *= (threshold + (envelope - threshold) / ratio) / envelope;
    }
    channel->envelope = envelope;
}

static int clamp(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
}

/* Returns a sign and three bits of magnitude. The step grows after a large code and shrinks after a small one. */
static unsigned encode(struct channel *channel, float sample)
{
    static const int growth_percent[8] = {90, 90, 90, 90, 120, 160, 200, 240};
    int error = (int)(sample * 32767) - channel->prediction;
    int magnitude = clamp(abs(error) * 4 / channel->step, 0, 7);
    int change = (2 * magnitude + 1) * channel->step / 8;
    channel->prediction = clamp(channel->prediction + (error < 0 ? -change : change), -32768, 32767);
    channel->step = clamp(channel->step * growth_percent[magnitude] / 100, 16, 24576);
    return (unsigned)magnitude | (error < 0 ? 8U : 0U);
}

int main(int argc, char **argv)
{
    long seconds = argc > 1 ? strtol(argv[1], NULL, 10) : 10;
    if (seconds < 1 || seconds > 86400) {
        fputs("usage: audio_chain [SECONDS], from 1 to 86400\n", stderr);
        return 2;
    }
    struct channel channels[CHANNELS];
    for (int c = 0; c < CHANNELS; c++) {
        channels[c] = (struct channel){.cosine = 1, .noise = (uint32_t)c, .step = 16};
        for (int band = 0; band < BANDS; band++)
            channels[c].bands[band] = peaking_filter(80 * powf(3, (float)band), band % 2 ? -4 : 3);
    }
    uint32_t checksum = 0;
    for (long block = 0; block < seconds * (RATE_HZ / BLOCK_SAMPLES); block++) {
        long note = block / 25 % 12;
        for (int c = 0; c < CHANNELS; c++) {
            float samples[BLOCK_SAMPLES];
            synthesise(&channels[c], 220 * exp2f((float)note / 12 + (float)c), samples);
            for (int band = 0; band < BANDS; band++)
                filter(&channels[c].bands[band], samples);
            compress(&channels[c], samples);
            for (int i = 0; i < BLOCK_SAMPLES; i++)
                checksum = checksum * 31 + encode(&channels[c], samples[i]);
        }
    }
    printf("encoded %ld s of sound, checksum %08x\n", seconds, (unsigned)checksum);
    return 0;
}

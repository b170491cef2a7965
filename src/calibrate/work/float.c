/* float.c: an audio filter and a Fourier transform in single precision, and ray casting in double. */
#include "calibrate/work/random.h"
#include "calibrate/work/work.h"

enum { FRAME = 1024, FRAMES = 40, SECTIONS = 4, SPHERES = 12, RAYS_ACROSS = 128 };

struct complex_number {
    float re, im;
};

struct section {
    float b0, b1, b2, a1, a2, z1, z2;
};

struct vector {
    double x, y, z;
};

struct sphere {
    struct vector centre;
    double radius;
};

struct float_state {
    float samples[FRAMES][FRAME];
    struct section sections[SECTIONS];
    struct complex_number spectrum[FRAME], twiddles[FRAME / 2];
    uint16_t reversed[FRAME];
    struct sphere spheres[SPHERES];
};

static void prepare(void *memory)
{
    static const double step_cos = 0.9999811752826011, step_sin = -0.006135884649154475; /* of -2 pi / FRAME */
    struct float_state *state = memory;
    uint32_t seed = 4;
    for (int i = 0; i < FRAMES * FRAME; i++)
        state->samples[i / FRAME][i % FRAME] = next_float(&seed);
    for (int i = 0; i < SECTIONS; i++)
        state->sections[i] = (struct section){0.3F, 0.5F, 0.3F, -0.2F - 0.1F * (float)i, 0.3F, 0, 0};
    double re = 1, im = 0;
    for (int i = 0; i < FRAME / 2; i++) {
        state->twiddles[i] = (struct complex_number){(float)re, (float)im};
        double turned = re * step_cos - im * step_sin;
        im = re * step_sin + im * step_cos;
        re = turned;
    }
    for (int i = 1; i < FRAME; i++)
        state->reversed[i] = (uint16_t)(state->reversed[i / 2] / 2 + i % 2 * FRAME / 2);
    for (struct sphere *sphere = state->spheres; sphere < state->spheres + SPHERES; sphere++) {
        sphere->centre.x = 4 * next_float(&seed);
        sphere->centre.y = 4 * next_float(&seed);
        sphere->centre.z = 8 + 2 * next_float(&seed);
        sphere->radius = 1.2 + next_float(&seed) / 2;
    }
}

/* A cascade of biquads. It leaves the frame in the order that the transform needs. */
static void filter(struct float_state *state, const float *samples)
{
    for (int i = 0; i < FRAME; i++) {
        float value = samples[i];
        for (struct section *s = state->sections; s < state->sections + SECTIONS; s++) {
            float out = s->b0 * value + s->z1;
            s->z1 = s->b1 * value - s->a1 * out + s->z2;
            s->z2 = s->b2 * value - s->a2 * out;
            value = out;
        }
        state->spectrum[state->reversed[i]] = (struct complex_number){value, 0};
    }
}

static void transform(struct complex_number *data, const struct complex_number *twiddles)
{
    for (int half = 1, step = FRAME / 2; half < FRAME; half *= 2, step /= 2) {
        for (int start = 0; start < FRAME; start += 2 * half) {
            for (int i = 0; i < half; i++) {
                struct complex_number a = data[start + i], b = data[start + half + i], w = twiddles[i * step];
                float re = b.re * w.re - b.im * w.im, im = b.re * w.im + b.im * w.re;
                data[start + i] = (struct complex_number){a.re + re, a.im + im};
                data[start + half + i] = (struct complex_number){a.re - re, a.im - im};
            }
        }
    }
}

static float total_magnitude(const struct complex_number *spectrum)
{
    float total = 0;
    for (int i = 0; i < FRAME / 2; i++)
        total += __builtin_sqrtf(spectrum[i].re * spectrum[i].re + spectrum[i].im * spectrum[i].im);
    return total;
}

static double dot(struct vector a, struct vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static struct vector normalised(struct vector v)
{
    double scale = 1 / __builtin_sqrt(dot(v, v));
    return (struct vector){v.x * scale, v.y * scale, v.z * scale};
}

/* How brightly the nearest sphere along a ray from the origin is lit. */
static double shade(const struct sphere *spheres, struct vector ray)
{
    const struct sphere *hit = NULL;
    double nearest = 1e9;
    for (const struct sphere *sphere = spheres; sphere < spheres + SPHERES; sphere++) {
        double along = dot(ray, sphere->centre);
        double inside = along * along - dot(sphere->centre, sphere->centre) + sphere->radius * sphere->radius;
        if (inside <= 0)
            continue;
        double distance = along - __builtin_sqrt(inside);
        if (distance < nearest) {
            nearest = distance;
            hit = sphere;
        }
    }
    if (!hit)
        return 0;
    struct vector normal = {nearest * ray.x - hit->centre.x, nearest * ray.y - hit->centre.y,
                            nearest * ray.z - hit->centre.z};
    double light = dot(normalised(normal), (struct vector){0.48, 0.6, -0.64});
    return light > 0 ? light : 0;
}

static uint32_t run(void *memory)
{
    struct float_state *state = memory;
    double total = 0;
    for (int i = 0; i < SECTIONS; i++)
        state->sections[i].z1 = state->sections[i].z2 = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        filter(state, state->samples[frame]);
        transform(state->spectrum, state->twiddles);
        total += total_magnitude(state->spectrum);
    }
    for (int y = -RAYS_ACROSS / 2; y < RAYS_ACROSS / 2; y++)
        for (int x = -RAYS_ACROSS / 2; x < RAYS_ACROSS / 2; x++)
            total += 100 * shade(state->spheres, normalised((struct vector){x, y, RAYS_ACROSS}));
    return (uint32_t)total;
}

const struct bf_workload bf_work_float = {sizeof(struct float_state), prepare, run};

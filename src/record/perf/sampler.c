#include "record/perf/sampler.h"

#include "arch/decode.h"
#include "elf/file.h"
#include "record/perf/ring.h"

#include <sys/uio.h>

enum { PERIOD_NS = 2000000, FEWEST_SAMPLES = 5, MOST_SAMPLES = 1024 };
/* Each takes locked memory on every CPU. */
enum { MOST_THREADS_JOINED = 8 };
/* A timer stops a thread after its slow instruction, so the code before that place is taken too. */
enum { BYTES_BEFORE = 32, BYTES_AFTER = 32 };
/* With less of the run than this among the samples, the rest may have been other code. */
static const double least_share_read = 0.25;

struct sample_record {
    struct perf_event_header header;
    uint64_t address;
    uint32_t process, thread;
};
G_STATIC_ASSERT(sizeof(struct sample_record) <= BF_MAX_RECORD_BYTES);

struct sample {
    uint8_t code[BYTES_BEFORE + BYTES_AFTER];
};

struct bf_sampler {
    GPtrArray *rings; /* may be NULL */
    GArray *samples;  /* one for every `stride` records */
    uint64_t records, stride;
};

static struct bf_sampler *follow(const pid_t *threads, unsigned count, bool from_exec)
{
    const struct perf_event_attr attr = {.config = PERF_COUNT_SW_TASK_CLOCK,
                                         .sample_period = PERIOD_NS,
                                         .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID};
    struct bf_sampler *sampler = g_new(struct bf_sampler, 1);
    *sampler = (struct bf_sampler){.samples = g_array_new(FALSE, FALSE, sizeof(struct sample)), .stride = 1};
    for (unsigned i = 0; i < count; i++) {
        GPtrArray *rings = bf_rings_open(attr, threads[i], from_exec);
        if (rings && sampler->rings)
            g_ptr_array_extend_and_steal(sampler->rings, rings);
        else if (rings)
            sampler->rings = rings;
    }
    return sampler;
}

struct bf_sampler *bf_sampler_new(pid_t pid)
{
    return follow(&pid, 1, true);
}

struct bf_sampler *bf_sampler_join(const GArray *threads)
{
    return follow((const pid_t *)threads->data, MIN(threads->len, MOST_THREADS_JOINED), false);
}

void bf_sampler_free(struct bf_sampler *sampler)
{
    if (!sampler)
        return;
    g_clear_pointer(&sampler->rings, g_ptr_array_unref);
    g_array_unref(sampler->samples);
    g_free(sampler);
}

static void keep_every_other(struct bf_sampler *sampler)
{
    struct sample *samples = (void *)sampler->samples->data;
    for (size_t i = 0; i < MOST_SAMPLES / 2; i++)
        samples[i] = samples[2 * i];
    g_array_set_size(sampler->samples, MOST_SAMPLES / 2);
    sampler->stride *= 2;
}

static void copy_code(const void *data, void *context)
{
    const struct sample_record *record = data;
    struct bf_sampler *sampler = context;
    if (sampler->records++ % sampler->stride)
        return;
    struct sample sample;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address is in another process */
    struct iovec from = {(void *)(uintptr_t)(record->address - BYTES_BEFORE), sizeof sample};
    if (process_vm_readv((pid_t)record->process, &(struct iovec){&sample, sizeof sample}, 1, &from, 1, 0) ==
        sizeof sample)
        g_array_append_val(sampler->samples, sample);
    if (sampler->samples->len == MOST_SAMPLES)
        keep_every_other(sampler);
}

void bf_sampler_poll(struct bf_sampler *sampler)
{
    if (sampler->rings)
        bf_rings_read(sampler->rings, PERF_RECORD_SAMPLE, copy_code, sampler);
}

/* Starts at the earliest byte from which whole instructions lead to the sampled one. */
static struct bf_code code_of(const struct sample *sample)
{
    uint32_t start = 0;
    while (start < BYTES_BEFORE &&
           bf_code_summarize(&(struct bf_code){BF_ISA_HOST, false, BYTES_BEFORE - start, sample->code + start}).unknown)
        start += bf_arch(BF_ISA_HOST)->instruction_alignment;
    return (struct bf_code){BF_ISA_HOST, false, sizeof sample->code - start, sample->code + start};
}

/* No cipher keys a round with its own state. Runtimes do so to hash their tables, and have as quick a way without. */
static bool has_keyless_round(const GArray *uops)
{
    for (unsigned i = 0; i < uops->len; i++) {
        const struct bf_uop *uop = &g_array_index(uops, struct bf_uop, i);
        if (uop->op == BF_OP_AES_ROUND && __builtin_popcountll(uop->reads.vector | uop->late_reads.vector) == 1)
            return true;
    }
    return false;
}

static void describe(const GArray *samples, double *figures)
{
    double crypto = 0, growths[BF_ISA_COUNT] = {0};
    for (unsigned i = 0; i < samples->len; i++) {
        struct bf_code code = code_of(&g_array_index(samples, struct sample, i));
        struct bf_code_summary summary = bf_code_summarize(&code);
        bool keyless = false;
        BF_FOR_EACH_ISA (isa) {
            g_autoptr(GArray) uops = g_array_new(FALSE, FALSE, sizeof(struct bf_uop));
            /* With every feature, since the lack of crypto is judged apart. */
            if (bf_arch(isa)->is_target)
                bf_code_to_uops(&code, isa, (1U << BF_FEATURE_COUNT) - 1, uops);
            growths[isa] += (double)uops->len / MAX(summary.instructions, 1);
            keyless |= has_keyless_round(uops);
        }
        crypto += summary.mix[BF_MIX_CRYPTO] > 0 && !keyless;
    }
    figures[BF_FIGURE_CRYPTO_SHARE] = crypto / samples->len;
    BF_FOR_EACH_ISA (isa) {
        double *most = &figures[bf_arch(isa)->pointer_bytes == 4 ? BF_FIGURE_GROWTH_32_BIT : BF_FIGURE_GROWTH_64_BIT];
        *most = fmax(*most, growths[isa] / samples->len);
    }
}

static bool is_crypto_library(const char *name)
{
    static const char *const libraries[] = {"libcrypto.", "libssl.",    "libgcrypt.",     "libgnutls.",
                                            "libnettle.", "libsodium.", "libmbedcrypto.", "libwolfssl."};
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
        if (g_str_has_prefix(name, libraries[i]))
            return true;
    return false;
}

static void warn_of_crypto_library(const char *path, GPtrArray *warnings)
{
    g_autoptr(Elf) elf = bf_elf_open(path);
    for (struct bf_elf_section section = {0}; bf_elf_next_section(elf, &section);) {
        GElf_Dyn entry;
        for (int i = 0; section.header.sh_type == SHT_DYNAMIC && gelf_getdyn(section.data, i, &entry); i++) {
            const char *name =
                entry.d_tag == DT_NEEDED ? elf_strptr(elf, section.header.sh_link, entry.d_un.d_val) : NULL;
            if (name && is_crypto_library(name)) {
                bf_warn(warnings, BF_WARNING_LINKS_CRYPTO, name);
                return;
            }
        }
    }
}

void bf_sampler_finish(const struct bf_sampler *sampler, const char *path, struct bf_profile *profile)
{
    const GArray *samples = sampler->samples;
    double seconds_read = 1e-9 * PERIOD_NS * (double)sampler->stride * samples->len;
    const struct bf_arch *host = bf_arch(BF_ISA_HOST);
    /* The static build has no decoder, and an address does not say which of a core's instruction sets is in use. */
    bool decodable = host->decoder && !host->has_thumb && (!profile->isa || profile->isa == BF_ISA_HOST);
    if (decodable && samples->len >= FEWEST_SAMPLES &&
        seconds_read >= least_share_read * profile->figures[BF_FIGURE_USER_SECONDS]) {
        describe(samples, profile->figures);
    } else if (!bf_known(profile->mix[BF_MIX_CRYPTO])) {
        warn_of_crypto_library(path, profile->warnings);
    }
}

/* Which events are opened on machines that the tests cannot run on, from a copy of what their kernels show. The
 * expected codes are those of the vendors' event tables. */
#include "unit.h"

#include "record/perf/capability.h"
#include "record/perf/counters.h"

#include <errno.h>
#include <ftw.h>
#include <glib.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#define DEVICES "sys/bus/event_source/devices/"
#define X86(number, vendor, family, model)                                                                             \
    "processor\t: " #number "\nvendor_id\t: " vendor "\ncpu family\t: " #family "\nmodel\t\t: " #model                 \
    "\nmodel name\t: CPU\n\n"
#define ARM(number, part) "processor\t: " #number "\nCPU implementer\t: 0x41\nCPU part\t: " #part "\n\n"
#define DISCOVER(...) discover((const char *const[]){__VA_ARGS__, NULL})
#define DISCOVER_X86(vendor, family, model)                                                                            \
    DISCOVER("proc/cpuinfo", X86(0, vendor, family, model), DEVICES "cpu/type", "4\n")

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

/* `files` has a path, then its content, and so on. */
static struct bf_pmus discover(const char *const *files)
{
    g_autofree char *root = g_dir_make_tmp(NULL, NULL);
    for (; *files; files += 2) {
        g_autofree char *path = g_build_filename(root, files[0], NULL), *folder = g_path_get_dirname(path);
        g_mkdir_with_parents(folder, 0700);
        assert_true(g_file_set_contents_full(path, files[1], -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    }
    struct bf_pmus found;
    bf_pmus_discover(root, &found);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return found;
}

#define assert_event(pmu, role, expected_type, expected_config)                                                        \
    do {                                                                                                               \
        assert_true((pmu).events[BF_ROLE_##role].present);                                                             \
        assert_int_equal((pmu).events[BF_ROLE_##role].type, expected_type);                                            \
        assert_int_equal((pmu).events[BF_ROLE_##role].config, expected_config);                                        \
    } while (0)

static void skylake_has_generic_basics_and_its_own_mix(G_GNUC_UNUSED void **state)
{
    struct bf_pmus found = DISCOVER("proc/cpuinfo", X86(0, "GenuineIntel", 6, 94), DEVICES "cpu/type", "4\n",
                                    DEVICES "uncore_imc/type", "12\n", DEVICES "uncore_imc/cpumask", "0\n");
    assert_int_equal(found.count, 1);
    assert_event(found.pmus[0], INSTRUCTIONS, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
    assert_event(found.pmus[0], LOADS, PERF_TYPE_RAW, 0x81D0);
    assert_event(found.pmus[0], FLOAT, PERF_TYPE_RAW, 0x03C7);
    assert_false(found.pmus[0].events[BF_ROLE_MORE_SIMD].present);
}

static void a_hybrid_intel_gets_each_event_on_each_pmu(G_GNUC_UNUSED void **state)
{
    struct bf_pmus found = DISCOVER("proc/cpuinfo", X86(0, "GenuineIntel", 6, 151) X86(16, "GenuineIntel", 6, 151),
                                    DEVICES "cpu_core/type", "4\n", DEVICES "cpu_core/cpus", "0-15\n",
                                    DEVICES "cpu_atom/type", "10\n", DEVICES "cpu_atom/cpus", "16-23\n");
    assert_int_equal(found.count, 2);
    assert_event(found.pmus[0], INSTRUCTIONS, PERF_TYPE_HARDWARE, UINT64_C(0x400000001));
    assert_event(found.pmus[1], INSTRUCTIONS, PERF_TYPE_HARDWARE, UINT64_C(0xA00000001));
    assert_event(found.pmus[0], FLOAT, 4, 0x03C7);
    assert_event(found.pmus[1], STORES, 10, 0x82D0);
    assert_false(found.pmus[1].events[BF_ROLE_FLOAT].present); /* the code means something else on an E-core */
}

static void each_zen_has_its_own_codes_though_libpfm4_knows_few_ryzens(G_GNUC_UNUSED void **state)
{
    assert_event(DISCOVER_X86("AuthenticAMD", 23, 113).pmus[0], L1D_MISSES, PERF_TYPE_RAW, 0xC860);
    assert_event(DISCOVER_X86("AuthenticAMD", 25, 33).pmus[0], L1D_MISSES, PERF_TYPE_RAW, 0x5F44);
    assert_event(DISCOVER_X86("AuthenticAMD", 25, 33).pmus[0], LAST_LEVEL_MISSES, PERF_TYPE_RAW, 0x4844);
    assert_event(DISCOVER_X86("AuthenticAMD", 26, 68).pmus[0], PREFETCH_MISSES, PERF_TYPE_RAW, 0x1F72);
    assert_event(DISCOVER_X86("AuthenticAMD", 25, 97).pmus[0], FLOAT, PERF_TYPE_RAW, 0x0F0A);
    assert_event(DISCOVER_X86("AuthenticAMD", 26, 68).pmus[0], CRYPTO, PERF_TYPE_RAW, 0x500B);
}

static void recent_cores_have_their_mix(G_GNUC_UNUSED void **state)
{
    struct bf_pmus lunar_lake = DISCOVER("proc/cpuinfo", X86(0, "GenuineIntel", 6, 189) X86(4, "GenuineIntel", 6, 189),
                                         DEVICES "cpu_core/type", "4\n", DEVICES "cpu_core/cpus", "0-3\n",
                                         DEVICES "cpu_atom/type", "10\n", DEVICES "cpu_atom/cpus", "4-7\n");
    assert_event(lunar_lake.pmus[0], SIMD, 4, 0x3CC7);
    assert_event(lunar_lake.pmus[0], L1D_MISSES, 4, 0x0151);
    assert_false(lunar_lake.pmus[1].events[BF_ROLE_SIMD].present);
    assert_event(DISCOVER_X86("GenuineIntel", 6, 173).pmus[0], MORE_SIMD, PERF_TYPE_RAW, 0xBFE7);
    assert_false(DISCOVER_X86("GenuineIntel", 6, 175).pmus[0].events[BF_ROLE_FLOAT].present); /* all E-cores */
    /* A77, A78, X1, A710, N2 and V1 */
    static const char *const cores[] = {ARM(0, 0xd0d), ARM(0, 0xd41), ARM(0, 0xd44),
                                        ARM(0, 0xd47), ARM(0, 0xd49), ARM(0, 0xd40)};
    for (size_t i = 0; i < G_N_ELEMENTS(cores); i++) {
        struct bf_pmus found = DISCOVER("proc/cpuinfo", cores[i], (DEVICES "cpu/type"), "8\n");
        assert_event(found.pmus[0], LOADS, 8, 0x70);
        assert_event(found.pmus[0], CRYPTO, 8, 0x77);
    }
}

static void an_unknown_cpu_gets_the_four_generic_events_alone(G_GNUC_UNUSED void **state)
{
    struct bf_pmus found = DISCOVER_X86("CentaurHauls", 7, 59);
    unsigned present = 0;
    for (int role = 0; role < BF_ROLE_COUNT; role++)
        present += found.pmus[0].events[role].present;
    assert_int_equal(present, 4);
    assert_event(found.pmus[0], BRANCH_MISSES, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES);
}

static void big_little_gets_raw_codes_for_each_cluster(G_GNUC_UNUSED void **state)
{
    struct bf_pmus found = DISCOVER("proc/cpuinfo", ARM(0, 0xd03) ARM(3, 0xd03) ARM(4, 0xd08),
                                    DEVICES "armv8_cortex_a53/type", "8\n", DEVICES "armv8_cortex_a53/cpus", "0-3\n",
                                    DEVICES "armv8_cortex_a72/type", "9\n", DEVICES "armv8_cortex_a72/cpus", "4-5\n");
    assert_event(found.pmus[0], INSTRUCTIONS, 8, 0x08);
    assert_event(found.pmus[1], INSTRUCTIONS, 9, 0x08);
    assert_event(found.pmus[0], LOADS, 8, 0x06);
    assert_event(found.pmus[1], LOADS, 9, 0x70);
    assert_true(found.pmus[1].events[BF_ROLE_LOADS].speculative && !found.pmus[0].events[BF_ROLE_LOADS].speculative);
}

static void unlike_cores_under_one_pmu_get_only_what_it_lists(G_GNUC_UNUSED void **state)
{
    struct bf_pmus found = DISCOVER("proc/cpuinfo", ARM(0, 0xd03) ARM(4, 0xd08), DEVICES "armv8_pmuv3/type", "8\n",
                                    DEVICES "armv8_pmuv3/cpus", "0-5\n", DEVICES "armv8_pmuv3/events/inst_retired",
                                    "event=0x0008\n", DEVICES "armv8_pmuv3/events/cpu_cycles", "event=0x0011\n");
    for (int role = 0; role < BF_ROLE_COUNT; role++)
        assert_int_equal(found.pmus[0].events[role].present, role == BF_ROLE_INSTRUCTIONS || role == BF_ROLE_CYCLES);
}

static void a_cortex_a9_has_codes_of_its_own(G_GNUC_UNUSED void **state)
{
    struct bf_pmus found = DISCOVER("proc/cpuinfo", ARM(0, 0xc09), DEVICES "armv7_cortex_a9/type", "6\n",
                                    DEVICES "armv7_cortex_a9/cpus", "0-1\n");
    assert_event(found.pmus[0], INSTRUCTIONS, 6, 0x68);
    assert_event(found.pmus[0], FLOAT, 6, 0x73);
    assert_false(found.pmus[0].events[BF_ROLE_LAST_LEVEL_MISSES].present);
}

/* libpfm4 has only the tables of the architecture that it was built for. */
static void libpfm4_gives_each_name_the_code_in_our_table(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *table, *cpuinfo;
    } cases[] = {
#if defined(__x86_64__)
        {"skl", X86(0, "GenuineIntel", 6, 94)},
        {"icl", X86(0, "GenuineIntel", 6, 126)},
        {"spr", X86(0, "GenuineIntel", 6, 143)},
        {"amd64_fam17h_zen2", X86(0, "AuthenticAMD", 23, 49)},
        {"amd64_fam19h_zen3", X86(0, "AuthenticAMD", 25, 1)},
        {"amd64_fam19h_zen4", X86(0, "AuthenticAMD", 25, 17)},
#else
        {"arm_ac53", ARM(0, 0xd03)},
        {"arm_ac57", ARM(0, 0xd07)},
        {"arm_n1", ARM(0, 0xd0c)},
#endif
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_setenv("LIBPFM_FORCE_PMU", cases[i].table, TRUE);
        struct bf_pmu pmu = DISCOVER("proc/cpuinfo", cases[i].cpuinfo, (DEVICES "cpu/type"), "4\n").pmus[0];
        g_unsetenv("LIBPFM_FORCE_PMU");
        for (int role = 0; role < BF_ROLE_COUNT; role++) {
            const struct bf_pmu_event *event = bf_family_event(pmu.family, role);
            if (event && event->names && !(pmu.events[role].named && pmu.events[role].config == event->code))
                fail_msg("%s: %s is %#llx", cases[i].table, event->names,
                         pmu.events[role].named ? (unsigned long long)pmu.events[role].config : 0);
        }
    }
}

static void cpuid_is_put_in_words(G_GNUC_UNUSED void **state)
{
    g_autofree char *skylake = bf_capability_of_intel((struct bf_cpuid){.eax = 0x07300404, .edx = 0x603});
    g_autofree char *lacking = bf_capability_of_intel((struct bf_cpuid){.eax = 0x07300402, .ebx = 0x44, .edx = 3});
    g_autofree char *none = bf_capability_of_intel((struct bf_cpuid){0});
    g_autofree char *zen4 =
        bf_capability_of_amd((struct bf_cpuid){0}, (struct bf_cpuid){.eax = 1, .ebx = 0x4106}, true);
    assert_string_equal(skylake, "Intel version 4, 4 general and 3 fixed counters");
    assert_true(g_str_has_suffix(lacking, "without reference cycles or branch misses"));
    assert_true(g_str_has_prefix(none, "none"));
    assert_string_equal(zen4, "AMD version 2, 6 general counters");
}

static void each_refusal_gets_its_own_fix(G_GNUC_UNUSED void **state)
{
    static const struct {
        struct bf_refusal refusal;
        const char *fix;
    } cases[] = {
        {{.cause = EACCES, .pmu_listed = true, .paranoid = 4}, "sysctl kernel.perf_event_paranoid=2"},
        {{.cause = EACCES, .pmu_listed = true, .paranoid = 2, .needs_kernel = true}, "perf_event_paranoid=1"},
        {{.cause = EPERM, .pmu_listed = true, .paranoid = 3, .under_seccomp = true}, "--cap-add PERFMON"},
        {{.cause = ENOSYS, .pmu_listed = true, .under_seccomp = true}, "--cap-add PERFMON"},
        {{.cause = EACCES, .pmu_listed = true, .paranoid = 2}, "security policy"},
        {{.cause = EACCES, .paranoid = 3}, "no hardware counters"},
        {{.cause = ENOENT, .pmu_listed = true}, "no hardware counters"},
        {{.cause = EMFILE, .pmu_listed = true}, "ulimit -n"},
        {{.cause = EBUSY, .pmu_listed = true}, "other profiler"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct bf_error err;
        assert_int_equal(bf_refusal_explain(&cases[i].refusal, &err), -1);
        if (!strstr(err.message, cases[i].fix))
            fail_msg("'%s' lacks '%s'", err.message, cases[i].fix);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skylake_has_generic_basics_and_its_own_mix),
        cmocka_unit_test(a_hybrid_intel_gets_each_event_on_each_pmu),
        cmocka_unit_test(each_zen_has_its_own_codes_though_libpfm4_knows_few_ryzens),
        cmocka_unit_test(recent_cores_have_their_mix),
        cmocka_unit_test(an_unknown_cpu_gets_the_four_generic_events_alone),
        cmocka_unit_test(big_little_gets_raw_codes_for_each_cluster),
        cmocka_unit_test(unlike_cores_under_one_pmu_get_only_what_it_lists),
        cmocka_unit_test(a_cortex_a9_has_codes_of_its_own),
        cmocka_unit_test(libpfm4_gives_each_name_the_code_in_our_table),
        cmocka_unit_test(cpuid_is_put_in_words),
        cmocka_unit_test(each_refusal_gets_its_own_fix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

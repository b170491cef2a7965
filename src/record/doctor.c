#include "record/doctor.h"

#include "record/perf/capability.h"
#include "record/perf/counters.h"
#include "record/qemu/emulator.h"
#include "util/kernel_file.h"

static void clear_finding(void *element)
{
    struct bf_finding *finding = element;
    g_free(finding->detail);
}

static void add(GArray *findings, const char *check, enum bf_isa isa, bool works, const char *detail)
{
    struct bf_finding finding = {check, isa, works, g_strdup(detail)};
    g_array_append_val(findings, finding);
}

static void examine_counters(GArray *findings)
{
    struct bf_error err;
    struct bf_counters *counters = bf_counters_new(&err);
    const char *working = bf_kernel_number("/proc/sys/kernel/nmi_watchdog") == 1
                              ? "the NMI watchdog holds one counter, so events take more turns"
                              : "a test loop was counted";
    add(findings, "counters", BF_ISA_UNKNOWN, counters, counters ? working : err.message);
    bf_counters_free(counters);

    struct bf_pmus pmus;
    bf_pmus_discover("", &pmus);
    for (unsigned i = 0; i < pmus.count; i++) {
        g_autofree char *capability = bf_capability_describe(&pmus.pmus[i]);
        add(findings, "pmu", BF_ISA_UNKNOWN, *pmus.pmus[i].name, capability);
    }
}

static void examine_trace(GArray *findings, enum bf_isa isa)
{
    struct bf_error err;
    const struct bf_emulator *qemu = bf_emulator_find(isa, &err);
    add(findings, "trace", isa, qemu, qemu ? qemu->path : err.message);
    if (qemu && !qemu->gives_board_time)
        add(findings, "board-time", isa, false,
            "this QEMU's clocks and waits cannot be replaced on this machine, so a program that has threads or waits "
            "gets the verdict unknown; use Debian 12's QEMU on a 64-bit host that lets a program change its own code");
}

static void examine_tool(GArray *findings, const char *check, enum bf_isa isa, const char *tool, const char *fix)
{
    g_autofree char *path = g_find_program_in_path(tool);
    g_autofree char *missing = g_strdup_printf("%s is not on PATH; %s", tool, fix);
    add(findings, check, isa, path, path ? path : missing);
}

static void examine_compiler(GArray *findings, enum bf_isa isa)
{
    const struct bf_arch *arch = bf_arch(isa);
    g_autofree char *compiler = g_strconcat(arch->triplet, "-gcc", NULL);
    g_autofree char *fix =
        g_strdup_printf("run 'sudo apt install gcc-%s libc6-dev-%s-cross'", arch->triplet, arch->userland);
    examine_tool(findings, "cross", isa, compiler, fix);
}

GArray *bf_doctor_examine(void)
{
    GArray *findings = g_array_new(FALSE, FALSE, sizeof(struct bf_finding));
    g_array_set_clear_func(findings, clear_finding);
    examine_counters(findings);
    BF_FOR_EACH_ISA (isa)
        examine_trace(findings, isa);
    add(findings, "time", BF_ISA_UNKNOWN, true, "needs nothing");
    examine_tool(findings, "sysroot", BF_ISA_UNKNOWN, "apt-get",
                 "give --sysroot the root folder of a board's image or SDK instead");
    BF_FOR_EACH_ISA (isa)
        if (bf_arch(isa)->is_target)
            examine_compiler(findings, isa);
    return findings;
}

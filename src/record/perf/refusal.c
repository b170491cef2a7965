#include "record/perf/refusal.h"

#include <errno.h>

int bf_refusal_explain(const struct bf_refusal *refusal, struct bf_error *err)
{
    int cause = refusal->cause;
    int highest_level = refusal->needs_kernel ? 1 : 2;
    if (cause == EMFILE || cause == ENFILE)
        return bf_error_set(err, "no file descriptors are left for the counters; raise 'ulimit -n'");
    /* First, since no permission would help. */
    if (!refusal->pmu_listed || cause == ENOENT || cause == ENODEV || cause == EOPNOTSUPP)
        return bf_error_set(err, "this machine has no hardware counters (PMU); turn them on in the virtual machine's "
                                 "settings or the board's device tree, or use --method trace");
    if (cause == EACCES && refusal->paranoid > highest_level)
        return bf_error_set(err,
                            "no permission to count: kernel.perf_event_paranoid is %.0f%s; run "
                            "'sudo sysctl kernel.perf_event_paranoid=%d'",
                            refusal->paranoid,
                            refusal->needs_kernel ? ", and this core cannot leave the kernel out" : "", highest_level);
    if (refusal->under_seccomp && (cause == EPERM || cause == ENOSYS || cause == EACCES))
        return bf_error_set(err, "no permission to count: a container's seccomp filter forbids it; run on the host, "
                                 "or start the container with --cap-add PERFMON (SYS_ADMIN in older versions)");
    if (cause == EPERM || cause == EACCES)
        return bf_error_set(err, "no permission to count: a security policy forbids perf_event_open; run boardfit as "
                                 "root, or use --method trace");
    return bf_error_set(err, "the kernel refuses to count: %s; stop any other profiler, or use --method trace",
                        g_strerror(cause));
}

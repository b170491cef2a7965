"""Each warning of an import, raised by a report, and what it does to the verdicts."""

import pytest

HEAD, TAIL = "Performance counter stats for './a':\n", "2.000000000 seconds time elapsed\n"
WIDE = "Performance counter stats for 'system wide':\n"
CLOCK, COUNTS = "2000.00 msec task-clock\n", "9,000,000,000 instructions\n6,000,000,000 cycles\n"
CLEAN, TIMES = HEAD + CLOCK + COUNTS + TAIL, "real 2.00\nuser 2.00\nsys 0.00\n"
HYPERFINE = "Benchmark 1: ./a (1 run)\nValue\nWall Time 2.000 s\nUser time 2.000 s\nSystem time 0.0 ms\n"
FITS, RUN, SLOW = "fits of any demand", "fits of the whole run", "too-slow"


def in_cgroups(*names):
    return WIDE + "".join(f"{row} {name}\n" for name in names for row in (CLOCK + COUNTS).splitlines()) + TAIL


CASES = [
    (None, CLEAN, set()),
    ("import-several-reports", CLEAN * 2, set()),
    ("import-several-times", TIMES * 2, set()),
    ("perf-not-supported", HEAD + COUNTS + "<not supported> branches\n" + TAIL, set()),
    ("perf-not-counted", HEAD + COUNTS + "<not counted> branches\n" + TAIL, set()),
    ("perf-zero-counts", HEAD + CLOCK + "0 instructions\n" + TAIL, set()),
    ("perf-raw-events", HEAD + COUNTS + "5 r08\n" + TAIL, set()),
    ("perf-kernel-only", HEAD + CLOCK + "5 instructions:k\n" + TAIL, set()),
    ("perf-user-only", CLEAN.replace("instructions", "instructions:u"), set()),
    ("perf-multiplexed", CLEAN.replace("instructions", "instructions (50.00%)"), set()),
    ("perf-hybrid-cores", HEAD + "9000000000 cpu_core/instructions/ (60.00%)\n"
     "4000000000 cpu_atom/instructions/ (40.00%)\n" + TAIL, set()),
    ("perf-shares-overlap", HEAD + "9000000000 cpu_core/instructions/\n4000000000 cpu_atom/instructions/\n" + TAIL,
     {FITS, RUN}),
    ("perf-system-wide", WIDE + COUNTS + TAIL, {SLOW}),
    ("perf-system-wide", in_cgroups("/"), {SLOW}),
    ("perf-some-cpus", WIDE.replace("system wide", "CPU(s) 0-1") + COUNTS + TAIL, {FITS, RUN, SLOW}),
    ("perf-cgroup", in_cgroups("3fa9c1"), {RUN}),
    ("perf-several-cgroups", in_cgroups("pods/" * 20 + "a", "pods/" * 20 + "b"), {RUN, SLOW}),
    ("perf-attached", CLEAN.replace("'./a'", "process id '7'"), {RUN}),
    ("perf-speculative-events", HEAD + COUNTS + "2000000000 ld_spec\n" + TAIL, set()),
    ("perf-64-bit-assumed", CLEAN.replace("instructions", "inst_retired"), set()),
    ("unknown-host-board", CLEAN.replace("instructions", "inst_retired"), set()),
    ("assumed-host-board", CLEAN.replace("instructions", "armv8_cortex_a53/inst_retired/"), set()),
    ("jmh-whole-jvm", "Perf stats:\n" + CLOCK + COUNTS + TAIL, {RUN}),
    ("valgrind-simulated", "==1== I refs: 9,000,000,000\n==1== Branches: 900,000,000 (8 cond + 1 ind)\n", set()),
    ("macos-counts", "2.00 real 2.00 user 0.00 sys\n9000000000 instructions retired\n", set()),
    ("busybox-peak-memory", "User time (seconds): 2.00\nSystem time (seconds): 0.00\n"
     "Elapsed (wall clock) time (h:mm:ss or m:ss): 0m 2.00s\n", set()),
    ("import-truncated", HEAD + COUNTS, {FITS, RUN}),
    ("import-command-failed", "Command exited with non-zero status 1\n" + TIMES, {FITS, RUN}),
    ("import-time-only", TIMES, set()),
    ("assumed-host", TIMES, set()),
    ("hyperfine-broken-json", TIMES + '{"results": [{"command": "./a", ', set()),
    ("hyperfine-partial-counts", HYPERFINE + "CPU cycles 0.9 B\nInstructions 1.2 B\n", set()),
    ("import-not-utf8", CLEAN.replace("./a", "./caf\xe9"), set()),
]
DEMANDS = {FITS: ("--realtime=10h", "fits"), RUN: ("--deadline=10h", "fits"), SLOW: ("--deadline=1ms", "too-slow")}


@pytest.mark.parametrize("warning, report, forbidden", CASES, ids=[str(case[0]) for case in CASES])
def test_effect(boardfit, warning, report, forbidden):
    boardfit("import", "-", "-o", "a.bfp", input=report.encode("latin-1"), text=False)
    for demand in DEMANDS if forbidden else (RUN, SLOW):
        option, verdict = DEMANDS[demand]
        answer = boardfit.json("estimate", "a.bfp", "--board=raspberry-pi-5", "--peak-memory=10MiB", option)
        assert warning in answer["warning_ids"] if warning else answer["warning_ids"] == []
        assert answer["estimates"][0]["verdict"] == ("unknown" if demand in forbidden else verdict), demand

"""Record the suite's workloads with boardfit, in each of the four modes."""

import os
import re
import resource
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from workloads import TRACED_MODES, Group, Row, command, driver, run

OLDEST_FIRST = [f"cortex-a{number}" for number in (8, 9, 5, 7, 15, 17, 53, 35, 57, 72, 73)]


class Recording(NamedTuple):
    """Published rates leave start-up out, so where a workload has a count, a run of one unit is subtracted."""

    whole: Path
    start_up: Path | None


def user_seconds(argv: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    run(*argv)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def simulate_counters(argv: list[str], report: Path) -> Path:
    """Write what `perf stat -d` would print, for a host with no PMU: cachegrind's counts and a native run's time."""
    run("valgrind", "--tool=cachegrind", "--cache-sim=yes", "--branch-sim=yes", f"--cachegrind-out-file={report}",
        *argv)
    fields = dict(re.findall(r"^(events|summary): (.*)", report.read_text(), re.M))
    n = dict(zip(fields["events"].split(), map(int, fields["summary"].split())))
    hertz = 1e9 / min(user_seconds([str(driver("host")), "chain", "-", "0", str(10**9)]) for _ in range(3))
    started = time.monotonic()
    user = max(min(user_seconds(argv) for _ in range(3)), 1e-3)
    elapsed = (time.monotonic() - started) / 3
    events = {"cycles": round(user * hertz), "instructions": n["Ir"], "branches": n["Bc"] + n["Bi"],
              "branch-misses": n["Bcm"] + n["Bim"], "L1-dcache-loads": n["Dr"], "L1-dcache-stores": n["Dw"],
              "L1-dcache-load-misses": n["D1mr"], "LLC-load-misses": n["DLmr"]}
    lines = [" Performance counter stats for 'workload':", "", f"{user * 1e3:18.2f} msec task-clock:u",
             *(f"{count:18,}      {name}:u" for name, count in events.items()), "",
             f"{elapsed:18.9f} seconds time elapsed", "", f"{user:18.9f} seconds user", f"{0:18.9f} seconds sys"]
    report.write_text("\n".join(lines) + "\n")
    return report


def age(case: Row) -> int:
    """One recording serves a group of cases, so it is made for the core with the fewest features."""
    return OLDEST_FIRST.index(case["core"]) if case["core"] in OLDEST_FIRST else len(OLDEST_FIRST)


def has_counters(boardfit: Path, profile: Path) -> bool:
    probe = [str(boardfit), "record", "--method", "counters", "-o", str(profile), "--", "true"]
    return subprocess.run(probe, capture_output=True).returncode == 0


def record_one(boardfit: Path, mode: str, group: Group, job: tuple[Path, list[str]], profile: Path) -> None:
    root, argv = job
    if mode == "counters" and not has_counters(boardfit, profile):
        run(boardfit, "import", simulate_counters(argv, profile.with_suffix(".txt")), "-o", profile)
        return
    options = ["--method", "trace", "--for", min(group.cases, key=age)["board"]]
    options = (options if mode in TRACED_MODES else ["--method", mode]) + ["--sysroot", str(root)] * (mode == "arm")
    run(boardfit, "record", *options, "-o", profile, "--", *argv)


def record(boardfit: Path, mode: str, groups: list[Group], folder: Path) -> list[Recording]:
    """One recording for each group. Profiles that `folder` already has are used as they are."""
    folder.mkdir(parents=True, exist_ok=True)
    recordings = []
    # Native times are taken one at a time.
    with ThreadPoolExecutor(os.cpu_count() if mode in TRACED_MODES else 1) as pool:
        jobs = []
        for group in groups:
            count = int(group.workload["count"] or 0)
            arch = group.cases[0]["userland"] if mode == "arm" else "host"
            name = f"{group.name}.{mode}"
            recording = Recording(folder / f"{name}.bfp", folder / f"{name}.start-up.bfp" if count else None)
            recordings.append(recording)
            for profile, units in ((recording.whole, count + 1), (recording.start_up, 1)):
                if profile and not profile.exists():
                    jobs.append((group, command(group.workload, arch, units), profile))
        pending = [pool.submit(record_one, boardfit, mode, *job) for job in jobs]
    for future in pending:
        future.result()
    return recordings

"""What counts as a program's memory, and what locking it does."""

import os
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import COMPILERS, Boardfit

MIB = 1 << 20
LOCK_LIMIT_MIB = 8
NOBODY = 65534


def mostly_long(quick, cases):
    return cases[:quick] + [pytest.param(*case, marks=pytest.mark.long) for case in cases[quick:]]


def figure(boardfit, name, profile="run.bfp"):
    shown = boardfit.json("show", profile)
    return shown.get("figures", shown)[name] / MIB


@pytest.fixture(scope="module")
def locking(build):
    """locking(ISA, STEPS) traces as a user with a limit: a tracer that fails here would else take all of the RAM."""
    limit = LOCK_LIMIT_MIB * MIB
    if 0 <= resource.getrlimit(resource.RLIMIT_MEMLOCK)[1] < limit:
        pytest.skip("the limit on locked memory is too low")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        boardfit = Boardfit(folder)
        home = Path(boardfit.path).parent
        for file in "boardfit", "boardfit.db", "boardfit-plugin.so":
            shutil.copy(home / file if (home / file).exists() else home / "../lib/boardfit" / file, folder)
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}

        def trace(isa, steps, limit=limit):
            program = shutil.copy(build("memory_use.c", isa), folder)
            done = subprocess.run(["prlimit", f"--memlock={limit}", folder / "boardfit", "record", "--method", "trace",
                                   "-o", "run.bfp", "--", program, *steps.split()], cwd=folder, check=True, text=True,
                                  stdout=subprocess.PIPE, env={**boardfit.env, "HOME": name}, **user)
            return done.stdout.split(), figure(boardfit, "peak_memory_bytes")

        yield trace


@pytest.mark.parametrize("isa", COMPILERS)
def test_mlockall_locks_the_program_alone_and_keeps_to_its_limit(locking, isa):
    failures, peak = locking(isa, "lock-nothing lock-all 4 map double 5 map heap unlock-all map lock-current")
    assert failures == ["lock-nothing:EINVAL", "double:EAGAIN", "map:EAGAIN", "heap:ENOMEM", "lock-current:ENOMEM"]
    assert 4 < peak < 6


@pytest.mark.parametrize("steps, expected, least_mib", mostly_long(2, [
    ("fork lock-all 6 map map", ["map:EAGAIN"], 6),
    ("6 map lock-current", [], 6), ("lock-future 6 heap", [], 6), ("6 map lock", [], 6), ("6 map-file lock", [], 6),
    ("lock-all 6 reserve", [], 0), ("lock-all 6 reserve allow", [], 6), ("6 map lock-on-fault", [], 0),
    ("lock-on-fault 6 map-file read", [], 6), ("9 reserve lock-all", ["lock-all:ENOMEM"], 0),
    ("lock-future fork 64 map", [], 0), ("lock-future exec 64 map", [], 0),
    ("exec lock-all 6 map map", ["map:EAGAIN"], 6)]))
def test_locked_pages_are_resident(locking, steps, expected, least_mib):
    failures, peak = locking("aarch64", steps)
    assert failures == expected and least_mib <= peak < least_mib + 2


def test_a_process_that_may_lock_nothing_is_told_so(locking):
    assert locking("aarch64", "lock-future", limit=0)[0] == ["lock-future:EPERM"]


@pytest.mark.parametrize("isa, steps, mib", mostly_long(3, [
    ("arm", "map-populated", 32), ("x86_64", "map populate", 32), ("aarch64", "map read", 0),
    ("aarch64", "map-populated discard map write", 32),
    ("aarch64", "map-populated map write unmap", 64), ("aarch64", "map-populated-read-only map populate-read", 0),
    ("arm", "map-file read", 0), ("aarch64", "map-file read unmap 16 map write unmap", 16),
    ("aarch64", "map-shared populate-read", 32), ("arm", "map-memfd write", 32),
    ("aarch64", "attach write detach attach write", 32), ("aarch64", "map-shared write-quarters", 32),
    ("aarch64", "map-shared write-in-four", 32), ("aarch64", "map write fork map write", 64),
    ("aarch64", "map-populated fork read", 32), ("aarch64", "map-shared write fork map-shared write", 64)]))
def test_a_trace_counts_the_pages_that_must_stay_in_ram(boardfit, build, isa, steps, mib):
    boardfit.record(build("memory_use.c", isa), 32, *steps.split())
    assert mib <= figure(boardfit, "peak_memory_bytes") < mib + 2

"""Warnings about recordings that would mislead, each from a real run and beside one that deserves none."""

import os
import shutil
import subprocess
import sys

import pytest
from conftest import COMPILERS, HOST_ISA, PROGRAMS, long

pytestmark = pytest.mark.usefixtures("calibrated")

# This depends on the kernel's settings, not on the program.
OF_THE_MACHINE = {"threads-missed"}


def by_id(document):
    return dict(zip(document["warning_ids"], document["warnings"], strict=True))


def warnings(boardfit, *command, method="time"):
    return by_id(boardfit.json("show", boardfit.record(*command, method=method)))


def verdicts(boardfit):
    """Of the last recording, against a loose deadline and a tight one."""
    return [boardfit.json("estimate", "run.bfp", "--board", "raspberry-pi-4b", "--deadline", deadline)
            ["estimates"][0]["verdict"] for deadline in ("1h", "1us")]


def linked(folder, *flags):
    subprocess.run([COMPILERS[HOST_ISA], PROGRAMS / "chores.c", *flags, "-o", folder / "chores"], check=True)
    return folder / "chores"


@pytest.mark.parametrize("method, millions", [("time", 200), ("trace", 3)])
def test_a_sound_recording_has_no_warning(boardfit, build, method, millions):
    assert warnings(boardfit, build("chores.c"), "work", millions, method=method).keys() <= OF_THE_MACHINE


@pytest.mark.parametrize("isa", ["x86_64", "aarch64", long("arm")])
def test_a_trace_shows_an_unoptimised_build(boardfit, build, isa):
    assert "unoptimised-build" in warnings(boardfit, build("chores.c", isa, "-O0"), "work", 1, method="trace")
    assert verdicts(boardfit) == ["fits", "unknown"]
    optimised = build("chores.c", isa, "-fno-omit-frame-pointer")
    assert "unoptimised-build" not in warnings(boardfit, optimised, "work", 1, method="trace")
    assert verdicts(boardfit) == ["fits", "too-slow"]


def test_the_file_shows_an_unoptimised_build_even_stripped_or_static(boardfit, build, tmp_path):
    assert "unoptimised-build" in warnings(boardfit, linked(tmp_path, "-O0", "-s"))
    assert "unoptimised-build" in warnings(boardfit, build("chores.c", HOST_ISA, "-O0"))
    assert "unoptimised-build" not in warnings(boardfit, linked(tmp_path, "-O2", "-fno-omit-frame-pointer"))


@pytest.mark.parametrize("flag, warning, name", [("-fsanitize=undefined", "sanitizer-build", "UBSan"),
                                                 ("--coverage", "coverage-build", "coverage")])
def test_an_instrumented_build_is_named(boardfit, tmp_path, flag, warning, name):
    assert name in warnings(boardfit, linked(tmp_path, "-O2", "-s", flag))[warning]
    assert verdicts(boardfit) == ["fits", "unknown"]


def test_asans_shadow_memory_is_not_blamed_on_the_program(boardfit, tmp_path):
    assert "ASan" in warnings(boardfit, linked(tmp_path, "-O2", "-s", "-fsanitize=address"), "work", 100)[
        "sanitizer-build"]
    for deadline, cause in ("1h", "sanitizer-mapping"), ("1us", "sanitizer-build"):
        answer = boardfit.json("estimate", "run.bfp", "--board", "cubieboard2", "--deadline", deadline)
        [row] = answer["estimates"]
        assert (row["verdict"], row["reason"]) == ("unknown", (by_id(answer) | by_id(row))[cause])


@pytest.mark.long
@pytest.mark.skipif(not shutil.which("clang"), reason="needs clang")
@pytest.mark.parametrize("target", [["aarch64-linux-gnu"], ["arm-linux-gnueabihf", "-marm"],
                                    ["arm-linux-gnueabihf", "-mthumb"], ["x86_64-linux-gnu"]], ids=" ".join)
@pytest.mark.parametrize("level", ["-O0", "-Os"])
def test_clang_is_unoptimised_only_at_level_0(boardfit, tmp_path, target, level):
    subprocess.run(["clang", "-target", *target, level, "-static", PROGRAMS / "chores.c", "-o", tmp_path / "chores"],
                   check=True)
    found = warnings(boardfit, tmp_path / "chores", "work", 1, method="trace")
    assert ("unoptimised-build" in found) == (level == "-O0")


def test_a_trace_finds_an_instrumented_child(boardfit, tmp_path):
    program = linked(tmp_path, "-O2", "--coverage")
    assert "coverage-build" in warnings(boardfit, "sh", "-c", f"{program} work 1", method="trace")


@pytest.mark.long
@pytest.mark.skipif(not shutil.which("rustc"), reason="needs rustc")
@pytest.mark.parametrize("level", ["0", "3", "z"])
def test_only_a_debug_build_of_rust_is_unoptimised(boardfit, tmp_path, level):
    source = 'fn main() { println!("{}", (0..1000000u64).map(std::hint::black_box).sum::<u64>()); }'
    subprocess.run(["rustc", f"-Copt-level={level}", "-o", tmp_path / "sums", "-"], input=source, text=True, check=True)
    assert ("unoptimised-build" in warnings(boardfit, tmp_path / "sums", method="trace")) == (level == "0")


@pytest.mark.parametrize("method", ["time", "trace"])
def test_short_and_waiting_runs(boardfit, build, method):
    program = build("chores.c")
    assert "short-run" in warnings(boardfit, program, method=method)
    assert verdicts(boardfit) == ["fits", "too-slow"]
    assert "(0." in warnings(boardfit, program, "sleep", method=method)["mostly-waits"]


def test_bytes_that_a_native_run_cannot_place_are_mentioned(boardfit):
    assert "80 MB" in warnings(boardfit, "dd", "if=/dev/zero", "of=/dev/null", "bs=1MB", "count=40",
                               method="time")["heavy-io"]


@pytest.mark.long
def test_an_interpreter_that_only_starts(boardfit):
    assert "mostly-start-up" in warnings(boardfit, sys.executable, "-I", "-c", "import re", method="trace")


def test_queueing_for_a_busy_core_is_not_taken_for_waiting(boardfit, build):
    program, everywhere = build("chores.c"), os.sched_getaffinity(0)
    boardfit.record("true", method="time")
    os.sched_setaffinity(0, {min(everywhere)})
    rivals = [subprocess.Popen([program, "work", "100000"]) for _ in range(2)]
    try:
        shown = boardfit.json("show", boardfit.record(program, "work", 200, method="time"))
    finally:
        os.sched_setaffinity(0, everywhere)
        for rival in rivals:
            rival.kill()
            rival.wait()
    if not os.path.exists("/proc/self/schedstat"):
        assert shown["queued_seconds"] is None
        return
    # Three programs share one core, so each queues for two thirds of the time, or more.
    assert shown["queued_seconds"] > 0.5 * shown["elapsed_seconds"]
    assert "mostly-waits" not in shown["warning_ids"]


def test_an_import_is_checked_too(boardfit):
    boardfit("import", "-", "-o", "a.bfp", input="real 0m9.000s\nuser 0m0.010s\nsys 0m0.000s\n")
    found = by_id(boardfit.json("estimate", "a.bfp", "--board", "raspberry-pi-4b"))
    assert "short-run" in found and "8.99 s" in found["mostly-waits-or-queues"]

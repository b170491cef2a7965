"""Warnings about recordings that would mislead, each from a real run and beside one that deserves none."""

import os
import subprocess
import sys

import pytest
from conftest import COMPILERS, HOST_ISA, PROGRAMS

CAVEATS = ("unoptimised", "sanitizer", "too short", "start-up", "mostly waits", "storage is not", "not modelled")


def said(boardfit, *command, method="time"):
    return " ".join(boardfit.json("show", boardfit.record(*command, method=method))["warnings"])


def linked(folder, *flags):
    subprocess.run([COMPILERS[HOST_ISA], PROGRAMS / "chores.c", *flags, "-o", folder / "chores"], check=True)
    return folder / "chores"


@pytest.mark.parametrize("method, millions", [("time", 200), ("trace", 3)])
def test_a_sound_recording_has_no_caveat(boardfit, build, method, millions):
    warnings = said(boardfit, build("chores.c"), "work", millions, method=method)
    assert not [caveat for caveat in CAVEATS if caveat in warnings]


@pytest.mark.parametrize("isa", COMPILERS)
def test_a_trace_shows_an_unoptimised_build(boardfit, build, isa):
    assert "unoptimised" in said(boardfit, build("chores.c", isa, "-O0"), "work", 1, method="trace")
    assert "unoptimised" not in said(boardfit, build("chores.c", isa, "-fno-omit-frame-pointer"), "work", 1,
                                     method="trace")


def test_the_file_shows_an_unoptimised_build_even_stripped_or_static(boardfit, build, tmp_path):
    assert "unoptimised" in said(boardfit, linked(tmp_path, "-O0", "-s"))
    assert "unoptimised" in said(boardfit, build("chores.c", HOST_ISA, "-O0"))
    assert "unoptimised" not in said(boardfit, linked(tmp_path, "-O2", "-fno-omit-frame-pointer"))


@pytest.mark.parametrize("flag, name", [("-fsanitize=address", "ASan"), ("-fsanitize=undefined", "UBSan"),
                                        ("--coverage", "coverage counters")])
def test_an_instrumented_build_is_named(boardfit, tmp_path, flag, name):
    assert name in said(boardfit, linked(tmp_path, "-O2", flag))


@pytest.mark.parametrize("method", ["time", "trace"])
def test_short_waiting_and_writing_runs(boardfit, build, method):
    program = build("chores.c")
    assert "too short" in said(boardfit, program, method=method)
    assert "mostly waits (0." in said(boardfit, program, "sleep", method=method)
    assert "reads and writes 64 MB, and storage is not modelled" in said(boardfit, program, "write", method=method)


@pytest.mark.long
def test_an_interpreter_that_only_starts(boardfit):
    assert "seems to be mostly start-up" in said(boardfit, sys.executable, "-I", "-c", "import re", method="trace")


@pytest.mark.parametrize("library, hardware", [("OpenCL", "a GPU"), ("rknnrt", "an NPU"), ("va", "a hardware codec")])
def test_a_program_that_links_an_accelerator(boardfit, tmp_path, library, hardware):
    subprocess.run([COMPILERS[HOST_ISA], "-shared", "-xc", "/dev/null", "-o", tmp_path / f"lib{library}.so"],
                   check=True)
    program = linked(tmp_path, "-O2", f"-L{tmp_path}", f"-Wl,-rpath,{tmp_path},--no-as-needed", f"-l{library}")
    assert f"seems to use {hardware}" in said(boardfit, program)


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
    assert "mostly waits" not in " ".join(shown["warnings"])


def test_an_import_has_caveats_too(boardfit):
    boardfit("import", "-", "-o", "a.bfp", input="real 0m9.000s\nuser 0m0.010s\nsys 0m0.000s\n")
    warnings = " ".join(boardfit.json("estimate", "a.bfp")["warnings"])
    assert "too short" in warnings and "mostly waits (8.99 s)" in warnings

"""Regions and iterations that a program marks."""

import os
import subprocess

import pytest

from conftest import COMPILERS, ROOT, long
from traces import FOUR_CORES, TWO_CORES, estimate, tracer

MIB = 1 << 20
trace = tracer("marks.c")


@pytest.mark.parametrize("isa, flags", [("aarch64", ()), ("x86_64", ()), ("arm", ()), long("arm", ("-marm",))])
def test_only_the_region_is_measured(boardfit, build, isa, flags):
    program = build("marks.c", isa, *flags)
    whole = boardfit.json("show", boardfit.record(program, "worker", 2))["instructions"]
    nothing = boardfit.json("show", boardfit.record(program, "worker", 0))["instructions"]
    shown = boardfit.json("show", boardfit.record(program, "region", 5))
    assert shown["instructions"] == pytest.approx(whole - nothing, abs=500)
    assert not shown["partial"] and "marked-region" in shown["warning_ids"]


@pytest.mark.long
def test_a_region_takes_in_other_threads(trace):
    found = trace("threaded_region", 5).estimate()
    assert found["instructions"] == pytest.approx(trace("equal", 5).estimate()["instructions"], rel=0.01)
    assert found["load"]["board"] > 0.85


@pytest.mark.parametrize("case, number, units, parallelism", [
    ("regions_in_a_loop", 1, 3 * 2, 1), long("regions_in_turn", 1, 4 * 2, 1), long("brief_regions", 0, 2, 1),
    long("overlapping_regions", 10, 4 * 10, 4), ("pool_regions", 1, 5 * 4, 4)])
def test_regions_add_up(trace, case, number, units, parallelism):
    unit = trace("region").estimate()
    found = trace(case, number).estimate()
    assert found["instructions"] == pytest.approx(units * unit["instructions"] / 2, rel=0.03)
    assert found["seconds"] == pytest.approx(units * unit["seconds"] / 2 / parallelism, rel=0.15)


def test_a_region_with_no_branch_in_it_counts(trace):
    assert 100 * 50 <= trace("branchless_regions").show()["instructions"] < 100 * 70


def test_the_kernels_work_and_the_sleeps_of_regions_add_up(trace):
    run = trace("mixed_regions")
    assert run.total("system_calls") == 10 * 50
    assert run.show()["page_faults"] * 4096 / MIB == pytest.approx(10, rel=0.25)
    assert run.estimate()["sleep_seconds"] == pytest.approx(10 * 0.01, rel=0.01)


@pytest.mark.long
def test_a_script_that_leaves_out_the_first_beginning_adds_up_too(boardfit, build):
    work = f"{build('marks.c')} worker 20"
    script = f"{work}; [ -r /boardfit/end ]; {work}; [ -r /boardfit/begin ]; {work}"
    twice, once = (estimate(boardfit, boardfit.record("sh", "-c", each)) for each in (script, work))
    assert twice["user_seconds"] == pytest.approx(2 * once["user_seconds"], rel=0.1)


def test_iterations_give_median_p99_and_worst(boardfit, trace):
    run = trace("iterations")
    each = run.estimate()["iterations"]
    assert each["count"] == 200
    assert each["p99_seconds"] / each["median_seconds"] == pytest.approx(4, rel=0.02)
    assert each["worst_seconds"] / each["median_seconds"] == pytest.approx(10, rel=0.02)
    assert each["cpu_seconds"] / each["median_seconds"] == pytest.approx((197 + 8 + 10) / 200, rel=0.02)
    for factor, verdict in (3, "fits"), (1 / 3, "too-slow"):
        answer = boardfit.json("estimate", run.profile, "--board", FOUR_CORES, "--deadline",
                               f"{factor * each['worst_seconds']:f}s")
        assert answer["estimates"][0]["verdict"] == verdict


@pytest.mark.long
def test_an_iteration_shares_its_threads_among_the_cores(trace):
    run = trace("parallel_iterations", 10)
    for board, cores in (TWO_CORES, 2), (FOUR_CORES, 4):
        each = run.estimate(board)["iterations"]
        assert each["count"] == 5
        assert each["cpu_seconds"] / each["median_seconds"] == pytest.approx(cores, rel=0.1)


def test_waits_between_an_iterations_marks_count(trace):
    found = trace("waiting_iterations").estimate()
    each = found["iterations"]
    assert each["count"] == 10 and each["cpu_seconds"] == pytest.approx(found["user_seconds"] / 10, rel=0.05)
    for figure in "median_seconds", "worst_seconds":
        assert each[figure] == pytest.approx(0.003 + each["cpu_seconds"], abs=0.0001)


def test_with_no_end_mark_the_sleep_until_the_next_tick_is_left_out(trace):
    found = trace("open_iterations", isa="x86_64").estimate()
    assert found["seconds"] == pytest.approx(0.1, rel=0.01)
    assert found["iterations"]["worst_seconds"] == pytest.approx(found["user_seconds"] / 10, rel=0.05)


def test_a_rare_iteration_that_misses_the_caches_is_the_worst(trace):
    run = trace("rare_misses")
    found = run.estimate()
    each = found["iterations"]
    # 50,000 dependent loads: of 4 to 8 cycles with their addressing, or of 80 to 250 ns from DRAM.
    assert 4 <= each["median_seconds"] / 50000 * found["mhz"] * 1e6 <= 8
    assert 80e-9 < each["p99_seconds"] / 50000 <= each["worst_seconds"] / 50000 < 250e-9
    assert run.total("seconds", "world") == pytest.approx(found["seconds"], rel=0.15)


def test_the_worst_of_very_many_iterations_is_kept(trace):
    run = trace("many_iterations", 30000)
    each = run.estimate()["iterations"]
    assert each["count"] == 30000 > run.total("stretches")
    assert each["p99_seconds"] == pytest.approx(each["median_seconds"], rel=0.05)
    assert each["worst_seconds"] / each["median_seconds"] == pytest.approx(100, rel=0.05)


def test_a_script_marks_by_path(boardfit):
    script = "for i in 1 2 3; do [ -r /boardfit/iteration-begin ]; : $((i * i)); done; [ -r /boardfit/end ]; exit 0"
    assert estimate(boardfit, boardfit.record("sh", "-c", script))["iterations"]["count"] == 3


@pytest.mark.parametrize("flags, marks", [((), 4), (("-DBOARDFIT_DISABLE",), 0)])
def test_a_mark_is_one_instruction_or_none(tmp_path, flags, marks):
    source = ('#include "boardfit.h"\nvoid f(void);\nvoid f(void) '
              "{ BOARDFIT_BEGIN(); BOARDFIT_ITERATION_BEGIN(); BOARDFIT_ITERATION_END(); BOARDFIT_END(); }\n")
    subprocess.run([COMPILERS["aarch64"], "-std=c89", "-pedantic", "-Wall", "-Werror", "-O2", *flags,
                    f"-I{ROOT / 'include'}", "-xc", "-c", "-", "-o", tmp_path / "f.o"], input=source, text=True,
                   check=True)
    subprocess.run(["aarch64-linux-gnu-objcopy", "-Obinary", "-j.text", tmp_path / "f.o", tmp_path / "f"], check=True)
    assert os.path.getsize(tmp_path / "f") == 4 * (marks + 1)

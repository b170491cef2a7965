"""Threads, waiting and memory, from real recordings of programs whose shape in time is known."""

import fcntl
import os
import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from conftest import COMPILERS, ROOT

MIB = 1 << 20
PERIOD, CYCLES = 0.01, 30
FOUR_CORES, TWO_CORES = "raspberry-pi-4b", "cubieboard2"


def long(*values):
    return pytest.param(*values, marks=pytest.mark.long)


@pytest.fixture
def trace(boardfit, build):
    def record(case, number=0, isa="aarch64", **options):
        return boardfit.record(build("timeline.c", isa), case, number, **options)
    return record


def estimate(boardfit, profile, board=FOUR_CORES):
    return boardfit.json("estimate", profile, "--board", board)["estimates"][0]


def total(profile, column):
    with closing(sqlite3.connect(profile)) as database:
        return database.execute(f"SELECT sum({column}) FROM threads").fetchone()[0]


def warning_ids(boardfit, profile):
    return boardfit.json("show", profile)["warning_ids"]


def test_four_equal_threads_take_twice_as_long_on_two_cores(boardfit, trace):
    profile = trace("equal", 10)
    # The same core at the same clock.
    two, four = (estimate(boardfit, profile, f"{board}@1000") for board in (TWO_CORES, "orange-pi-pc-plus"))
    assert two["seconds"] / four["seconds"] == pytest.approx(2, rel=0.1)
    assert four["load"]["board"] > 0.9 and four["load"]["busiest_core"] > 0.9


@pytest.mark.long
def test_little_cores_help_but_less_than_big_ones(boardfit, trace):
    profile = trace("equal", 10)
    big, whole = (estimate(boardfit, profile, board) for board in ("rockpro64:cortex-a72", "rockpro64"))
    assert big["seconds"] / 2 < whole["seconds"] < 0.9 * big["seconds"]


@pytest.mark.parametrize("case, parallelism", [
    ("phases", 6 / 3), ("child", 1), ("pipeline", 2), long("big_lock", 1), long("barriers", 4),
    long("socket_turns", 1)])
def test_a_wait_within_the_program_is_a_dependency(boardfit, trace, case, parallelism):
    found = estimate(boardfit, trace(case, 10))
    assert 4 * found["load"]["board"] == pytest.approx(parallelism, rel=0.15)


@pytest.mark.long
def test_a_lock_that_is_held_briefly_does_not_serialise(boardfit, trace):
    assert 4 * estimate(boardfit, trace("small_lock", 10))["load"]["board"] > 3


@pytest.mark.long
def test_a_long_timeline_is_bounded_and_keeps_its_shape(boardfit, trace):
    profile = trace("turns", 10)
    assert total(profile, "system_calls") > 4 * 5000 > 2 * 2048 >= total(profile, "segments")
    assert 4 * estimate(boardfit, profile)["load"]["board"] == pytest.approx(1, rel=0.1)


@pytest.mark.parametrize("case", ["poll_flag", long("poll_child"), long("timed_join"), long("background")])
def test_sleeping_until_others_finish_does_not_add_the_emulators_time(boardfit, trace, case):
    # Each does two equal pieces of work in turn, and the emulator takes several times as long as the board.
    found = estimate(boardfit, trace(case, 40))
    assert 0.95 * found["user_seconds"] < found["seconds"] < 1.1 * found["user_seconds"] + 0.005
    assert found["pacing"]["cycles"] is None


def test_a_sleep_of_a_second_is_a_second_on_every_board(boardfit, trace):
    for found in boardfit.json("estimate", trace("bursts", isa="arm"))["estimates"]:
        if found["verdict"] != "cannot-run":
            assert 1 <= found["seconds_low"] <= found["seconds_high"] < 1.02


@pytest.mark.parametrize("isa", ["arm", long("aarch64"), long("x86_64")])
def test_fixed_sleeps_add_to_the_work(boardfit, trace, isa):
    found = estimate(boardfit, trace("fixed_sleeps", 1, isa))
    assert found["seconds"] == pytest.approx(CYCLES * PERIOD + found["user_seconds"], abs=0.002)
    assert found["pacing"]["cycles"] == CYCLES and found["pacing"]["period_seconds"] is None


@pytest.mark.parametrize("case, isa", [
    ("deadlines", "aarch64"), long("deadlines", "arm"), long("deadlines", "x86_64"), long("timer_file", "arm"),
    long("alarms", "aarch64"), long("alarms", "x86_64")])
def test_a_period_absorbs_the_work(boardfit, trace, case, isa):
    found = estimate(boardfit, trace(case, 1, isa))
    assert found["seconds"] == pytest.approx(CYCLES * PERIOD, rel=0.02)
    assert found["pacing"]["period_seconds"] == pytest.approx(PERIOD, rel=0.001)
    assert found["pacing"]["cpu_seconds"] == pytest.approx(found["user_seconds"] / CYCLES, rel=0.1)
    assert found["load"]["busiest_core"] == pytest.approx(found["pacing"]["cpu_seconds"] / PERIOD, rel=0.03)
    assert found["load"]["board"] == pytest.approx(found["load"]["busiest_core"] / 4, rel=0.001)


@pytest.mark.long
def test_the_worst_stretch_shows_a_surge(boardfit, trace):
    load = estimate(boardfit, trace("surge"))["load"]
    # 95 cycles of one unit and five of four.
    assert load["worst_busiest_core"] / load["busiest_core"] == pytest.approx(4 / 1.15, rel=0.1)


@pytest.mark.parametrize("case, number, warning", [("deadlines", 4, "emulation-overrun"),
                                                   ("remainders", 80, "clock-polling-unmarked")])
def test_an_overrun_is_reported(boardfit, build, case, number, warning):
    # No emulator runs four million instructions in a tenth of a millisecond.
    assert warning in warning_ids(boardfit, boardfit.record(build("timeline.c", "aarch64"), case, number, 100))


def start(boardfit, program, *arguments, options=()):
    return subprocess.Popen([boardfit.path, "record", "--method", "trace", *options, "-o", "run.bfp", "--", program,
                             *arguments], cwd=boardfit.folder, env=boardfit.env, stdin=subprocess.PIPE,
                            stderr=subprocess.DEVNULL, bufsize=0)


def await_file(path):
    for _ in range(3000):
        if path.exists():
            return
        time.sleep(0.01)
    pytest.fail(f"{path} never came")


def test_a_slow_pipe_from_outside_is_not_scaled(boardfit, build):
    began = time.monotonic()
    with start(boardfit, build("timeline.c", "arm"), "drain", "1") as process:
        await_file(boardfit.folder / "ready")
        for _ in range(2):
            time.sleep(0.5)
            process.stdin.write(b"line\n")
        process.stdin.close()
    elapsed = time.monotonic() - began
    fast, slow = (estimate(boardfit, "run.bfp", board) for board in ("raspberry-pi-5", TWO_CORES))
    assert 0.99 < fast["outside_seconds"] < elapsed
    assert slow["seconds"] == pytest.approx(fast["seconds"], abs=0.02)


@pytest.mark.long
def test_input_that_is_ready_is_no_wait(boardfit, build):
    boardfit("record", "--method", "trace", "-o", "run.bfp", "--", build("timeline.c", "aarch64"), "drain", 1,
             input="x" * 40000)
    assert estimate(boardfit, "run.bfp")["outside_seconds"] < 0.01


@pytest.mark.parametrize("case, isa, peak, touched, status", [
    ("touch_thrice", "aarch64", 20, 60, 0), long("touch_thrice", "arm", 20, 60, 0),
    long("touch_thrice", "x86_64", 20, 60, 0), ("touch_statics", "arm", 20, 20, 0),
    long("touch_statics", "x86_64", 20, 20, 0),
    ("touch_and_fork", "aarch64", 40, 40, 0), long("read_zeroes", "aarch64", 20, 20, 0),
    long("touch_heap", "aarch64", 20, 60, 0), ("touch_and_die", "aarch64", 20, 20, 128 + signal.SIGKILL)])
def test_memory_is_the_programs_own(boardfit, trace, case, isa, peak, touched, status):
    shown = boardfit.json("show", trace(case, 20, isa, status=status))
    # Where the host gives out huge pages unasked, each mapping is rounded up to them.
    assert peak <= shown["peak_rss_bytes"] / MIB < peak + 6
    assert touched <= shown["page_faults"] * 4096 / MIB < touched * 1.3


def test_system_calls_and_their_bytes_are_counted(trace):
    profile = trace("read_zeroes", 4)
    assert total(profile, "system_calls") == pytest.approx(1024, abs=30)
    assert total(profile, "kernel_bytes") == pytest.approx(4 * MIB, abs=100)


def test_only_a_clock_of_cpu_time_enters_the_kernel(trace):
    assert total(trace("cpu_clocks"), "system_calls") == pytest.approx(1000, abs=30)


@pytest.mark.parametrize("isa", [long("aarch64"), "arm"])
def test_many_messages_in_one_call_count_by_their_bytes(trace, isa):
    assert total(trace("many_messages", isa=isa), "kernel_bytes") == pytest.approx(3000, abs=100)


@pytest.mark.parametrize("command", [6, long(13), long(11)], ids=["LOCK_PI", "LOCK_PI2", "WAIT_REQUEUE_PI"])
def test_a_priority_inheriting_futex_waits_until_its_deadline(boardfit, trace, command):
    assert estimate(boardfit, trace("priority_timeout", command))["seconds"] == pytest.approx(CYCLES * PERIOD, rel=0.1)


@pytest.mark.parametrize("isa", ["arm", long("aarch64")])
def test_waiting_for_a_file_lock_takes_time(boardfit, build, isa):
    with open(boardfit.folder / "lock", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        with start(boardfit, build("timeline.c", isa), "file_lock"):
            await_file(boardfit.folder / "ready")
            time.sleep(0.5)
            fcntl.lockf(lock, fcntl.LOCK_UN)
    assert estimate(boardfit, "run.bfp")["outside_seconds"] > 0.3


@pytest.mark.parametrize("isa, flags", [("aarch64", ()), ("x86_64", ()), ("arm", ()), long("arm", ("-marm",))])
def test_only_the_region_is_measured(boardfit, build, isa, flags):
    program = build("timeline.c", isa, *flags)
    whole = boardfit.json("show", boardfit.record(program, "worker", 2))["instructions"]
    nothing = boardfit.json("show", boardfit.record(program, "worker", 0))["instructions"]
    shown = boardfit.json("show", boardfit.record(program, "region", 5))
    assert shown["instructions"] == pytest.approx(whole - nothing, abs=500)
    assert not shown["partial"] and "marked-region" in shown["warning_ids"]


@pytest.mark.long
def test_a_region_takes_in_other_threads(boardfit, trace):
    found = estimate(boardfit, trace("threaded_region", 5))
    assert found["instructions"] == pytest.approx(estimate(boardfit, trace("equal", 5))["instructions"], rel=0.01)
    assert found["load"]["board"] > 0.85


@pytest.mark.parametrize("case, number, units, parallelism", [
    ("regions_in_a_loop", 1, 3 * 2, 1), long("regions_in_turn", 1, 4 * 2, 1), long("brief_regions", 0, 2, 1),
    long("overlapping_regions", 2, 4 * 2, 4), ("pool_regions", 1, 5 * 4, 4)])
def test_regions_add_up(boardfit, trace, case, number, units, parallelism):
    unit = estimate(boardfit, trace("region"))
    found = estimate(boardfit, trace(case, number))
    assert found["instructions"] == pytest.approx(units * unit["instructions"] / 2, rel=0.03)
    assert found["seconds"] == pytest.approx(units * unit["seconds"] / 2 / parallelism, rel=0.15)


def test_a_region_with_no_branch_in_it_counts(boardfit, trace):
    assert 100 * 50 <= boardfit.json("show", trace("branchless_regions"))["instructions"] < 100 * 70


def test_the_kernels_work_and_the_sleeps_of_regions_add_up(boardfit, trace):
    profile = trace("mixed_regions")
    assert total(profile, "system_calls") == 10 * 50
    assert boardfit.json("show", profile)["page_faults"] * 4096 / MIB == pytest.approx(10, rel=0.25)
    assert estimate(boardfit, profile)["sleep_seconds"] == pytest.approx(10 * PERIOD, rel=0.01)


@pytest.mark.long
def test_a_script_that_leaves_out_the_first_beginning_adds_up_too(boardfit, build):
    work = f"{build('timeline.c')} worker 20"
    script = f"{work}; [ -r /boardfit/end ]; {work}; [ -r /boardfit/begin ]; {work}"
    twice, once = (estimate(boardfit, boardfit.record("sh", "-c", each)) for each in (script, work))
    assert twice["user_seconds"] == pytest.approx(2 * once["user_seconds"], rel=0.1)


def test_iterations_give_median_p99_and_worst(boardfit, trace):
    profile = trace("iterations")
    each = estimate(boardfit, profile)["iterations"]
    assert each["count"] == 200
    assert each["p99_seconds"] / each["median_seconds"] == pytest.approx(4, rel=0.02)
    assert each["worst_seconds"] / each["median_seconds"] == pytest.approx(10, rel=0.02)
    assert each["cpu_seconds"] / each["median_seconds"] == pytest.approx((197 + 8 + 10) / 200, rel=0.02)
    for factor, verdict in (3, "fits"), (1 / 3, "too-slow"):
        answer = boardfit.json("estimate", profile, "--board", FOUR_CORES, "--deadline",
                               f"{factor * each['worst_seconds']:f}s")
        assert answer["estimates"][0]["verdict"] == verdict


@pytest.mark.long
def test_an_iteration_shares_its_threads_among_the_cores(boardfit, trace):
    profile = trace("parallel_iterations", 2)
    for board, cores in (TWO_CORES, 2), (FOUR_CORES, 4):
        each = estimate(boardfit, profile, board)["iterations"]
        assert each["count"] == 5
        assert each["cpu_seconds"] / each["median_seconds"] == pytest.approx(cores, rel=0.1)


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


@pytest.mark.long
def test_skip_and_duration_measure_a_service_at_its_work(boardfit, trace):
    profile = trace("service", 5, options=["--skip", "2s", "--duration", "1s"])
    found = estimate(boardfit, profile)
    assert found["instructions"] / found["pacing"]["cycles"] == pytest.approx(50000, rel=0.15)
    assert found["seconds"] < 1.2
    shown = boardfit.json("show", profile)
    assert shown["partial"] and shown["exit_status"] is None and "start-skipped" in shown["warning_ids"]


def test_duration_stops_a_native_command_that_will_not_be_asked(boardfit):
    profile = boardfit.record("sh", "-c", "trap '' TERM; sleep 600", method="time", options=["--duration", "0.2s"])
    shown = boardfit.json("show", profile)
    assert shown["partial"] and 0.2 <= shown["elapsed_seconds"] < 60


def test_skip_needs_a_trace_and_something_to_be_left(boardfit, trace):
    refused = boardfit("record", "--method", "time", "--skip", "1s", "-o", "run.bfp", "--", "touch", "ran", status=2)
    assert "--method trace" in refused.stderr and not (boardfit.folder / "ran").exists()
    assert "skip-too-long" in warning_ids(boardfit, trace("worker", options=["--skip", "10m"]))
    answer = boardfit.json("estimate", "run.bfp", "--board", FOUR_CORES, "--deadline", "1000s")
    assert answer["estimates"][0]["verdict"] == "unknown"

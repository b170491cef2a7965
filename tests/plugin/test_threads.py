"""Threads contend for the board's cores, locks and cache lines, and what they do does not depend on the host."""

import os

import pytest

from conftest import long
from traces import FOUR_CORES, TWO_CORES, tracer

trace = tracer("threads.c")
UNITS = 20
# These get more work, so that a fork or a hundred wake-ups are small beside it.
MULTIPLES = {"pipeline": 3, "half_lock": 3}
# One core at one clock.
TWO_A7S, FOUR_A7S = f"{TWO_CORES}@1000", "orange-pi-pc-plus@1000"
shares = {}


@pytest.fixture
def in_shares(trace):
    """in_shares(MODE, ISA, BOARD...) records on the first board, and gives the run's length on each.

    The unit is the time that one thread takes there for one share of the work.
    """
    def measure(mode, isa, *boards):
        multiple = MULTIPLES.get(mode, 1)
        run = trace(mode, multiple * UNITS, isa, board=boards[0])
        for board in boards:
            if (isa, board) not in shares:
                shares[isa, board] = trace("share", UNITS, isa).estimate(board)["user_seconds"]
        lengths = [run.estimate(board)["seconds"] / shares[isa, board] for board in boards]
        return [length / multiple for length in (run.total("seconds", "world") / shares[isa, boards[0]], *lengths)]
    return measure


@pytest.mark.parametrize("mode, isa, on_four, on_two", [
    ("equal", "arm", 1, 2), ("big_lock", "arm", 4, 4), ("spin_lock", "arm", 4, 4), ("uneven_barriers", "arm", 4, 4),
    ("semaphore_turns", "arm", 2, 2), ("long_lock", "arm", 4, 4), long("pipeline", "arm", 1, 1),
    long("inheriting_lock", "x86_64", 4, 4), long("small_lock", "x86_64", 1, 2), long("barriers", "arm", 1, 2),
    long("crowd", "arm", 3, 6), long("phases", "arm", 3, 4), long("child", "arm", 2, 2),
    long("socket_turns", "arm", 2, 2), long("big_lock", "x86_64", 4, 4), long("spin_lock", "x86_64", 4, 4),
    long("inheriting_lock", "arm", 4, 4)])
def test_a_run_is_as_long_as_its_cores_and_dependencies_allow(in_shares, mode, isa, on_four, on_two):
    lived, four, two = in_shares(mode, isa, FOUR_A7S, TWO_A7S)
    assert (lived, four, two) == pytest.approx((on_four, on_four, on_two), rel=0.1)


@pytest.mark.parametrize("mode, length", [("half_lock", 2), ("pinned", 4), long("spin_lock", 4), long("big_lock", 4)])
def test_a_lock_or_a_cpu_that_all_need_sets_the_length(in_shares, mode, length):
    assert in_shares(mode, "aarch64", FOUR_CORES, "raspberry-pi-3b") == pytest.approx([length] * 3, rel=0.1)


def test_a_recording_on_two_cores_shows_the_gain_from_four(in_shares):
    assert in_shares("barriers", "arm", TWO_A7S, FOUR_A7S) == pytest.approx([2, 2, 1], rel=0.1)


@pytest.mark.parametrize("mode, isa", [
    ("spin", "aarch64"), ("yield", "aarch64"), ("poll_flag", "aarch64"), long("spin", "x86_64"), long("spin", "arm"),
    long("yield", "arm"), long("poll_child", "aarch64"), long("timed_join", "aarch64"), long("background", "aarch64")])
def test_waiting_for_a_thread_ends_when_its_work_does_on_any_board(in_shares, mode, isa):
    # The second board is several times as fast, so a wait that was taken for work or for sleep would show.
    assert in_shares(mode, isa, "raspberry-pi-3b", "raspberry-pi-5") == pytest.approx([2] * 3, rel=0.1)


@pytest.mark.parametrize("mode, units, seconds", [("sleepy_lock", 0, 4 * 5 * 0.02), ("sleep_then_join", UNITS, 0.18)])
def test_sleeps_that_await_nothing_last_as_long_on_any_board(trace, mode, units, seconds):
    run = trace(mode, units, "arm")
    for board in FOUR_CORES, TWO_CORES:
        assert run.estimate(board)["seconds"] == pytest.approx(seconds, rel=0.05)


@pytest.mark.parametrize("mode, isa, instructions", [
    ("sum", "aarch64", 4e6), ("delay", "arm", 3e6), ("yielders", "aarch64", 4e6), long("sum", "x86_64", 4e6),
    long("delay", "x86_64", 3e6), long("delay", "aarch64", 3e6), long("sum", "arm", 4e6)])
def test_work_that_looks_like_waiting_is_counted(trace, mode, isa, instructions):
    # A million rounds of at least four instructions, or of three; and two threads of two units each.
    run = trace(mode, 2 if mode == "yielders" else 5, isa)
    found = run.estimate()
    assert run.show()["instructions"] > instructions and found["sleep_seconds"] < 0.05 * found["seconds"]
    # Most of the delay loop has no windows, so it is costed like its thread's start-up, which is slower.
    assert (0.3 if mode == "delay" else 0.7) < run.said["stopwatch"] / found["seconds"] < 1.3


def test_spinning_is_not_counted_as_work(trace):
    assert trace("spin", UNITS).estimate()["user_seconds"] == pytest.approx(
        2 * trace("share", UNITS).estimate()["user_seconds"], rel=0.02)


@pytest.mark.parametrize("isa", ["aarch64", long("x86_64"), long("arm")])
def test_counters_on_one_line_are_slower_than_on_their_own(trace, isa):
    together, apart = (trace(mode, 2, isa) for mode in ("one_line", "own_lines"))
    assert together.estimate()["seconds"] > 2 * apart.estimate()["seconds"]
    for run in together, apart:
        assert run.said["stopwatch"] == pytest.approx(run.estimate()["seconds"], rel=0.15)


@pytest.mark.parametrize("mode, slowdown", [("urgent", 1), ("ordinary", 4)])
def test_real_time_priority_keeps_a_shared_cpu(trace, mode, slowdown):
    run = trace(mode, 4)
    each = run.estimate()["iterations"]
    # Five shares of 4 units, beside the three threads' ten each.
    alone = run.estimate()["user_seconds"] * 5 / 35
    assert (run.said["stopwatch"], each["worst_seconds"]) == pytest.approx([slowdown * alone] * 2, rel=0.1)


def test_a_thread_takes_a_big_core_unless_it_is_pinned_to_a_little_one(trace):
    run = trace("big_and_little", UNITS, board="rockpro64")
    alone = trace("share", UNITS)
    big, little = (alone.estimate(f"rockpro64:cortex-{core}")["user_seconds"] for core in ("a72", "a53"))
    assert run.said.pop("first_cpu") in (4, 5) and little > 1.2 * big
    assert run.said == pytest.approx({"free": big, "little": little, "big": big}, rel=0.03)
    assert run.estimate("rockpro64")["seconds"] == pytest.approx(2 * big + little, rel=0.05)


@pytest.mark.long
def test_little_cores_help_but_less_than_big_ones(trace):
    run = trace("equal", UNITS)
    big, whole = (run.estimate(board)["seconds"] for board in ("rockpro64:cortex-a72", "rockpro64"))
    assert big / 2 < whole < 0.9 * big


@pytest.mark.long
def test_a_long_log_is_bounded_and_keeps_its_shape(trace):
    run = trace("many_turns", UNITS)
    assert run.total("system_calls") > 4 * 20000 and run.total("stretches") < 20000
    assert run.estimate()["seconds"] == pytest.approx(run.total("seconds", "world"), rel=0.15)


@pytest.mark.parametrize("isa", ["aarch64", long("x86_64"), long("arm")])
def test_one_host_core_gives_what_all_do(trace, isa):
    one = trace("medley", 2, isa, wrapper=["taskset", "-c", min(os.sched_getaffinity(0))])
    every = trace("medley", 2, isa)
    assert one.said == pytest.approx(every.said, rel=0.01)
    for board in FOUR_CORES, "rockpro64":
        assert one.estimate(board)["seconds"] == pytest.approx(every.estimate(board)["seconds"], rel=0.01)

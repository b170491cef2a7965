"""Programs that go by the clock: their sleeps and periods, and the work that they drop or cut short."""

import pytest

from conftest import long
from traces import FOUR_CORES, TWO_CORES, tracer

trace = tracer("paces.c")
PERIOD, CYCLES = 0.01, 30
FAST, SLOW = "raspberry-pi-5", f"{FOUR_CORES}@600"


def test_a_sleep_of_a_second_is_a_second_on_every_board(boardfit, trace):
    estimates = boardfit.json("estimate", trace("bursts", isa="arm").profile)["estimates"]
    assert len(estimates) > 10
    for found in estimates:
        if found["verdict"] != "cannot-run":
            assert 1 <= found["seconds_low"] <= found["seconds_high"] < 1.02


@pytest.mark.parametrize("isa", ["arm", long("aarch64"), long("x86_64")])
def test_fixed_sleeps_add_to_the_work(trace, isa):
    run = trace("fixed_sleeps", 1, isa)
    for found in map(run.estimate, (FOUR_CORES, SLOW)):
        assert found["seconds"] == pytest.approx(CYCLES * PERIOD + found["user_seconds"], abs=0.003)
        assert found["pacing"]["cycles"] == CYCLES and found["pacing"]["period_seconds"] is None


@pytest.mark.parametrize("mode, isa", [
    ("deadlines", "aarch64"), ("remainders", "x86_64"), ("timer_file", "arm"), ("alarms", "aarch64"),
    long("deadlines", "arm"), long("deadlines", "x86_64"), long("remainders", "arm"), long("alarms", "x86_64")])
def test_a_period_absorbs_the_work(trace, mode, isa):
    run = trace(mode, 1, isa)
    for found in map(run.estimate, (FOUR_CORES, SLOW)):
        assert found["seconds"] == pytest.approx(CYCLES * PERIOD, rel=0.01)
        assert found["pacing"]["period_seconds"] == pytest.approx(PERIOD, rel=0.001)
        assert found["pacing"]["cpu_seconds"] == pytest.approx(found["user_seconds"] / CYCLES, rel=0.05)
        assert found["load"]["busiest_core"] == pytest.approx(found["pacing"]["cpu_seconds"] / PERIOD, rel=0.02)
        assert found["load"]["board"] == pytest.approx(found["load"]["busiest_core"] / 4, rel=0.001)


def test_the_worst_stretch_shows_a_surge(trace):
    load = trace("surge").estimate()["load"]
    # 95 cycles of one unit and five of four.
    assert load["worst_busiest_core"] / load["busiest_core"] == pytest.approx(4 / 1.15, rel=0.1)


def test_a_player_drops_frames_only_where_the_board_would(trace):
    # A frame is 250,000 rounds of at least two cycles: 0.3 ms of its millisecond on the fast board, and over 1 ms at
    # 400 MHz.
    slow = f"{FOUR_CORES}@400"
    easy, pressed = (trace("player", 10, board=board) for board in (FAST, slow))
    assert easy.said["shown"] == 100 and easy.judge(FAST, "--realtime", "0.11s")[0] == "fits"
    frame_seconds = easy.estimate(slow)["user_seconds"] / 100
    assert pressed.said["shown"] == pytest.approx(0.1 / frame_seconds, abs=2)
    assert easy.judge(slow, "--realtime", "0.11s")[0] == "too-slow"
    for board in slow, FAST:
        verdict, warnings = pressed.judge(board, "--realtime", "0.11s")
        assert verdict != "fits" and "may-shed-work" in warnings


def test_a_loop_that_falls_behind_does_not_fit_a_loose_deadline(trace):
    # Four units are two million cycles or more, which is 20 ms at 100 MHz.
    run = trace("deadlines", 4, "arm")
    assert run.judge(FOUR_CORES, "--deadline", "10s")[0] == "fits"
    verdict, warnings = run.judge(f"{TWO_CORES}@100", "--deadline", "10s")
    assert verdict != "fits" and "core-saturated" in warnings


@pytest.mark.parametrize("mode, isa", [("until_alarm", "arm"), ("until_clock", "x86_64"),
                                       long("until_alarm", "aarch64"), long("until_clock", "aarch64")])
def test_work_for_a_set_time_has_a_verdict_only_on_its_own_board(trace, mode, isa):
    run = trace(mode, isa=isa, board=SLOW)
    assert run.estimate(SLOW)["seconds"] == pytest.approx(0.1, rel=0.03)
    assert run.judge(SLOW, "--deadline", "1s")[0] == "fits"
    for deadline in "1s", "1ms":
        verdict, warnings = run.judge(FAST, "--deadline", deadline)
        assert verdict == "unknown" and "time-limit" in warnings
    assert f"--for {FAST}" in run.estimate(FAST, "--deadline", "1s")["reason"]


def test_work_that_only_times_itself_keeps_its_verdict(trace):
    verdict, warnings = trace("timed_rounds", 530, board=SLOW).judge(FAST, "--deadline", "1s")
    assert verdict == "fits" and "time-limit" not in warnings


def test_a_time_limit_on_the_hosts_clock_never_fits(trace):
    verdict, warnings = trace("until_alarm", options=["--clock", "host"]).judge(FOUR_CORES, "--deadline", "10s")
    assert verdict == "unknown" and "time-limit" in warnings

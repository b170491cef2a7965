"""What the kernel's work costs on a board, from each kind of evidence, and once the board is calibrated."""

import pytest
from conftest import ROOT
from traces import TWO_CORES, estimate, figures, tracer

PI3 = "raspberry-pi-3b-plus"
PROBES = ["call", "pipe", "tcp", "copy", "switch", "fault", "fork", "clock"]
trace = tracer("kernel_work.c")


def probe_seconds(boardfit, board):
    cluster, = boardfit.json("boards", "show", board)["clusters"]
    return {name: cluster[f"kernel_{name}_seconds"] for name in PROBES}


def add_board(boardfit, name, seconds):
    """A Raspberry Pi 3B+ on which calibrate has timed those probes."""
    header = ",".join(f"kernel_{probe}_ns" for probe in seconds)
    row = ",".join(f"{1e9 * each:.1f}" for each in seconds.values())
    boardfit("boards", "import", "-", input=f"board,based_on,basis,{header}\n{name},{PI3},measured,{row}\n")


def kernel_seconds(found):
    return found["cause_seconds"]["kernel"]


def test_a_trivial_call_takes_its_published_time_within_the_kernels_own_spread(trace):
    # lmbench gives 0.44 us on the Cortex-A53 of an AM62x, at the same clock. Kernels differ by 2 to 4 times.
    found = trace("call_trivially", 10000).estimate(PI3)
    assert found["seconds"] == pytest.approx(10000 * 0.44e-6, rel=0.25) and found["bottleneck"] == "kernel"
    assert 2 < found["seconds_high"] / found["seconds_low"] < 4


def test_the_programs_clock_and_the_estimate_agree_on_tcp(trace):
    # lmbench gives 82 us there and back between two processes of a BeagleBone Black, which includes two switches.
    run = trace("chat_by_tcp", 500, "arm", board="olimex-a10-lime")
    assert 20e-6 < run.said["seconds"] / 500 < 41e-6
    assert run.estimate("olimex-a10-lime")["seconds"] == pytest.approx(run.said["seconds"], rel=0.1)


def test_a_region_without_a_window_keeps_its_kernel_work(trace):
    # Linux makes random bytes with scalar ChaCha20, which takes 10 to 25 cycles for each on such a core, here at 1 GHz.
    run = trace("random_region", 4, "arm")
    answer = run.boardfit.json("estimate", run.profile, "--board", TWO_CORES, "--explain")
    assert run.total("steps", "windows") is None and answer["evidence"]["id"] == "arm-trace"
    assert 10e-9 < answer["estimates"][0]["seconds"] / (4 << 20) < 25e-9
    assert "short-run" not in run.boardfit.json("show", trace("random_region", 32, "arm").profile)["warning_ids"]


def test_reading_the_time_is_a_call_only_where_no_program_can_read_the_timer(trace):
    # The Cortex-A9 has no generic timer, and the Exynos 5422 has one that Linux does not trust.
    run = trace("read_time", 2000, "arm", board="cubox-i4")
    each = {board: kernel_seconds(run.estimate(board)) / 2000 for board in ("cubox-i4", "odroid-xu4", TWO_CORES)}
    assert each[TWO_CORES] < 0.15e-6 and 0.5e-6 < min(each["cubox-i4"], each["odroid-xu4"])
    assert run.said["each"] == pytest.approx(each["cubox-i4"], rel=0.2)


def test_calibrating_the_virtual_board_gives_its_own_costs_back(boardfit, build):
    source = ROOT / "src/calibrate/kernel_probes.c"
    program = build("probes.c", "aarch64", "-D_GNU_SOURCE", f"-I{ROOT}/src", source, "-lm")
    done = boardfit("record", "--method", "trace", "--for", PI3, "-o", "run.bfp", "--", program, text=False)
    timed, modelled = dict(zip(PROBES, figures(done.stdout).values(), strict=True)), probe_seconds(boardfit, PI3)
    # A probe's bytes stay in the cache, unlike a program's, and a trace adds the C library's part to a clock's reading.
    assert timed.pop("copy") > modelled.pop("copy") and timed.pop("clock") > modelled.pop("clock")
    # The program's clock misses a fault on a line that it has only just touched, which an estimate does not.
    del timed["fault"], modelled["fault"]
    assert timed == pytest.approx(modelled, rel=0.25)


def test_calibrated_costs_replace_the_typical_ones_and_narrow_the_range(boardfit, trace):
    usual = probe_seconds(boardfit, PI3)
    add_board(boardfit, "slow", {name: 3 * each for name, each in usual.items()})
    add_board(boardfit, "filtered", {"tcp": 2 * usual["tcp"]})
    calls, chat = trace("call_trivially", 10000), trace("chat_by_tcp", 2000)
    for run in calls, chat:
        typical, slow = run.estimate(PI3), run.estimate("slow")
        assert kernel_seconds(slow) == pytest.approx(3 * kernel_seconds(typical), rel=0.05)
        assert slow["seconds_high"] / slow["seconds_low"] < 0.7 * typical["seconds_high"] / typical["seconds_low"]
    assert kernel_seconds(calls.estimate("filtered")) == pytest.approx(kernel_seconds(calls.estimate(PI3)), rel=0.01)
    assert kernel_seconds(chat.estimate("filtered")) == pytest.approx(2 * kernel_seconds(chat.estimate(PI3)), rel=0.05)


@pytest.mark.parametrize("event, probe, share", [("page-faults", "fault", 1), ("context-switches", "switch", 0.5)])
def test_the_counts_in_a_report_cost_what_they_do_in_a_trace(boardfit, event, probe, share):
    # A round trip has two switches, and some calls too.
    boardfit("import", "-", "-o", "run.bfp", input=f"1000000000,,instructions\n100000,,{event}\n")
    each = kernel_seconds(estimate(boardfit, "run.bfp", PI3)) / 100000
    assert 0.6 < each / (share * probe_seconds(boardfit, PI3)[probe]) <= 1.01


def test_system_time_goes_by_the_pace_of_the_boards_kernel(boardfit):
    add_board(boardfit, "slow", {name: 3 * each for name, each in probe_seconds(boardfit, PI3).items()})
    boardfit("import", "-", "-o", "run.bfp", input="real 2.0\nuser 1.0\nsys 1.0\n")
    typical, slow = (kernel_seconds(estimate(boardfit, "run.bfp", board)) for board in (PI3, "slow"))
    assert typical > 3 and slow == pytest.approx(3 * typical, rel=0.05)

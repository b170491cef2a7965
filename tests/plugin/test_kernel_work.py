"""A trace counts the program's own memory, page faults and system calls."""

import signal

import pytest

from conftest import long
from traces import tracer

MIB = 1 << 20
trace = tracer("kernel_work.c")


@pytest.mark.parametrize("case, isa, peak, touched, status", [
    ("touch_thrice", "aarch64", 20, 60, 0), long("touch_thrice", "arm", 20, 60, 0),
    long("touch_thrice", "x86_64", 20, 60, 0), ("touch_statics", "arm", 20, 20, 0),
    long("touch_statics", "x86_64", 20, 20, 0),
    ("touch_and_fork", "aarch64", 40, 40, 0), long("read_zeroes", "aarch64", 20, 20, 0),
    long("touch_heap", "aarch64", 20, 60, 0), ("touch_and_die", "aarch64", 20, 20, 128 + signal.SIGKILL)])
def test_memory_is_the_programs_own(trace, case, isa, peak, touched, status):
    shown = trace(case, 20, isa, status=status).show()
    # Where the host gives out huge pages unasked, each mapping is rounded up to them.
    assert peak <= shown["peak_rss_bytes"] / MIB < peak + 6
    assert touched <= shown["page_faults"] * 4096 / MIB < touched * 1.3


def test_system_calls_and_their_bytes_are_counted(trace):
    run = trace("read_zeroes", 4)
    assert run.total("system_calls") == pytest.approx(1024, abs=30)
    assert run.total("kernel_bytes") == pytest.approx(4 * MIB, abs=100)


def test_only_a_clock_of_cpu_time_enters_the_kernel(trace):
    assert trace("cpu_clocks").total("system_calls") == pytest.approx(1000, abs=30)


@pytest.mark.parametrize("isa", [long("aarch64"), "arm"])
def test_many_messages_in_one_call_count_by_their_bytes(trace, isa):
    assert trace("many_messages", isa=isa).total("kernel_bytes") == pytest.approx(3000, abs=100)

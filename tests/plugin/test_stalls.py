"""Only one thread has the turn, yet nothing that happens to it hangs a recording."""

import fcntl
import os
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

from conftest import long
from traces import FOUR_CORES, PATIENCE_SECONDS, TWO_CORES, tracer

trace = tracer("stalls.c")
KILLED, TERMINATED, LARGE = 128 + signal.SIGKILL, 128 + signal.SIGTERM, 1 << 20
AS_ON_LINUX = {
    "kills": {"busy": KILLED, "spinning": KILLED, "asleep": KILLED, "threaded": KILLED, "terminated": TERMINATED,
              "read": 0, "by_itself": KILLED},
    "crashes": {"status": 128 + signal.SIGSEGV},
    "stops": {"progress_while_stopped": 0, "killed_while_stopped": KILLED, "continued": 7},
    "large_writes": {"pipe": LARGE, "socket": LARGE, "abandoned": 128 + signal.SIGPIPE},
    "fifos": {"reader_first": LARGE, "writer_first": LARGE},
    "departures": {"exit": 5, "exec": 5, "first_thread": 5, "fork": 5},
}
ISAS = ["aarch64", "x86_64", "arm"]


@pytest.mark.parametrize("mode, isa", [(mode, isa) if i % 3 == j else long(mode, isa)
                                       for i, mode in enumerate(AS_ON_LINUX) for j, isa in enumerate(ISAS)])
def test_a_program_ends_as_it_would_natively(trace, mode, isa):
    run = trace(mode, isa=isa)
    assert run.said == AS_ON_LINUX[mode]
    assert run.estimate()["seconds"] < 0.5


@pytest.mark.long
@pytest.mark.parametrize("mode", AS_ON_LINUX)
@pytest.mark.parametrize("board, options", [(TWO_CORES, []), (FOUR_CORES, ["--clock", "host"])])
def test_it_does_on_few_cores_and_on_the_hosts_clock(trace, mode, board, options):
    assert trace(mode, isa="arm", board=board, options=options).said == AS_ON_LINUX[mode]


def await_stop(pid):
    limit = time.monotonic() + PATIENCE_SECONDS
    while Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "T":
        assert time.monotonic() < limit
        time.sleep(0.01)


@pytest.mark.parametrize("mode", ["busy_victim", "idle_victim"])
@pytest.mark.parametrize("ending", [signal.SIGKILL, long(signal.SIGTERM)])
def test_a_child_that_is_killed_from_outside_is_reaped(trace, mode, ending):
    run = trace.start(mode)
    pid = int(run.hear("pid"))
    time.sleep(0.1)
    os.kill(pid, ending)
    assert run.finish().said == {"status": 128 + ending}


def test_a_child_may_be_stopped_and_continued_from_outside(trace):
    run = trace.start("busy_victim", isa="x86_64")
    pid = int(run.hear("pid"))
    for _ in range(3):
        os.kill(pid, signal.SIGSTOP)
        await_stop(pid)
        time.sleep(0.02)
        os.kill(pid, signal.SIGCONT)
        time.sleep(0.02)
    os.kill(pid, signal.SIGTERM)
    assert run.finish().said == {"status": TERMINATED}


def test_a_child_that_stops_itself_waits_to_be_continued(trace):
    run = trace.start("stopped_child", isa="arm")
    pid = int(run.hear("pid"))
    await_stop(pid)
    time.sleep(0.1)
    os.kill(pid, signal.SIGCONT)
    assert run.finish().said == {"status": 7}


@pytest.mark.parametrize("isa", ["arm", long("aarch64"), long("x86_64")])
def test_a_file_lock_passes_between_processes_in_board_time(trace, isa):
    run = trace("file_locks", isa=isa)
    assert len(run.said) == 4 and run.said == pytest.approx(dict.fromkeys(run.said, 20), abs=0.002)
    assert run.estimate()["seconds"] == pytest.approx(2 * 40 + 2 * 20, abs=0.02)


@pytest.mark.parametrize("lock, isa", [(fcntl.lockf, "arm"), (fcntl.flock, "x86_64"), long(fcntl.lockf, "aarch64")])
def test_waiting_for_a_lock_that_is_held_outside_takes_real_time(boardfit, trace, lock, isa):
    began = time.monotonic()
    with open(boardfit.folder / "lock", "w") as file:
        lock(file, fcntl.LOCK_EX)
        run = trace.start("outside_lock", int(lock is fcntl.flock), isa)
        run.hear("ready")
        time.sleep(0.5)
        assert run.process.poll() is None
    assert 0.2 < run.finish().estimate()["outside_seconds"] < time.monotonic() - began


@pytest.mark.parametrize("isa", ["arm", long("aarch64"), long("x86_64")])
def test_waits_that_are_left_to_the_host_end_as_they_would_natively(trace, isa):
    assert trace("oddities", isa=isa).said == {"deadlocks": 1, "open_interrupted": 1, "alarms": 1, "ticks_of_copy": 1}


def test_readers_of_one_pipe_never_wait_in_the_host(trace):
    run = trace("rival_readers")
    assert run.said == {"tokens": 100} and run.estimate()["outside_seconds"] == 0


def test_a_signal_from_outside_ends_a_sigwait_while_another_thread_ticks(trace):
    run = trace.start("awaited_signal", isa="x86_64")
    pid = int(run.hear("pid"))
    time.sleep(0.1)
    os.kill(pid, signal.SIGTERM)
    assert run.finish().said == {"signal": signal.SIGTERM}


def test_input_that_joins_an_epoll_set_late_has_real_time_to_come(trace):
    run = trace.start("late_input", stdin=subprocess.PIPE)
    run.hear("ready")
    time.sleep(0.1)
    run.process.stdin.write(b"x")
    assert run.finish().said == {"events": 1}


def test_output_waits_for_a_slow_reader(trace):
    run = trace.start("large_output")
    first = run.process.stdout.read(1)
    time.sleep(0.2)
    assert first + run.output() == bytes(i % 251 for i in range(LARGE))


def test_a_child_that_is_not_traced_has_real_time_to_answer(boardfit, trace):
    # A set-user-id program runs natively, and so does what it starts.
    shutil.copy(shutil.which("env"), boardfit.folder / "env")
    (boardfit.folder / "env").chmod(0o4755)
    script = "sleep 0.3; echo late; exit 3"
    run = trace("spawn", "./env", "x86_64", "sh", "-c", script)
    assert run.said == {"answered": 1, "bytes": 5, "status": 3}
    assert "untraced-program" in run.show()["warning_ids"]


@pytest.mark.parametrize("mode", ["deadlock", "livelock"])
def test_a_program_that_is_stuck_stays_so_until_it_is_terminated(trace, mode):
    run = trace.start(mode)
    pid = int(run.hear("pid"))
    time.sleep(0.2)
    assert run.process.poll() is None
    os.kill(pid, signal.SIGTERM)
    assert run.finish(TERMINATED).show()["threads"] == 2


@pytest.mark.parametrize("mode, isa", [("deadlock", "x86_64"), ("livelock", "arm")])
def test_duration_ends_a_program_that_is_stuck(trace, mode, isa):
    shown = trace(mode, isa=isa, options=["--duration", "0.2s"]).show()
    assert shown["partial"] and shown["exit_status"] is None


def test_terminating_boardfit_ends_a_deadlock_and_keeps_the_profile(trace):
    run = trace.start("deadlock", isa="arm")
    run.hear("pid")
    run.process.terminate()
    assert run.finish(TERMINATED).show()["instructions"] > 900000


@pytest.mark.parametrize("isa", ["x86_64", long("aarch64"), long("arm")])
def test_a_client_outside_is_served_and_meets_no_false_timeout(trace, isa):
    began = time.monotonic()
    run = trace.start("server", isa=isa)
    port = int(run.hear("port"))
    time.sleep(0.2)
    with socket.create_connection(("127.0.0.1", port), timeout=PATIENCE_SECONDS) as client:
        for request in range(20):
            time.sleep(0.02)
            client.sendall(bytes([request]))
            assert client.recv(10) == bytes([request])
    assert 0.3 < run.finish().estimate()["seconds"] < time.monotonic() - began


def test_paced_input_takes_as_long_on_every_board(trace):
    began = time.monotonic()
    run = trace.start("drain", 1, "arm", stdin=subprocess.PIPE)
    run.hear("ready")
    for _ in range(4):
        time.sleep(0.25)
        run.process.stdin.write(b"line\n")
    run.finish()
    elapsed = time.monotonic() - began
    fast, slow = (run.estimate(board) for board in ("raspberry-pi-5", TWO_CORES))
    assert 0.8 < run.said["stopwatch"] < elapsed
    assert run.said["stopwatch"] - 0.02 < fast["outside_seconds"] < elapsed
    assert slow["seconds"] == pytest.approx(fast["seconds"], abs=0.02)


def test_input_that_is_ready_is_no_wait(trace):
    run = trace.start("drain", 1, stdin=subprocess.PIPE)
    run.process.stdin.write(b"x" * 40000)
    assert run.finish().estimate()["outside_seconds"] < 0.01

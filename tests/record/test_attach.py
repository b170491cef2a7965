"""Recording a process that is running already, with --pid."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from methods import wait_until

native = pytest.mark.parametrize("recorder", ["time", "counters"], indirect=True)
timed = pytest.mark.parametrize("recorder", ["time"], indirect=True)
BUSY = "while :; do :; done"


@pytest.fixture
def running(boardfit):
    """running(WORD...) starts a process, and the test fails unless that outlives it."""
    started = []

    def start(*command):
        started.append(subprocess.Popen(list(map(str, command)), cwd=boardfit.folder, start_new_session=True))
        return started[-1].pid

    yield start
    statuses = [process.poll() for process in started]
    for process in started:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    assert statuses == [None] * len(started)


def cpu_seconds(pid):
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


@native
def test_only_the_time_that_was_asked_for_is_measured(recorder, running):
    pid = running("sh", "-c", BUSY)
    wait_until(lambda: cpu_seconds(pid) > 0.1)
    before = cpu_seconds(pid)
    profile = recorder(flags=["--pid", pid, "--duration", "400ms"])
    assert 0 < profile["cpu_seconds"] <= cpu_seconds(pid) - before + 0.02
    assert profile["elapsed_seconds"] >= 0.4 and profile["command"] == ["sh", "-c", BUSY]
    assert profile["method"] == recorder.method and (profile["instructions"] is None) == (recorder.method == "time")

    def verdict(*demand):
        return recorder.boardfit.json("estimate", "run.bfp", "--board", "raspberry-pi-5", *demand)["estimates"][0]

    assert "already-running" in profile["warning_ids"] and verdict("--deadline", "1h")["verdict"] == "unknown"
    assert verdict("--realtime", "1h")["verdict"] == "fits"


@timed
def test_a_load_gives_work_to_a_running_server_and_all_its_processes(recorder, running, build):
    server = build("server.c")
    profile = recorder(flags=["--pid", running(server, "workers"), "--load", f"{server} ask_together 50"])
    assert (profile["processes"], profile["load_connections"], profile["partial"]) == (4, 4, False)
    assert 0 < profile["busiest_thread_seconds"] < 0.75 * profile["cpu_seconds"]


@timed
def test_children_that_come_and_go_count_once(recorder, running, build, awkward):
    """The server is only there to listen."""
    job = f"{build('server.c')} plain & read line <go; for i in 1 2 3; do {awkward} work 50; done >done; wait"
    for name in ("go", "done"):
        os.mkfifo(recorder.folder / name)
    profile = recorder(flags=["--pid", running("sh", "-c", job), "--load", "echo >go; cat done"])
    worked = sum(float(line.split()[2]) for line in profile["output"].splitlines())
    assert profile["cpu_seconds"] == pytest.approx(worked, abs=0.06)


@timed
def test_a_zombie_is_not_running(recorder):
    with subprocess.Popen(["sleep", "600"]) as sleeper:
        wait_until(lambda: ") S " in Path(f"/proc/{sleeper.pid}/stat").read_text())
        sleeper.kill()
        wait_until(lambda: ") Z " in Path(f"/proc/{sleeper.pid}/stat").read_text())
        process = recorder.start(flags=["--pid", sleeper.pid])
        assert f"no process {sleeper.pid} is running" in process.communicate()[1] and process.returncode == 2


@timed
def test_an_idle_process_is_an_error(recorder, running):
    pid = running("sleep", 600)
    wait_until(lambda: ") S " in Path(f"/proc/{pid}/stat").read_text())
    process = recorder.start(flags=["--pid", pid, "--duration", "100ms"])
    assert "did no work" in process.communicate()[1] and process.returncode == 2


@pytest.mark.parametrize("flags, cause", [
    (["--pid", 2**31 - 1], "no process 2147483647 is running"),
    (["--pid", "12 34"], "--pid takes one process's id"),
    (["--pid", 0], "--pid takes one process's id"),
    (["--pid", "SELF", "--method", "trace"], "cannot be traced"),
    (["--pid", "SELF", "--", "true"], "give no command")])
def test_bad_options_are_refused(boardfit, flags, cause):
    flags = [os.getpid() if flag == "SELF" else flag for flag in flags]
    assert cause in " ".join(boardfit("record", "-o", "run.bfp", *flags, status=2).stderr.split())

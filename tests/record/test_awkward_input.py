"""With two methods, the command runs twice, on the same standard input."""

import hashlib
import os
import pty
import random
import resource
import shutil
import signal
import socket
import subprocess

import pytest
from methods import Recorder


@pytest.fixture
def twice(calibrated):
    recorder = Recorder(calibrated, "time,trace")
    yield recorder
    assert list(recorder.temporary.iterdir()) == []


def test_a_stop_leaves_out_the_later_run(twice, awkward):
    process = twice.start(awkward, "ready")
    process.stdout.readline()
    process.terminate()
    profile = twice.finish(process, 128 + signal.SIGTERM)
    assert profile["method"] == "time" and "later-run-skipped" in profile["warning_ids"]


def test_a_later_run_that_cannot_start_does_not_cost_the_first(twice):
    shutil.copy(shutil.which("rm"), twice.folder)
    profile = twice("./rm", "rm")
    assert profile["method"] == "time" and "later-run-failed" in profile["warning_ids"]


def test_a_pipe_is_given_to_each_run_whole(twice):
    text = random.Random(1).randbytes(200_000).hex()
    profile = twice.finish(twice.start("md5sum", stdin=subprocess.PIPE), typed=text)
    assert profile["output"] == 2 * f"{hashlib.md5(text.encode()).hexdigest()}  -\n"
    assert profile["method"] == "trace,time" and not [name for name in profile["warning_ids"] if "stdin" in name]
    assert profile["io_bytes"] == pytest.approx(len(text), rel=0.2)


def test_so_is_a_socket(twice):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(b"line\n")
        ours.shutdown(socket.SHUT_WR)
        assert twice("cat", stdin=theirs)["output"] == "line\nline\n"


@pytest.mark.parametrize("source, command, output", [(["sleep", "300"], ["echo"], "\n"),
                                                     (["seq", "inf"], ["head", "-2"], "1\n2\n")])
def test_a_pipe_need_not_end(twice, source, command, output):
    with subprocess.Popen(source, stdout=subprocess.PIPE) as endless:
        try:
            assert twice(*command, stdin=endless.stdout)["output"] == 2 * output
        finally:
            endless.kill()


def test_input_that_cannot_be_kept_serves_the_first_run_alone(twice):
    process = twice.start("wc", "-c", stdin=subprocess.PIPE,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000)))
    profile = twice.finish(process, typed="x" * 3_000_000)
    assert (profile["output"], profile["method"]) == ("3000000\n", "time")
    assert "stdin-not-kept" in profile["warning_ids"]


@pytest.mark.parametrize("command, method", [(["head", "-1"], "time"), (["test", "-t", "0"], "trace,time")])
def test_a_terminal_serves_a_second_run_only_if_the_first_did_not_read_it(twice, command, method):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"one\ntwo\n")
    profile = twice(*command, stdin=terminal)
    assert profile["method"] == method and ("stdin-typed" in profile["warning_ids"]) == (method == "time")
    os.close(keyboard)
    os.close(terminal)

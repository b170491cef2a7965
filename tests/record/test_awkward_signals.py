"""Signals to the program and to boardfit, under each method. The `recorder` fixture checks that nothing stays."""

import os
import pty
import resource
import signal
import time
from signal import SIGHUP, SIGINT, SIGKILL, SIGSEGV, SIGTERM

import pytest
from methods import EARLIER_PROFILE, default_signals, wait_until


@pytest.fixture(autouse=True)
def no_core_files():
    resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))


def start_waiting(recorder, *steps, **options):
    """Returns once the program has done some work: boardfit's process, the program's id and its line of output."""
    process = recorder.start(*steps, "work", recorder.moment, "ready", **options)
    worked = process.stdout.readline()
    return process, int(process.stdout.readline().split()[1]), worked


def assert_partial(recorder, profile, worked):
    recorder.assert_saw_the_work({**profile, "output": worked}, 1)
    assert profile["partial"]


@pytest.mark.parametrize("number", [SIGINT, SIGTERM, SIGSEGV, SIGKILL], ids=lambda number: number.name)
def test_a_signal_to_the_program_keeps_what_was_recorded(recorder, awkward, number):
    process, program, worked = start_waiting(recorder, awkward, "helper")
    os.kill(program, number)
    profile = recorder.finish(process, 128 + number)
    assert profile["exit_status"] == 128 + number
    assert_partial(recorder, profile, worked)


def test_a_crash_gives_a_profile_that_says_it_is_partial_wherever_it_is_read(recorder, awkward):
    profile = recorder(awkward, "work", recorder.moment, "crash", 0, status=128 + SIGSEGV)
    assert_partial(recorder, profile, profile["output"])
    assert "partial" in recorder.boardfit("show", "run.bfp").stdout
    for form in ("table", "json", "csv"):
        assert "partial" in recorder.boardfit("estimate", "run.bfp", "--board", "cubieboard2", "--format", form).stdout


@pytest.mark.parametrize("number, send", [(SIGINT, os.kill), (SIGTERM, os.kill), (SIGHUP, os.kill),
                                          (SIGTERM, os.killpg)], ids=["SIGINT", "SIGTERM", "SIGHUP", "group"])
def test_a_request_to_stop_reaches_the_program_and_keeps_what_was_recorded(recorder, awkward, number, send):
    process, _, worked = start_waiting(recorder, awkward, "helper")
    send(process.pid, number)
    assert_partial(recorder, recorder.finish(process, 128 + number), worked)


def test_impatient_requests_do_not_cost_the_recording(recorder, awkward):
    process, _, worked = start_waiting(recorder, awkward)
    while process.poll() is None:
        process.terminate()
        time.sleep(0.0005)
    assert_partial(recorder, recorder.finish(process, 128 + SIGTERM), worked)


def test_a_program_that_stops_in_good_order_is_partial_too(recorder, awkward):
    process, _, worked = start_waiting(recorder, awkward, "catch-term")
    process.terminate()
    assert_partial(recorder, recorder.finish(process, 0), worked)


def test_ctrl_c_on_a_terminal(recorder, awkward):
    keyboard, terminal = pty.openpty()

    def take_terminal():
        default_signals()
        os.close(os.open(os.ttyname(0), os.O_RDWR))  # a session's leader gets the first that it opens

    process, _, worked = start_waiting(recorder, awkward, "helper", stdin=terminal, preexec_fn=take_terminal)
    os.write(keyboard, b"\x03")
    assert_partial(recorder, recorder.finish(process, 128 + SIGINT), worked)
    os.close(keyboard)
    os.close(terminal)


@pytest.mark.parametrize("number, send", [(SIGKILL, os.kill), (SIGSEGV, os.kill), (SIGKILL, os.killpg)],
                         ids=["SIGKILL", "SIGSEGV", "group"])
def test_killing_boardfit_ends_every_process_and_keeps_the_earlier_profile(recorder, awkward, number, send):
    (recorder.folder / "run.bfp").write_bytes(EARLIER_PROFILE.read_bytes())
    process, _, _ = start_waiting(recorder, awkward, "helper")
    send(process.pid, number)
    assert process.wait() != 0
    wait_until(lambda: not recorder.strays() and not any(recorder.temporary.iterdir()))
    assert (recorder.folder / "run.bfp").read_bytes() == EARLIER_PROFILE.read_bytes()


def test_a_hangup_under_nohup_changes_nothing(recorder, awkward):
    process, program, _ = start_waiting(recorder, awkward, "catch-term",
                                        preexec_fn=lambda: signal.signal(SIGHUP, signal.SIG_IGN))
    with open(f"/proc/{program}/status") as status:
        ignored, = (int(line.split()[1], 16) for line in status if line.startswith("SigIgn:"))
    assert ignored >> SIGHUP - 1 & 1
    os.killpg(process.pid, SIGHUP)
    os.kill(program, SIGTERM)
    assert not recorder.finish(process, 0)["partial"]

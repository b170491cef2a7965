"""Whether a run was the whole job: how it ended, and what it left behind."""

import contextlib
import os
import signal

import pytest
from methods import members_of

WHOLE_RUN, RATE = ("--deadline", "1000s"), ("--rate", "1/s", "--items", 1000)


def verdict(boardfit, requirement=WHOLE_RUN):
    return boardfit.json("estimate", "run.bfp", "--board", "raspberry-pi-4b", *requirement)["estimates"][0]["verdict"]


def record_and_clear_up(recorder, script):
    process = recorder.start("sh", "-c", f"exec >output 2>&1; {script}")
    try:
        profile = recorder.finish(process)
    finally:
        while left := members_of(process.pid):
            for pid in left:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
    return {**profile, "output": (recorder.folder / "output").read_text()}


@pytest.mark.parametrize("ending, status", [pytest.param("exit 3", 3, marks=pytest.mark.long),
                                            ("kill -TERM $$", 128 + signal.SIGTERM)])
def test_a_run_that_failed_or_was_killed_never_fits(recorder, awkward, ending, status):
    profile = recorder("sh", "-c", f"{awkward} work {recorder.moment}; {ending}", status=status)
    assert "command-failed" in profile["warning_ids"]
    assert verdict(recorder.boardfit) == verdict(recorder.boardfit, RATE) == "unknown"


@pytest.mark.parametrize("steps, status", [([], 128 + signal.SIGTERM),
                                           pytest.param(["catch-term"], 0, marks=pytest.mark.long)])
def test_a_stop_that_was_asked_for_is_no_failure(recorder, awkward, steps, status):
    process = recorder.start(awkward, *steps, "work", recorder.moment, "helper", "ready")
    assert process.stdout.readline().startswith("worked") and process.stdout.readline().startswith("ready")
    process.terminate()
    ids = recorder.finish(process, status)["warning_ids"]
    assert "command-interrupted" in ids and "command-failed" not in ids
    assert (verdict(recorder.boardfit), verdict(recorder.boardfit, RATE)) == ("unknown", "fits")


def test_nor_is_the_end_of_a_duration(calibrated, awkward):
    calibrated.record(awkward, "work", 30, "helper", "ready", method="time", options=["--duration", "0.5s"])
    assert "command-stopped" in calibrated.json("show", "run.bfp")["warning_ids"]
    assert (verdict(calibrated), verdict(calibrated, RATE)) == ("unknown", "fits")


def test_an_idle_helper_is_no_partial_run_and_its_work_counts(recorder, awkward):
    profile = record_and_clear_up(recorder, f"{awkward} work {1 if recorder.method == 'trace' else 100} sleep 300 &")
    assert not profile["partial"] and verdict(recorder.boardfit) == "fits"
    # Linux tells the CPU time of a live process in hundredths of a second.
    assert profile["instructions"] > 1e6 if recorder.method == "trace" else profile["cpu_seconds"] >= 0.08


@pytest.mark.parametrize("job", ["{0} work 300000", "({0} sleep 300; {0} work 100)"], ids=["busy", "more-to-run"])
def test_a_job_that_is_left_unfinished_never_fits(recorder, awkward, job):
    profile = record_and_clear_up(recorder, job.format(awkward) + " &")
    assert profile["partial"] and "background-processes" in profile["warning_ids"]
    assert verdict(recorder.boardfit, RATE) == "unknown"

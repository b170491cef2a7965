"""Many threads, many processes, much memory and a long run, under each method."""

import os

import pytest

MIB = 1 << 20
LONG = pytest.mark.long


def cost(recorder, *command):
    """The profile, and what it took to make: CPU seconds, the largest process's memory, and the file's size."""
    with open(recorder.folder / "output", "a+") as output:
        output.truncate(0)
        process = recorder.start(*command, stdout=output, stderr=None)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        profile = {**recorder.finish(process), "output": output.read()}
    assert not profile["partial"]
    assert recorder.boardfit.json("estimate", "run.bfp", "--board", "raspberry-pi-5")["estimates"][0]["seconds"] > 0
    return profile, {"seconds": usage.ru_utime + usage.ru_stime, "memory": 1024 * usage.ru_maxrss,
                     "file": (recorder.folder / "run.bfp").stat().st_size}


def assert_no_faster_than_the_job(small, large, ratio):
    """Growth with the square of the job would give `ratio` squared. CPU time gets room for a busy machine."""
    assert large["seconds"] <= 2 * ratio * small["seconds"]
    assert large["memory"] <= 1.1 * ratio * small["memory"]
    assert large["file"] <= 1.1 * ratio * small["file"]


@pytest.mark.parametrize("kind, count", [("threads", 200), ("processes", 30)])
def test_many_tasks_are_all_counted(recorder, awkward, kind, count):
    profile, _ = cost(recorder, awkward, kind, count)
    recorder.assert_count(profile, kind, count + 1)
    recorder.assert_saw_the_work(profile, count)


def test_peak_memory_is_the_programs(recorder, awkward):
    assert recorder(awkward, "mebibytes", 64)["peak_rss_bytes"] == pytest.approx(65 * MIB, abs=3 * MIB)


@LONG
@pytest.mark.parametrize("kind, count", [("threads", 200), ("processes", 1000)])
def test_cost_grows_no_faster_than_the_number_of_tasks(recorder, awkward, kind, count):
    _, small = cost(recorder, awkward, kind, count // 10)
    profile, large = cost(recorder, awkward, kind, count)
    recorder.assert_count(profile, kind, count + 1)
    recorder.assert_saw_the_work(profile, count)
    assert_no_faster_than_the_job(small, large, 10)


@LONG
def test_a_thousand_short_programs(recorder):
    loop = 'i=0; while [ $i -lt $0 ]; do /bin/true; i=$((i + 1)); done'
    _, small = cost(recorder, "sh", "-c", loop, 100)
    profile, large = cost(recorder, "sh", "-c", loop, 1000)
    recorder.assert_count(profile, "processes", 1001)
    assert_no_faster_than_the_job(small, large, 10)


@LONG
def test_four_gigabytes_of_memory(recorder, awkward):
    _, small = cost(recorder, awkward, "mebibytes", 512)
    profile, large = cost(recorder, awkward, "mebibytes", 4096)
    assert profile["peak_rss_bytes"] == pytest.approx(4096 * MIB, rel=0.01)
    assert_no_faster_than_the_job(small, large, 8)
    assert recorder.boardfit.json("estimate", "run.bfp", "--board", "cubieboard2")["estimates"][0]["verdict"] \
        == "out-of-memory"


@LONG
def test_ten_minutes_of_work(recorder, awkward):
    # The work goes by the program's clock, which in a trace is the board's, and falls far behind the host's.
    milliseconds = int(600_000 / max(cost(recorder, awkward, "work", 1000)[1]["seconds"], 1))
    _, small = cost(recorder, awkward, "work", milliseconds // 60)
    profile, large = cost(recorder, awkward, "work", milliseconds)
    recorder.assert_saw_the_work(profile, 1)
    assert large["memory"] <= 2 * small["memory"] and large["file"] <= 3 * small["file"]

"""Recording a server under --load. The `recorder` fixture checks that nothing stays."""

import os
import signal
from pathlib import Path

import pytest
from conftest import long
from methods import EARLIER_PROFILE, PATIENCE_SECONDS, members_of, wait_until

traced = pytest.mark.parametrize("recorder", ["trace"], indirect=True)
timed = pytest.mark.parametrize("recorder", ["time"], indirect=True)
traced_and_timed = pytest.mark.parametrize("recorder", ["trace", long("time")], indirect=True)
UNIT = 1e6  # instructions, to within a quarter on any architecture


@pytest.fixture
def server(build):
    return build("server.c")


def refusal(recorder, *command, flags):
    """The message of a recording that must fail, and keep the earlier profile."""
    (recorder.folder / "run.bfp").write_bytes(EARLIER_PROFILE.read_bytes())
    process = recorder.start(*command, flags=flags)
    message = " ".join(process.communicate(timeout=PATIENCE_SECONDS)[1].split())
    assert process.returncode == 2, message
    assert (recorder.folder / "run.bfp").read_bytes() == EARLIER_PROFILE.read_bytes()
    return message


def test_the_profile_covers_the_load_and_is_whole(recorder, server):
    load = f"{server} ask 40; echo asked"
    profile = recorder(server, "plain", flags=["--load", load])
    assert (profile["load"], profile["output"], profile["partial"]) == (load, "asked\n", False)
    assert profile["exit_status"] is None and profile["processes"] == 1
    assert profile["instructions"] == pytest.approx(40 * UNIT, rel=0.3) if recorder.method == "trace" else (
        profile["cpu_seconds"] > 0)


@traced
def test_start_up_is_left_out_on_both_sides_of_listening(recorder, server):
    profile = recorder(server, "slow_to_start", 50, flags=["--load", f"{server} ask 10"])
    assert profile["instructions"] == pytest.approx(10 * UNIT, rel=0.3)


@pytest.mark.long
@timed
def test_neither_start_up_nor_the_load_adds_to_a_native_time(recorder, server, awkward):
    alone = recorder(server, "plain", flags=["--load", f"{server} ask 10"])
    beside = recorder(server, "slow_to_start", 1000, flags=["--load", f"{awkward} work 200; {server} ask 10"])
    assert beside["cpu_seconds"] < alone["cpu_seconds"] + 0.1


@traced
def test_a_backlog_of_datagrams_is_waited_for(recorder, server):
    profile = recorder(server, "sink", 5, flags=["--load", f"{server} tell 20"])
    assert profile["instructions"] == pytest.approx(100 * UNIT, rel=0.3)


@pytest.mark.long
@timed
def test_a_backlog_with_no_end_forbids_fits(recorder, server):
    recorder(server, "sink", 0, flags=["--load", f"{server} tell 1"])
    answer = recorder.boardfit.json("estimate", "run.bfp", "--board", "raspberry-pi-5", "--deadline", "1d")
    assert "server-still-busy" in answer["warning_ids"] and answer["estimates"][0]["verdict"] == "unknown"


@timed
def test_a_native_servers_syncs_are_not_lost_with_its_waits_for_the_load(recorder, server):
    if not recorder(server, "durable", flags=["--load", f"{server} ask 50"])["stored_bytes"]:
        pytest.skip("the kernel counts no writes to this folder")
    row = recorder.boardfit.json("estimate", "run.bfp", "--board", "raspberry-pi-5", "--items", 50)["estimates"][0]
    assert "syncs-uncounted" in row["warning_ids"]


@timed
def test_a_unix_socket_counts_as_listening(recorder, server):
    assert recorder(server, "local", flags=["--load", f"{server} ask 10"])["cpu_seconds"] > 0


@traced_and_timed
def test_a_daemon_is_followed_and_ended(recorder, server):
    profile = recorder(server, "detached", flags=["--load", f"{server} ask 10"])
    assert (profile["instructions"] or profile["cpu_seconds"]) > 0
    assert not Path("/proc", (recorder.folder / "daemon").read_text().strip()).exists()


@traced_and_timed
def test_a_load_that_fails_is_an_error(recorder, server):
    message = refusal(recorder, server, "workers", flags=["--load", f"sleep 600 & {server} ask 1; exit 3"])
    assert "the load failed with exit status 3" in message


@timed
@pytest.mark.parametrize("mode, load, cause", [
    ("plain", "./missing", "the load could not be run"),
    ("plain", "true", "the server did no work"),
    ("failing", "{} ask 1", "the server ended with exit status 7 under the load")])
def test_a_load_that_is_not_served_is_an_error(recorder, server, mode, load, cause):
    assert cause in refusal(recorder, server, mode, flags=["--load", load.format(server)])


@traced_and_timed
@pytest.mark.parametrize("script, limit, cause", [
    ("sleep 600 & sleep 600", "300ms", "did not listen on any socket within 0.3 s"),
    ("exit 0", "2m", "ended before it listened"),
    long("exit 5", "2m", "ended with exit status 5 before the load could be run")])
def test_a_server_that_never_listens_is_an_error(recorder, script, limit, cause):
    assert cause in refusal(recorder, "sh", "-c", script, flags=["--load", "touch loaded", "--listen-timeout", limit])
    assert not (recorder.folder / "loaded").exists()


@traced_and_timed
def test_a_duration_ends_the_load(recorder, server):
    (recorder.folder / "endless").write_text(f"while {server} ask 5; do :; done")
    profile = recorder(server, "plain", flags=["--load", "sh endless", "--duration", "1s"])
    assert profile["partial"] and "command-stopped" in profile["warning_ids"]


@traced_and_timed
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=lambda number: number.name)
def test_a_signal_to_boardfit_ends_the_server_and_the_load(recorder, server, number):
    process = recorder.start(server, "workers", flags=["--load", f"{server} ask 10; echo asked; sleep 600"])
    assert process.stdout.readline() == "asked\n"
    os.kill(process.pid, number)
    process.communicate(timeout=PATIENCE_SECONDS)
    wait_until(lambda: not members_of(process.pid) and not [*recorder.temporary.iterdir()])
    if number == signal.SIGINT:
        assert "command-interrupted" in recorder.boardfit.json("show", "run.bfp")["warning_ids"]
    else:
        assert not (recorder.folder / "run.bfp").exists()


@timed
def test_a_password_in_the_load_is_masked(recorder, server):
    recorder(server, "plain", flags=["--load", f"{server} ask 1; : --password hunter2"])
    assert b"hunter2" not in (recorder.folder / "run.bfp").read_bytes()


@pytest.mark.parametrize("flags, cause", [
    (["--load", " "], "--load is empty"),
    (["--load", "true", "--load", "true"], "--load is given twice"),
    (["--listen-timeout", "1s"], "give --load too")])
def test_bad_options_are_refused_before_the_server_starts(boardfit, flags, cause):
    assert cause in boardfit("record", *flags, "-o", "run.bfp", "--", "touch", "started", status=2).stderr
    assert not (boardfit.folder / "started").exists()

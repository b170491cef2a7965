"""`calibrate` on this machine, through to an estimate."""

import csv
import os

import pytest

from conftest import HOST_ISA


def numbers(cell):
    return [float(each) for each in cell.split("|")]


def test_calibrate_import_and_estimate_work_in_a_row(boardfit, mock_machine):
    # The first attempt is disturbed, and so is repeated.
    done = boardfit("calibrate", "--id", "My Desk", "-o", "my desk.csv", status=None,
                    env={**mock_machine(), "MOCK_BUSY_SECONDS": "0.5"})
    if "clock fell" in done.stderr:
        pytest.skip("this machine's clock is not steady")
    assert done.returncode == 0 and "busy" not in done.stderr, done.stderr
    assert "[1/" in done.stderr and "\r" not in done.stderr
    assert "clock, MHz" in done.stdout and "boardfit boards import 'my desk.csv'" in done.stdout
    rows = list(csv.DictReader((boardfit.folder / "my desk.csv").read_text().splitlines()))
    assert len(os.sched_getaffinity(0)) <= sum(int(row["cores"]) for row in rows) <= os.cpu_count()
    for row in rows:
        assert (row["board"], row["basis"]) == ("my-desk", "measured")
        chase = numbers(row["chase_ns"])
        assert len(chase) == len(numbers(row["latency_kib"])) and chase == sorted(chase) and chase[0] < chase[-1]
        assert min(float(row[column]) for column in ("integer_mops", "float_mflops", "simd_mflops", "copy_mb_s")) > 0
        assert len([column for column, cell in row.items() if column.startswith("kernel_") and float(cell) > 0]) == 8

    boardfit("boards", "import", "my desk.csv")
    assert len(boardfit("boards", "export", "my-desk").stdout.splitlines()) == 1 + len(rows)
    profile = boardfit.record("true", method="time")
    offered = [estimate["board"] for estimate in boardfit.json("estimate", profile)["estimates"]]
    assert "cubieboard2" in offered and ("my-desk" in offered) == (HOST_ISA != "x86_64")


@pytest.mark.long
def test_a_machine_that_stays_busy_is_refused(boardfit, mock_machine):
    done = boardfit("calibrate", "-o", "desk.csv", env={**mock_machine(), "MOCK_BUSY_SECONDS": "1000"}, status=2)
    assert "machine is busy" in done.stderr and "calibrate again" in done.stderr
    assert not (boardfit.folder / "desk.csv").exists()


@pytest.mark.long
@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2 or HOST_ISA != "x86_64", reason="needs two x86 CPUs")
def test_cores_that_are_forbidden_are_left_out_with_a_warning(boardfit, mock_machine):
    small, *large = sorted(os.sched_getaffinity(0))
    done = boardfit("calibrate", "-o", "desk.csv", env=mock_machine({"sys/devices/cpu_atom/cpus": str(small)}),
                    preexec_fn=lambda: os.sched_setaffinity(0, large), status=None)
    if "clock fell" in done.stderr:
        pytest.skip("this machine's clock is not steady")
    assert done.returncode == 0 and boardfit.warns("cores-not-allowed", done.stderr + done.stdout), done.stderr
    assert len(list(csv.DictReader((boardfit.folder / "desk.csv").read_text().splitlines()))) == 1


def test_a_busy_machine_records_but_keeps_no_calibration(boardfit, mock_machine):
    boardfit("record", "--method", "time", "-o", "run.bfp", "--", "true",
             env={**mock_machine(), "MOCK_BUSY_SECONDS": "1000"})
    assert not (boardfit.folder / "data" / "boardfit" / "host.ini").exists()


def test_a_report_is_not_scaled_by_a_throttled_calibration(boardfit, mock_machine):
    (boardfit.folder / "report").write_text("1.00user 0.00system 0:01.00elapsed 100%CPU (0avgtext+0avgdata "
                                            "2000maxresident)k\n0inputs+0outputs (0major+90minor)pagefaults 0swaps\n")
    hot = {"sys/class/thermal/cooling_device0/type": "cpufreq-cpu0", "sys/class/thermal/cooling_device0/cur_state": "1"}
    for files, verdict in (hot, "unknown"), ({}, "fits"):
        boardfit("import", "--host", "this", "-o", "run.bfp", "report", env=mock_machine(files))
        answer = boardfit.json("estimate", "run.bfp", "--board", "raspberry-pi-4b", "--deadline", "1000s")
        assert answer["estimates"][0]["verdict"] == verdict
        assert ("calibration-disturbed" in boardfit.json("show", "run.bfp")["warning_ids"]) == bool(files)
        assert (boardfit.folder / "data" / "boardfit" / "host.ini").exists() != bool(files)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2 or HOST_ISA != "x86_64", reason="needs two x86 CPUs")
def test_a_hybrid_cpu_times_a_run_on_the_cores_that_it_calibrated(calibrated, mock_machine):
    small, *large = sorted(os.sched_getaffinity(0))
    kept = calibrated.folder / "data" / "boardfit" / "host.ini"
    unpinned = kept.read_text()
    done = calibrated("record", "--method", "time", "-o", "run.bfp", "--", "grep", "Cpus_allowed:", "/proc/self/status",
                      env=mock_machine({"sys/devices/cpu_atom/cpus": str(small)}))
    assert int(done.stdout.split()[1].replace(",", ""), 16) == sum(1 << cpu for cpu in large)
    assert kept.read_text() != unpinned


@pytest.mark.parametrize("args, message", [
    (["--id", "a:b"], "not an id"),
    (["--id", ""], "empty"),
    (["-o", "missing/desk.csv"], "cannot write"),
    (["desk.csv"], "unexpected argument"),
])
def test_misuse_is_found_before_anything_is_measured(boardfit, args, message):
    done = boardfit("calibrate", *args, status=2)
    assert message in done.stderr and "[1/" not in done.stderr and not done.stdout

"""`calibrate` on this machine, through to an estimate."""

import csv
import os

import pytest

from conftest import HOST_ISA


def numbers(cell):
    return [float(each) for each in cell.split("|")]


def test_calibrate_import_and_estimate_work_in_a_row(boardfit):
    done = boardfit("calibrate", "--id", "My Desk", "-o", "my desk.csv")
    assert "[1/" in done.stderr and "\r" not in done.stderr
    assert "clock, MHz" in done.stdout and "boardfit boards import 'my desk.csv'" in done.stdout
    rows = list(csv.DictReader((boardfit.folder / "my desk.csv").read_text().splitlines()))
    assert len(os.sched_getaffinity(0)) <= sum(int(row["cores"]) for row in rows) <= os.cpu_count()
    for row in rows:
        assert (row["board"], row["basis"]) == ("my-desk", "measured")
        chase = numbers(row["chase_ns"])
        assert len(chase) == len(numbers(row["latency_kib"])) and chase == sorted(chase) and chase[0] < chase[-1]
        assert min(float(row[column]) for column in ("integer_mops", "float_mflops", "simd_mflops", "copy_mb_s")) > 0

    boardfit("boards", "import", "my desk.csv")
    assert len(boardfit("boards", "export", "my-desk").stdout.splitlines()) == 1 + len(rows)
    profile = boardfit.record("true", method="time")
    offered = [estimate["board"] for estimate in boardfit.json("estimate", profile)["estimates"]]
    assert "cubieboard2" in offered and ("my-desk" in offered) == (HOST_ISA != "x86_64")


@pytest.mark.parametrize("args, message", [
    (["--id", "a:b"], "not an id"),
    (["--id", ""], "empty"),
    (["-o", "missing/desk.csv"], "cannot write"),
    (["desk.csv"], "unexpected argument"),
])
def test_misuse_is_found_before_anything_is_measured(boardfit, args, message):
    done = boardfit("calibrate", *args, status=2)
    assert message in done.stderr and "[1/" not in done.stderr and not done.stdout

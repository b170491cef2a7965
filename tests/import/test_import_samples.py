"""Every sample in tests/fixtures/imports gives the reading that expected.csv lists for it."""

import csv
import re

import pytest

from conftest import ROOT

SAMPLES = ROOT / "tests" / "fixtures" / "imports"
ROWS = list(csv.DictReader((SAMPLES / "expected.csv").read_text(encoding="utf-8").splitlines()))
FIGURES = ["instructions", "cycles", "cpu_seconds", "elapsed_seconds", "branches", "branch_misses"]


def test_every_sample_is_listed():
    assert {row["file"] for row in ROWS} == {path.name for path in SAMPLES.glob("[!.]*")} - {"expected.csv"}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_sample(boardfit, row):
    # On standard input, so that the file's name can neither guide the import nor satisfy must_mention.
    refuse = row["outcome"] == "refuse"
    done = boardfit("import", "-", "-o", "out.bfp", input=(SAMPLES / row["file"]).read_bytes(), text=False,
                    status=2 if refuse else 0)
    if refuse:
        assert not (boardfit.folder / "out.bfp").exists()
        said = done.stderr.decode()
        assert "perf stat" in said
    else:
        shown = boardfit.json("show", "out.bfp")
        said = "\n".join(shown["warnings"])
        for figure in FIGURES:
            if row[figure] != "*":
                assert shown[figure] == (pytest.approx(float(row[figure]), rel=1e-3) if row[figure] else None), figure
        assert ("several" in said) == ("several" in row["must_mention"])
    assert re.search(row["must_mention"], said, re.IGNORECASE)

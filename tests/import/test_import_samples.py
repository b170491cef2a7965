"""Every sample in tests/fixtures/imports gives the figures or the refusal that expected.csv lists for it."""

import csv
import re

import pytest

from conftest import ROOT

SAMPLES = ROOT / "tests" / "fixtures" / "imports"
ROWS = list(csv.DictReader((SAMPLES / "expected.csv").read_text(encoding="utf-8").splitlines()))
FIGURES = ["instructions", "cycles", "cpu_seconds", "elapsed_seconds", "branches", "branch_misses", "peak_rss_bytes",
           "last_level_misses"]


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
        assert "perf stat" in done.stderr.decode() and re.search(row["must_mention"], done.stderr.decode())
    else:
        shown = boardfit.json("show", "out.bfp")
        for figure in FIGURES:
            if row[figure] != "*":
                assert shown[figure] == (pytest.approx(float(row[figure]), rel=1e-3) if row[figure] else None), figure

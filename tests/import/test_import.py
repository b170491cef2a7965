"""The import command on the output of real tools, and at its limits."""

import gzip
import re
import subprocess

import pytest

REPORT = "Performance counter stats for './a':\n1,234,567 instructions\n2.000000000 seconds time elapsed\n"
MB = 1 << 20


def imported(boardfit, content):
    (boardfit.folder / "report").write_bytes(content)
    boardfit("import", "report", "-o", "out.bfp")
    return boardfit.json("show", "out.bfp")


def refusal(boardfit, content):
    return boardfit("import", "-", "-o", "out.bfp", input=content, text=False, status=2).stderr.decode()


def test_bash_time_agrees_with_its_own_figures(boardfit):
    printed = subprocess.run(["bash", "-c", "time for i in {1..50000}; do :; done"], capture_output=True).stderr
    real, user, system = map(float, re.findall(rb"0m(\d+\.\d+)s", printed.replace(b",", b".")))
    shown = imported(boardfit, printed)
    assert (shown["elapsed_seconds"], shown["cpu_seconds"]) == pytest.approx((real, user + system))


def test_cachegrind_file_and_summary_agree(boardfit, tmp_path):
    output = tmp_path / "cachegrind.out"
    printed = subprocess.run(["valgrind", "--tool=cachegrind", "--cache-sim=yes", "--branch-sim=yes",
                              f"--cachegrind-out-file={output}", "true"], capture_output=True, check=True).stderr
    shown = imported(boardfit, printed)
    assert shown == imported(boardfit, output.read_bytes())
    assert shown["command"] == ["true"]
    assert shown["instructions"] > shown["mix"]["load"] > shown["branch_misses"] > 0


@pytest.mark.parametrize("content", [REPORT.encode("utf-16"), bytes(range(256)) + REPORT.encode()],
                         ids=["utf-16", "after binary output"])
def test_a_report_is_found_among_null_bytes(boardfit, content):
    assert imported(boardfit, content)["instructions"] == 1234567


def test_letters_of_a_command_are_kept(boardfit):
    report = REPORT.replace("./a", "./café")
    for encoding in "utf-8", "utf-8-sig", "utf-16":
        shown = imported(boardfit, report.encode(encoding))
        assert shown["command"] == ["./café"]


def test_a_refusal_keeps_the_old_profile(boardfit):
    imported(boardfit, REPORT.encode())
    assert "binary" in refusal(boardfit, gzip.compress(REPORT.encode(), mtime=0))
    assert "No such file" in boardfit("import", "missing", "-o", "out.bfp", status=2).stderr
    assert "directory" in boardfit("import", ".", "-o", "out.bfp", status=2).stderr
    assert boardfit.json("show", "out.bfp")["instructions"] == 1234567


def test_limits(boardfit):
    assert "line 4 of standard input is over the limit of 1 MB" in refusal(boardfit, REPORT.encode() + b"x" * (MB + 1))
    assert "64 MB" in boardfit("import", "/dev/zero", "-o", "out.bfp", status=2).stderr
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        assert "64 MB" in boardfit("import", "-", "-o", "out.bfp", stdin=endless.stdout, status=2).stderr


@pytest.mark.parametrize("report, cause, warning", [
    (b"No permission to enable cycles event.", "had no permission", "perf-no-permission"),
    (b"cycles [Hardware event]", "'perf list'", "perf-list-output"),
    (b"real 0.00\nuser 0.00\nsys 0.00", "CPU time is 0", "import-zero-cpu-time"),
    (b"real 2.00", "elapsed time alone", "import-elapsed-only"),
    (b"Benchmark 1: ./a (1 run)\nValue\nWall Time 2.000 s\n", "--metrics all", "hyperfine-no-cpu-time"),
    (b"\x1f\x8b\x08\0\xff\xfe\x80", "unpack it", "import-binary")])
def test_a_refusal_says_what_was_found(boardfit, report, cause, warning):
    said = refusal(boardfit, report)
    assert cause in " ".join(said.split()) and boardfit.warns(warning, said)


def test_lines_of_the_greatest_length_are_passed_over(boardfit):
    pieces = ["1", "1,", "real 1:", "1.0s user total ", '"counter-value" : ', '"results":[', "1.0user elapsed"]
    lines = "".join((piece * MB)[:MB] + "\n" for piece in pieces)
    assert imported(boardfit, (lines + REPORT).encode())["instructions"] == 1234567

"""What this machine counts and times for each program of the corpus. Each measurement is kept in the corpus's cache."""

import configparser
import hashlib
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import corpus

Figures = dict[str, float]
SOURCES = corpus.HERE.parents[1] / "src"
WORK_SOURCE = "".join(path.read_text() for path in sorted((SOURCES / "calibrate" / "work").iterdir()))


def cache_path(name: str, subject: str) -> Path:
    return corpus.CACHE / "native" / f"{name}-{hashlib.sha256(subject.encode()).hexdigest()[:8]}.json"


def kept(path: Path, measure: Callable[[], Figures], again: bool = False) -> Figures:
    """Other programs can only slow a run down, so measuring again keeps the lower of each figure."""
    figures: Figures = json.loads(path.read_text()) if path.exists() else {}
    if again or not figures:
        figures = {name: min(value, figures.get(name, value)) for name, value in measure().items()}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(figures))
    return figures


def run(argv: list[str], folder: str) -> float:
    """Gives the user CPU time."""
    with open(f"{folder}/stdout", "wb") as output:
        child = subprocess.Popen(argv, cwd=folder, env=corpus.ENVIRONMENT, stdin=subprocess.DEVNULL, stdout=output,
                                 stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"failed: {' '.join(argv)}")
    return float(usage.ru_utime)


def recorded(method: str, argv: list[str], folder: str) -> Any:
    run([str(corpus.BOARDFIT), "record", "--method", method, "-o", f"{folder}/run.bfp", "--", *argv], folder)
    return json.loads(corpus.output_of(corpus.BOARDFIT, "show", f"{folder}/run.bfp", "--format", "json"))


def count_with_pmu(argv: list[str], folder: str) -> Figures:
    """Empty if this machine has none."""
    probe = [str(corpus.BOARDFIT), "record", "--method", "counters", "-o", f"{folder}/run.bfp", "--", "true"]
    if subprocess.run(probe, capture_output=True).returncode:
        return {}
    shown = recorded("counters", argv, folder)
    found = {"instructions": shown["instructions"], "load": shown["mix"]["load"], "store": shown["mix"]["store"],
             **{name: shown[name] for name in ("branches", "branch_misses", "l1d_misses", "last_level_misses")}}
    return {} if None in found.values() else found


def count_with_cachegrind(argv: list[str], folder: str) -> Figures:
    run(["valgrind", "--tool=cachegrind", "--cache-sim=yes", "--branch-sim=yes", "--cachegrind-out-file=counts", *argv],
        folder)
    lines = dict(re.findall(r"^(events|summary): (.*)", Path(folder, "counts").read_text(errors="replace"), re.M))
    count = dict(zip(lines["events"].split(), map(float, lines["summary"].split())))
    return {"instructions": count["Ir"], "branches": count["Bc"] + count["Bi"], "load": count["Dr"],
            "store": count["Dw"], "branch_misses": count["Bcm"] + count["Bim"], "l1d_misses": count["D1mr"],
            "last_level_misses": count["DLmr"]}


def counts(program: corpus.Program) -> Figures:
    def measure() -> Figures:
        print(f"counting {program.name}", file=sys.stderr)
        with TemporaryDirectory() as folder:
            argv = corpus.command_line(program)
            return count_with_pmu(argv, folder) or count_with_cachegrind(argv, folder)

    return kept(cache_path(f"{program.name}.counts", program.command), measure)


def peak_memory(program: corpus.Program) -> Figures:
    def measure() -> Figures:
        with TemporaryDirectory() as folder:
            return {"peak_rss_bytes": recorded("time", corpus.command_line(program), folder)["peak_rss_bytes"]}

    return kept(cache_path(f"{program.name}.memory", program.command), measure)


def cpu_seconds(program: corpus.Program, again: bool = False) -> float:
    """In user mode."""
    def measure() -> Figures:
        with TemporaryDirectory() as folder:
            return {"user_seconds": run(corpus.command_line(program), folder)}

    return kept(cache_path(f"{program.name}.time", program.command), measure, again)["user_seconds"]


def calibration(again: bool = False) -> Figures:
    """The seconds of one unit of each kind of work, and of a cycle."""
    def measure() -> Figures:
        with TemporaryDirectory() as folder:
            corpus.output_of("env", f"XDG_DATA_HOME={folder}", corpus.BOARDFIT, "record", "--method", "time", "-o",
                             f"{folder}/true.bfp", "--", "true")
            stored = configparser.ConfigParser(interpolation=None)
            stored.read(f"{folder}/boardfit/host.ini")
        return {"cycle": 1e-6 / float(stored["host"]["mhz"]),
                **{kind: float(seconds) for kind, seconds in stored["work_seconds"].items()}}

    return kept(cache_path("calibration", WORK_SOURCE), measure, again)

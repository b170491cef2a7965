"""What this machine counts and times for each program of the corpus. Each measurement is kept in the corpus's cache."""

import configparser
import hashlib
import json
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import corpus
from common import BOARDFIT, ROOT, cachegrind_counts, has_counters, json_of, run, run_workload

Figures = dict[str, float]
WORK_SOURCE = "".join(path.read_text() for path in sorted((ROOT / "src" / "calibrate" / "work").iterdir()))


def cache_path(name: str, subject: str) -> Path:
    return corpus.CACHE / "native" / f"{name}-{hashlib.sha256(subject.encode()).hexdigest()[:8]}.json"


def cached(path: Path, measure: Callable[[], Figures], again: bool = False) -> Figures:
    """Other programs can only slow a run down, so measuring again keeps the lower of each figure."""
    figures: Figures = json.loads(path.read_text()) if path.exists() else {}
    if again or not figures:
        figures = {name: min(value, figures.get(name, value)) for name, value in measure().items()}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(figures))
    return figures


def recorded(method: str, argv: list[str]) -> Any:
    with TemporaryDirectory() as folder:
        profile = f"{folder}/run.bfp"
        run_workload(BOARDFIT, "record", "--method", method, "-o", profile, "--", *argv, env=corpus.ENVIRONMENT)
        return json_of(BOARDFIT, "show", profile)


def pmu_counts(argv: list[str]) -> Figures:
    """Empty unless this machine counts them all."""
    if not has_counters(BOARDFIT):
        return {}
    shown = recorded("counters", argv)
    found = {"instructions": shown["instructions"], "load": shown["mix"]["load"], "store": shown["mix"]["store"],
             "last_level_misses": shown["memory_fills"],
             **{name: shown[name] for name in ("branches", "branch_misses", "l1d_misses")}}
    return {} if None in found.values() else found


def counts(program: corpus.Program) -> Figures:
    def measure() -> Figures:
        print(f"counting {program.name}", file=sys.stderr)
        argv = corpus.command_line(program)
        return pmu_counts(argv) or cachegrind_counts(argv, corpus.ENVIRONMENT)

    return cached(cache_path(f"{program.name}.counts", program.command), measure)


def peak_memory(program: corpus.Program) -> Figures:
    def measure() -> Figures:
        return {"peak_rss_bytes": recorded("time", corpus.command_line(program))["peak_rss_bytes"]}

    return cached(cache_path(f"{program.name}.memory", program.command), measure)


def cpu_seconds(program: corpus.Program, again: bool = False) -> float:
    """In user mode."""
    def measure() -> Figures:
        return {"user_seconds": run_workload(*corpus.command_line(program), env=corpus.ENVIRONMENT)}

    return cached(cache_path(f"{program.name}.time", program.command), measure, again)["user_seconds"]


def calibration(again: bool = False) -> Figures:
    """The seconds of one unit of each kind of work, and of a cycle."""
    def measure() -> Figures:
        with TemporaryDirectory() as folder:
            run("env", f"XDG_DATA_HOME={folder}", BOARDFIT, "record", "--method", "time", "-o", f"{folder}/true.bfp",
                "--", "true")
            if not Path(f"{folder}/boardfit/host.ini").exists():
                sys.exit("boardfit kept no calibration (host.ini), since this machine was busy, throttling or saving "
                         "power; try again when it is idle and at full speed")
            stored = configparser.ConfigParser(interpolation=None)
            stored.read(f"{folder}/boardfit/host.ini")
        return {"cycle": 1e-6 / float(stored["host"]["mhz"]),
                **{kind: float(seconds) for kind, seconds in stored["work_seconds"].items()}}

    return cached(cache_path("calibration", WORK_SOURCE), measure, again)

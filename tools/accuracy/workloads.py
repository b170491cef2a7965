"""The suite's workloads and cases, and how to run each workload built for an architecture."""

import lzma
import re
import sys
import zlib
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from common import CACHE_HOME, Row, host_architecture, read_rows, run

HERE = Path(__file__).resolve().parent
CACHE = CACHE_HOME / "boardfit-accuracy"
COMPILERS = {"arm64": "aarch64-linux-gnu-gcc", "armhf": "arm-linux-gnueabihf-gcc", "host": "cc"}
TRACED_MODES = ("arm", "host")


class Group(NamedTuple):
    """The cases that one recording serves: a workload, a userland and, where it matters, the crypto extension."""

    name: str
    workload: Row
    cases: list[Row]


def board_spec(case: Row) -> str:
    return f"{case['board']}{':' + case['core'] if case['core'] else ''}@{case['mhz']}"


def absent_inputs(workload: Row) -> list[str]:
    names = re.findall(r"\{inputs\}/([\w-]+)", workload["command"])
    return [f"inputs/{name}.xz" for name in names if not (HERE / "inputs" / f"{name}.xz").exists()]


def groups_for(mode: str, only: list[str], suite: str = "cases") -> list[Group]:
    workloads = {}
    for row in read_rows(HERE / "workloads.csv"):
        applies = (mode == "arm" or row["portable"] == "yes") and (mode in TRACED_MODES or row["compare"] != "seconds")
        if not applies or (only and row["workload"] not in only):
            continue
        if absent_inputs(row):
            print(f"skipping {row['workload']}: {', '.join(absent_inputs(row))} is absent", file=sys.stderr)
        else:
            workloads[row["workload"]] = row
    cases = defaultdict(list)
    for case in read_rows(HERE / f"{suite}.csv"):
        if case["workload"] in workloads:
            crypto = case["crypto"] == "yes" and workloads[case["workload"]]["portable"] == "no"
            cases[f"{case['workload']}.{case['userland']}{'.crypto' if crypto else ''}"].append(case)
    return [Group(name, workloads[rows[0]["workload"]], rows) for name, rows in cases.items()]


def sysroot(boardfit: Path, release: str, arch: str, packages: list[str]) -> Path:
    """The Debian release pins the version of each package to that of the published runs."""
    arch = host_architecture() if arch == "host" else arch
    return Path(run(boardfit, "sysroot", "--release", release, arch, *packages).strip())


def inputs(boardfit: Path) -> Path:
    """Unpacks the inputs that are there, and makes the packed forms that the decompressors read."""
    folder = CACHE / "inputs"
    folder.mkdir(parents=True, exist_ok=True)
    for packed in (HERE / "inputs").glob("*.xz"):
        if not (folder / packed.stem).exists():
            (folder / packed.stem).write_bytes(lzma.decompress(packed.read_bytes()))
    if not (folder / "lzma-bench.7z").exists():
        packer = sysroot(boardfit, "bullseye", "host", ["p7zip"]) / "usr/lib/p7zip/7zr"
        run(packer, "a", "-m0=lzma:d22", "-mf=off", "-mmt=1", folder / "lzma-bench.7z", folder / "lzma-bench")
    if (folder / "xml").exists() and not (folder / "xml.zlib").exists():
        (folder / "xml.zlib").write_bytes(zlib.compress((folder / "xml").read_bytes(), 6))
    return folder


def driver(arch: str, name: str = "work") -> Path:
    """One of the C files here, built for that architecture."""
    path, source = CACHE / f"{name}-{arch}", HERE / f"{name}.c"
    if not path.exists() or path.stat().st_mtime < source.stat().st_mtime:
        CACHE.mkdir(parents=True, exist_ok=True)
        run(COMPILERS[arch], "-O2", source, "-o", path, "-ldl")
    return path


def command(boardfit: Path, workload: Row, arch: str, count: int) -> tuple[Path, list[str]]:
    """The sysroot and the words that run `count` units of a workload, fetching and building what they need."""
    root = sysroot(boardfit, workload["release"], arch, workload["packages"].split())
    places = {"root": root, "work": driver(arch), "linux": driver(arch, "linux"), "inputs": inputs(boardfit),
              "scripts": HERE / "scripts", "count": count}
    return root, [word.format(**places) for word in workload["command"].split()]

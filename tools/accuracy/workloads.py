"""The suite's workloads and cases, and how to run each workload built for an architecture."""

import csv
import lzma
import os
import re
import shlex
import subprocess
import sys
import zlib
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "boardfit-accuracy"
COMPILERS = {"arm64": "aarch64-linux-gnu-gcc", "armhf": "arm-linux-gnueabihf-gcc", "host": "cc"}
TRACED_MODES = ("arm", "host")
Row = dict[str, str]


class Group(NamedTuple):
    """The cases that one recording serves: a workload, a userland and, where it matters, the crypto extension."""

    name: str
    workload: Row
    cases: list[Row]


def run(*argv: object) -> str:
    words = [str(word) for word in argv]
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        sys.exit(f"{done.stderr.decode(errors='replace')}\nfailed ({done.returncode}): {shlex.join(words)}")
    return done.stdout.decode(errors="replace")


def read_rows(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def board_spec(case: Row) -> str:
    return f"{case['board']}{':' + case['core'] if case['core'] else ''}@{case['mhz']}"


def absent_inputs(workload: Row) -> list[str]:
    names = re.findall(r"\{inputs\}/([\w-]+)", workload["command"])
    return [f"inputs/{name}.xz" for name in names if not (HERE / "inputs" / f"{name}.xz").exists()]


def groups_for(mode: str, only: list[str], suite: str = "cases") -> list[Group]:
    workloads = {}
    for row in read_rows(HERE / "workloads.csv"):
        suits = (mode == "arm" or row["portable"] == "yes") and (mode in TRACED_MODES or row["compare"] != "seconds")
        if not suits or (only and row["workload"] not in only):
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


def sysroot(suite: str, arch: str, packages: list[str]) -> Path:
    """Unlike `boardfit sysroot`, this takes a Debian release: the published runs pin the version of each package."""
    if arch == "host":
        arch = run("dpkg", "--print-architecture").strip()
    state = CACHE / "-".join([suite, arch, *packages])
    root = state / "root"
    if root.exists():
        return root
    for folder in ("lists/partial", "cache/archives/partial", "none"):
        (state / folder).mkdir(parents=True, exist_ok=True)
    mirrors = re.findall(r"'(\S+)/dists/[a-z]+/InRelease'", run("apt-get", "update", "--print-uris"))
    keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"
    (state / "sources.list").write_text(f"deb [signed-by={keyring}] {mirrors[0]} {suite} main\n")
    (state / "status").touch()
    apt = ["apt-get", "-qq", "-oDebug::NoLocking=1", f"-oAPT::Architecture={arch}", f"-oAPT::Architectures={arch}",
           f"-oDir::State::Lists={state}/lists", f"-oDir::State::status={state}/status", f"-oDir::Cache={state}/cache",
           f"-oDir::Etc::sourcelist={state}/sources.list", f"-oDir::Etc::sourceparts={state}/none"]
    run(*apt, "update")
    run(*apt, "install", "-y", "--download-only", "--no-install-recommends", *packages)
    for package in (state / "cache/archives").glob("*.deb"):
        run("dpkg", "-x", package, state / "unpacking")
    return (state / "unpacking").rename(root)


def inputs() -> Path:
    """Unpacks the inputs that are there, and makes the packed forms that the decompressors read."""
    folder = CACHE / "inputs"
    folder.mkdir(parents=True, exist_ok=True)
    for packed in (HERE / "inputs").glob("*.xz"):
        if not (folder / packed.stem).exists():
            (folder / packed.stem).write_bytes(lzma.decompress(packed.read_bytes()))
    if not (folder / "lzma-bench.7z").exists():
        packer = sysroot("bullseye", "host", ["p7zip"]) / "usr/lib/p7zip/7zr"
        run(packer, "a", "-m0=lzma:d22", "-mf=off", "-mmt=1", folder / "lzma-bench.7z", folder / "lzma-bench")
    if (folder / "xml").exists() and not (folder / "xml.zlib").exists():
        (folder / "xml.zlib").write_bytes(zlib.compress((folder / "xml").read_bytes(), 6))
    return folder


def driver(arch: str) -> Path:
    path = CACHE / f"work-{arch}"
    if not path.exists() or path.stat().st_mtime < (HERE / "work.c").stat().st_mtime:
        CACHE.mkdir(parents=True, exist_ok=True)
        run(COMPILERS[arch], "-O2", HERE / "work.c", "-o", path, "-ldl")
    return path


def command(workload: Row, arch: str, count: int) -> tuple[Path, list[str]]:
    """The sysroot and the words that run `count` units of a workload, fetching and building what they need."""
    root = sysroot(workload["suite"], arch, workload["packages"].split())
    places = {"root": root, "work": driver(arch), "inputs": inputs(), "scripts": HERE / "scripts", "count": count}
    return root, [word.format(**places) for word in workload["command"].split()]

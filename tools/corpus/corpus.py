"""The programs of programs.csv: their command lines, and their traces for each architecture."""

import csv
import functools
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from inputs import MAKERS

HERE = Path(__file__).resolve().parent
BOARDFIT = Path(os.environ.get("BOARDFIT", HERE.parent.parent / "build" / "boardfit")).resolve()
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "boardfit-corpus"
ARCHITECTURES = ("amd64", "arm64", "armhf")
HALVES = ("fit", "held-out")
# So that a program does the same work each time, on one thread.
ENVIRONMENT = {**os.environ, "LC_ALL": "C", "PYTHONHASHSEED": "0", "PERL_HASH_SEED": "0", "OMP_NUM_THREADS": "1"}


class Program(NamedTuple):
    name: str
    half: str
    package: str
    command: str


def programs(names: Sequence[str] = ()) -> list[Program]:
    """Those with these names or in these halves, or all."""
    with (HERE / "programs.csv").open(newline="", encoding="utf-8") as file:
        listed = [Program(**row) for row in csv.DictReader(file)]
    if unknown := set(names) - {program.name for program in listed} - set(HALVES):
        sys.exit(f"not in {HERE / 'programs.csv'}: {', '.join(sorted(unknown))}")
    return [program for program in listed if not names or program.name in names or program.half in names]


def output_of(*argv: str | Path) -> str:
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stderr}failed: {shlex.join(map(str, argv))}")
    return done.stdout


def input_file(kind: str, size: int) -> Path:
    suffix, make = MAKERS[kind]
    path = CACHE / "inputs" / f"{kind}-{size}.{suffix}"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(make(Random(kind), size))
        partial.rename(path)
    return path


@functools.cache
def sysroot(architecture: str) -> str:
    """Empty for this machine's own architecture, whose packages are the installed ones."""
    if architecture == output_of("dpkg", "--print-architecture").strip():
        return ""
    return output_of(BOARDFIT, "sysroot", architecture, *sorted({program.package for program in programs()})).strip()


def command_line(program: Program, root: str = "") -> list[str]:
    """`{KIND:SIZE}` in a command stands for an input file, and `{scripts}` for that folder."""
    def fill(word: str) -> str:
        word = re.sub(r"\{(\w+):(\d+)\}", lambda found: str(input_file(found[1], int(found[2]))), word)
        return word.replace("{scripts}", str(HERE / "scripts"))

    executable, *arguments = shlex.split(program.command)
    if not Path(root + executable).exists():
        packages = " ".join(sorted({program.package for program in programs()}))
        sys.exit(f"{root + executable} is missing; run: apt-get install --no-install-recommends {packages}")
    return [root + executable, *map(fill, arguments)]


def native_commands() -> Iterator[tuple[Program, list[str]]]:
    """Run each with ENVIRONMENT in a scratch folder, with its output in a file: grep stops early for /dev/null."""
    for program in programs():
        yield program, command_line(program)


def trace(program: Program, architecture: str) -> Path:
    """The program's profile, which is recorded if the cache lacks it."""
    profile = CACHE / f"{program.name}.{architecture}.bfp"
    if profile.exists():
        return profile
    root = sysroot(architecture)
    partial = profile.with_suffix(f".{os.getpid()}")
    record = ["nice", str(BOARDFIT), "record", "--method", "trace", *(["--sysroot", root] if root else []),
              "-o", str(partial), "--", *command_line(program, root)]
    print(f"tracing {program.name} for {architecture}", file=sys.stderr)
    CACHE.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch, open(f"{scratch}/stdout", "wb") as output:
        done = subprocess.run(record, cwd=scratch, env=ENVIRONMENT, stdin=subprocess.DEVNULL, stdout=output,
                              stderr=subprocess.PIPE, text=True, errors="replace")
    if done.returncode:
        partial.unlink(missing_ok=True)
        sys.exit(f"{done.stderr}failed: {shlex.join(record)}")
    return partial.rename(profile)

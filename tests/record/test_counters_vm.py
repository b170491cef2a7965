"""The counters method against a real kernel and PMU: Debian's arm64 Linux on an emulated Cortex-A57.

With -icount, QEMU's PMU counts every instruction, and gives each one nanosecond and one cycle.
"""

import json
import re
import shutil
import subprocess

import pytest

from conftest import COMPILERS, ROOT
from virtual_machine import GUEST, boot, fetch, pack

LIBRARIES = ["libglib-2.0.so.0", "libpfm.so.4", "libelf.so.1", "libpcre2-8.so.0", "libz.so.1", "libm.so.6", "libc.so.6",
             "ld-linux-aarch64.so.1"]
TURNS = 10_000_000
LOOP = 4 * TURNS
SCRIPT = f"""\
2 /count one /spin {TURNS} 0 0
2 /count double /spin {2 * TURNS} 0 0
2 /count family /spin {TURNS} 3 2
2 /count setuid /setuid-spin {3 * TURNS} 0 0
3 /count forbidden /spin 1 0 0
"""


def sources_behind(program):
    """The C file of each header that the program includes, at any depth, and the rows of the architectures."""
    found = [program, *ROOT.glob("src/arch/*/row.c")]
    for path in found:
        for name in re.findall(r'^#include "(.*)\.h"', path.read_text(), re.MULTILINE):
            pair = [ROOT / "src" / f"{name}{suffix}" for suffix in (".h", ".c")]
            found += [file for file in pair if file.exists() and file not in found]
    return [path for path in found if path.suffix == ".c"]


def fill(tree, sysroot):
    for name in ("proc", "sys", "lib"):
        (tree / name).mkdir(parents=True)
    libraries = [shutil.copy(sysroot / "usr/lib/aarch64-linux-gnu" / name, tree / "lib") for name in LIBRARIES]
    compiler = [COMPILERS["aarch64"], "-D_GNU_SOURCE", "-pthread"]
    for name in ("init", "spin"):
        subprocess.run([*compiler, "-O2", "-static", GUEST / f"{name}.c", "-o", tree / name], check=True)
    # This machine's headers serve: those of the libraries differ in nothing that matters between 64-bit systems.
    glib = subprocess.check_output(["pkg-config", "--cflags", "glib-2.0"], text=True).split()
    subprocess.run([*compiler, "-I", ROOT / "src", *glib, "-idirafter", "/usr/include", "-DBF_WITHOUT_DECODERS",
                    *sources_behind(GUEST / "count.c"), *libraries, "-ffunction-sections", "-fdata-sections",
                    "-Wl,--gc-sections", "-o", tree / "count"], check=True)
    shutil.copy(tree / "spin", tree / "setuid-spin")
    (tree / "script").write_text(SCRIPT)
    for path in [tree, *tree.rglob("*")]:
        path.chmod(0o4755 if path.name == "setuid-spin" else 0o755)


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    """guest(OPTIONS) boots with that -cpu, and gives what each line of the script printed, by name."""
    folder = tmp_path_factory.mktemp("guest")
    sysroot, tree, archive = fetch(folder), folder / "tree", folder / "initramfs"
    fill(tree, sysroot)
    pack(tree, archive)

    def run_script(cpu):
        console = boot(sysroot, archive, cpu)
        runs = [json.loads(line) for line in console.splitlines() if line.startswith('{"name"')]
        assert len(runs) == SCRIPT.count("\n"), console
        assert {run["user"] for run in runs} == {65534}
        return {run["name"]: run for run in runs}

    return run_script


@pytest.fixture(scope="module")
def runs(guest):
    return guest("cortex-a57")


def test_a_loop_has_its_known_count(runs):
    # A static program's start-up is about 10,000 instructions. It cancels out between two lengths of loop.
    assert LOOP <= runs["one"]["instructions"] <= LOOP + 20_000
    assert runs["double"]["instructions"] - runs["one"]["instructions"] == pytest.approx(LOOP, rel=1e-5)
    assert runs["one"]["cycles"] == pytest.approx(LOOP, rel=1e-3)
    assert (runs["one"]["processes"], runs["one"]["threads"], runs["one"]["exit_status"]) == (1, 1, 0)


def test_threads_and_children_are_counted(runs):
    assert runs["family"]["instructions"] == pytest.approx((1 + 3 + 2) * LOOP, rel=5e-4)
    assert (runs["family"]["processes"], runs["family"]["threads"]) == (3, 6)
    assert "threads-missed" not in runs["family"]["warning_ids"]


def test_events_that_the_core_lacks_are_unknown_not_zero(runs):
    # QEMU's A57 opens the mix events, and never counts them.
    assert not {"load", "store", "float", "simd", "crypto", "branches", "l1d_misses"} & runs["one"].keys()
    assert "events-not-counted" in runs["one"]["warning_ids"]


def test_a_setuid_program_gives_times_and_no_false_count(runs):
    assert "instructions" not in runs["setuid"]
    assert runs["setuid"]["cpu_seconds"] == pytest.approx(3 * LOOP * 1e-9, rel=0.1)
    assert "counters-detached" in runs["setuid"]["warning_ids"]


def test_debians_default_paranoia_is_refused_with_the_fix(runs):
    assert "perf_event_paranoid is 3" in runs["forbidden"]["error"]
    assert "sudo sysctl kernel.perf_event_paranoid=2" in runs["forbidden"]["error"]


def test_the_pmu_is_described(runs):
    assert runs["one"]["pmu"].startswith("Arm PMUv3, 6 general counters")
    assert "Cortex-A57" in runs["one"]["pmu"]
    assert ", 0 of them named by libpfm4" not in runs["one"]["pmu"]


def test_a_machine_without_a_pmu_says_so_whatever_the_permission(guest):
    for run in guest("cortex-a57,pmu=off").values():
        assert "no hardware counters" in run["error"]

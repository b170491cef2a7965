"""Loops whose cycle counts follow from published timings, traced under QEMU and estimated."""

import subprocess

import pytest

from conftest import COMPILERS

ITERATIONS = 20_000
BOARDS = {"a7": "cubietruck", "a9": "cubox-i4", "a15": "odroid-xu4:cortex-a15", "a53": "rockpro64:cortex-a53",
          "a55": "orange-pi-5:cortex-a55", "a72": "raspberry-pi-4b", "a76": "raspberry-pi-5"}
FRAMES = {
    "aarch64": """.arch armv8-a+crypto
        .global _start
        _start: ldr x28, ={iterations}; mov x1, sp; str x1, [x1]; mov x2, 3; ldr x3, =6364136223846793005
        0: {body}
        subs x28, x28, 1; bne 0b
        mov x0, 0; mov x8, 93; svc 0
        """,
    "arm": """.syntax unified; .arm; .fpu neon
        .global _start
        _start: ldr r11, ={iterations}; mov r1, sp; str r1, [r1]
        0: {body}
        subs r11, r11, #1; bne 0b
        mov r0, #0; mov r7, #1; svc 0
        """,
}


def each(pattern, registers):
    return "; ".join(pattern.format(n) for n in registers)


def estimates(boardfit, profile, cores, mhz=1000):
    boards = [word for core in cores for word in ("--board", f"{BOARDS[core]}@{mhz}")]
    return boardfit.json("estimate", profile, *boards)["estimates"]


def record_loop(boardfit, isa, body, iterations=ITERATIONS):
    source = FRAMES[isa].format(body=body, iterations=iterations)
    subprocess.run([COMPILERS[isa], "-nostdlib", "-static", "-x", "assembler", "-", "-o", boardfit.folder / "loop"],
                   input=source, text=True, check=True)
    return boardfit.record("./loop")


def cycles_per_iteration(boardfit, isa, body, cores):
    rows = estimates(boardfit, record_loop(boardfit, isa, body), cores)
    return {core: row["user_seconds"] * 1e9 / ITERATIONS for core, row in zip(cores, rows)}


# Cycles for each copy of the code: its latency in a chain, else the count of instructions over their rate.
LOOPS = {
    "add chain": ("aarch64", "add x0, x0, x2", {"a53": 1, "a55": 1, "a72": 1, "a76": 1}),
    "multiply chain": ("aarch64", "mul w0, w0, w2", {"a53": 3, "a55": 3, "a72": 3, "a76": 2}),
    "load chain": ("aarch64", "ldr x1, [x1]", {"a53": 3, "a55": 2, "a72": 4, "a76": 4}),
    "independent adds": ("aarch64", each("add x{0}, x{0}, x2", range(4, 10)), {"a53": 3, "a55": 3, "a72": 3, "a76": 2}),
    "independent loads": ("aarch64", each("ldr x{0}, [x1]", range(4, 8)), {"a53": 4, "a72": 4, "a76": 2}),
    "float add chain": ("aarch64", "fadd d0, d0, d1", {"a53": 4, "a55": 4, "a72": 4, "a76": 2}),
    "chain through the addend": ("aarch64", "fmadd s0, s1, s2, s0", {"a53": 4, "a55": 4, "a72": 3, "a76": 2}),
    "chain through a factor": ("aarch64", "fmadd s0, s0, s2, s1", {"a53": 8, "a55": 4, "a72": 7, "a76": 4}),
    "independent vector sums": ("aarch64", each("fmla v{0}.4s, v30.4s, v31.4s", range(8)),
                                {"a53": 8, "a55": 8, "a72": 8, "a76": 4}),
    "32-bit load chain": ("arm", "ldr r1, [r1]", {"a7": 3, "a9": 4, "a15": 4}),
    "32-bit double multiplies": ("arm", each("vmul.f64 d{0}, d14, d15", range(4)), {"a7": 16, "a9": 8}),
    "32-bit vector adds": ("arm", each("vadd.i32 q{0}, q14, q15", range(4)), {"a7": 8, "a53": 4}),
}


@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_takes_its_published_cycles(boardfit, name):
    isa, code, expected = LOOPS[name]
    copies = 24
    got = cycles_per_iteration(boardfit, isa, "; ".join([code] * copies), list(expected))
    # The loop's own two instructions may add a few cycles.
    assert {core: cycles / copies for core, cycles in got.items()} == pytest.approx(expected, rel=0.1)


def test_a_random_branch_costs_half_the_penalty(boardfit):
    penalties = {"a53": 8, "a72": 15, "a76": 10}
    # One chain runs through the branch's condition, so nothing is left to do while the front end recovers.
    body = "madd x2, x2, x3, x3; lsr x4, x2, 63; and x4, x4, {}; cbz x4, 1f; nop; 1: add x2, x2, x4"
    random, steady = (cycles_per_iteration(boardfit, "aarch64", body.format(mask), list(penalties))
                      for mask in ("x4", "xzr"))
    assert {core: 2 * (random[core] - steady[core]) for core in penalties} == pytest.approx(penalties, rel=0.2)


def test_the_causes_add_up_and_name_the_bottleneck(boardfit):
    for body, bottleneck in (("fadd d0, d0, d1", "floating-point"), ("mul w0, w0, w2", "dependencies"),
                             ("ldr x1, [x1]", "l1-cache"), (each("add x{0}, x{0}, x2", range(4, 10)), "issue")):
        row, = estimates(boardfit, record_loop(boardfit, "aarch64", "; ".join([body] * 8)), ["a53"])
        assert row["bottleneck"] == bottleneck
        assert sum(row["cause_seconds"].values()) == pytest.approx(row["seconds"], rel=1e-3)


def chase_nanoseconds(boardfit, program, kib, chains, cores, mhz):
    """For one step, with the time to lay the pointers taken off."""
    steps = 1_000_000
    rows = [estimates(boardfit, boardfit.record(program, kib << 10, count, chains), cores, mhz) for count in (steps, 0)]
    return [(whole["user_seconds"] - idle["user_seconds"]) * 1e9 / steps for whole, idle in zip(*rows)]


# A Cortex-A53 takes 3 cycles in L1 and 17 in L2 (Chips and Cheese).
# On a RockPro64 it takes 170 ns more for 16 MiB (sbc-bench).
@pytest.mark.parametrize("kib, nanoseconds", [(8, 3 / 1.416), (192, 17 / 1.416), (16384, 172)])
def test_a_pointer_chase_takes_the_measured_latency(boardfit, build, kib, nanoseconds):
    got, = chase_nanoseconds(boardfit, build("chase.c", "aarch64"), kib, 1, ["a53"], 1416)
    assert got == pytest.approx(nanoseconds, rel=0.15)


def test_dram_keeps_its_own_time_and_misses_overlap(boardfit, build):
    program = build("chase.c", "aarch64")
    one, = chase_nanoseconds(boardfit, program, 16384, 1, ["a72"], 1500)
    half_clock, = chase_nanoseconds(boardfit, program, 16384, 1, ["a72"], 750)
    two, = chase_nanoseconds(boardfit, program, 16384, 2, ["a72"], 1500)
    assert one < half_clock < 1.3 * one
    # sbc-bench, on a Raspberry Pi 4: two reads at once take 165 ns, and one 135.
    assert two / one == pytest.approx(165 / 135, rel=0.2)

"""Fit the estimates from counts and from CPU time to those from ARM traces. See docs/evidence.md."""

import argparse
import statistics
from typing import NamedTuple

import corpus
import measure
import numpy as np
import references
from references import USERLANDS, Reference
from solver import Case, Constants, Prior, Vector, errors, solve

OUTPUT = measure.SOURCES / "model" / "totals" / "fitted.inc"
KINDS = ("integer", "branchy", "float", "simd", "memory")
CLUES = {"CYCLES": ["cycles"], "BRANCHES": ["branches"], "MISPREDICTS": ["branch_misses"],
         "ACCESSES": ["load", "store"], "L1": ["l1d_misses"], "FAR": ["last_level_misses"]}
ALL_COUNTS = ["instructions", *(name for names in CLUES.values() for name in names)]
LEVELS = {"perf stat -d": ALL_COUNTS, "perf stat": ["instructions", "cycles", "branches", "branch_misses"],
          "cachegrind": [name for name in ALL_COUNTS if name != "cycles"],
          "instructions and cycles": ["instructions", "cycles"], "instructions": ["instructions"],
          "CPU time and peak memory": ["cpu_seconds", "peak_rss_bytes"], "CPU time": ["cpu_seconds"]}
# Whatever the corpus says, a clue may matter to another program.
LEAST_CLUE_SPREAD = 0.07
FOUR_OF_FIVE = 1.2816
FOLDS = 5

CORE_GUESSES = {  # in-order, out-of-order
    "issue": (0.8, 0.9), "second_slot": (0.6, 0.8), "access": (0.3, 0.2), "overlap": (1.5, 1.5),
    "load_latency": (0.3, 0.03), "bubble": (0.2, 0.1), "mispredict": (0.7, 0.7), "weak_mispredicts": (0.01, 0.01),
    "vector_issue": (0.5, 0.4), "vector_latency": (0.2, 0.05), "cache_latency": (0.7, 0.3),
    "tlb": (0.5, 0.3)}
PRIORS = {
    **{f"{order}.{name}": Prior(guesses[index], 0.7)
       for index, order in enumerate(("in_order", "out_of_order")) for name, guesses in CORE_GUESSES.items()},
    # No board runs a chain of dependent instructions in fewer cycles than a desktop, but few programs show that.
    "in_order.chain": Prior(1.1, 0.08), "out_of_order.chain": Prior(1, 0.08),
    # Nor does a miss cost more than its latency, though the corpus cannot tell a dear miss from two cheap ones.
    "in_order.dram_latency": Prior(0.9, 0.1), "out_of_order.dram_latency": Prior(0.4, 0.5),
    "window_entries": Prior(20, 0.7), "shallow_decay": Prior(1.2, 0.4), "deep_decay": Prior(0.5, 0.4),
    "deep_share": Prior(0.7, 0.15), "host_deep_miss_cycles": Prior(70, 0.5), "far_streaming": Prior(1.5, 0.5),
    "host_mispredict_cycles": Prior(16, 0.15), "host_l1_miss_cycles": Prior(5, 0.7),
    "host_far_miss_cycles": Prior(30, 0.5), "typical.chain_cycles": Prior(0.3, 0.3),
    "arm64.expansion": Prior(1, 0.1), "armhf.expansion": Prior(1.2, 0.2)}
WORK_PRIORS = {"chain_cycles": Prior(0.3, 1), "mispredicts": Prior(0.003, 2), "l1_misses": Prior(0.005, 2),
               "deep_misses": Prior(5e-4, 2), "far_misses": Prior(1e-5, 1), "footprint_bytes": Prior(1e6, 2)}
TIME_PRIORS = {
    **{f"work_shares[BF_WORK_{kind.upper()}]": Prior(share, 0.7) for kind, share in zip(KINDS, (1, 2, 0.7, 0.5, 2))},
    "half_memory_bytes": Prior(16e6, 0.7), "arm64.time_factor": Prior(1, 0.2), "armhf.time_factor": Prior(1, 0.2)}
MIX = {"loads": "load", "stores": "store", "branches": "branch", "floats": "float", "simds": "simd"}


class Data(NamedTuple):
    host: dict[str, measure.Figures]
    traced: dict[tuple[str, str], Reference]
    work: dict[tuple[str, str], Reference]
    calibration: measure.Figures


def work_field(userland: str, field: str, kind: str) -> str:
    return f"{userland}.{field}[BF_WORK_{kind.upper()}]"


def gather(programs: list[corpus.Program], timings: int) -> Data:
    for _ in range(timings):
        measure.calibration(again=True)
        for program in programs:
            measure.cpu_seconds(program, again=True)
    calibration = measure.calibration()
    host = {program.name: {**measure.counts(program), **measure.peak_memory(program),
                           "cpu_seconds": measure.cpu_seconds(program),
                           "cycles": measure.cpu_seconds(program) / calibration["cycle"]} for program in programs}
    work = {(kind, userland): references.of_work(kind, userland) for kind in KINDS for userland in USERLANDS}
    return Data(host, references.of_programs(programs), work, calibration)


def program_cases(data: Data, names: list[str], figures: list[str], userlands: tuple[str, ...] = USERLANDS,
                  weight: float = 1) -> list[Case]:
    cases = []
    for name in names:
        known = " ".join(f"{figure}={data.host[name][figure]}" for figure in figures)
        for userland in userlands:
            seconds = data.traced[name, userland].seconds
            cases += [Case(f"program {spec} {userland} {known} hertz={1 / data.calibration['cycle']}", seconds[spec],
                           weight / len(seconds)) for spec in seconds]
    return cases


def observed(data: Data, names: list[str]) -> Constants:
    """The constants that are read off the measurements, with no search."""
    def median_rate(counts: list[dict[str, float]], figure: str) -> float:
        return statistics.median(count[figure] / count["instructions"] for count in counts)

    host = [data.host[name] for name in names]
    arm = [data.traced[name, "arm64"].counts for name in names]
    found = {f"typical.{field}": median_rate(host, figure) for field, figure in {
        "loads": "load", "stores": "store", "branches": "branches", "mispredicts": "branch_misses",
        "l1_misses": "l1d_misses", "far_misses": "last_level_misses"}.items()}
    found["typical.footprint_bytes"] = statistics.median(figures["peak_rss_bytes"] for figures in host)
    # Most programs have next to none of these, so the median would hide them.
    found |= {f"typical.{field}": statistics.mean(count[MIX[field]] / count["instructions"] for count in arm)
              for field in ("floats", "simds")}
    for (kind, userland), reference in data.work.items():
        prefix, counts = work_field(userland, "work", kind), reference.counts
        found[f"host_work_cycles[BF_WORK_{kind.upper()}]"] = data.calibration[kind] / data.calibration["cycle"]
        found |= {f"{prefix}.{field}": max(counts[mix], 0) / counts["instructions"] for field, mix in MIX.items()}
        found |= {f"{prefix}.instructions": counts["instructions"], f"{prefix}.far_cache_bytes": 32 << 20}
    return found


def work_cases(data: Data, kind: str, userland: str) -> list[Case]:
    return [Case(f"work {spec} {userland} {kind}", seconds, 10)
            for spec, seconds in data.work[kind, userland].seconds.items()]


def fit_on(data: Data, names: list[str]) -> Constants:
    # A program's boards are not independent, but they say far more of the cores than one case would.
    cases = [case for level, weight in (("perf stat -d", 4), ("perf stat", 1))
             for case in program_cases(data, names, LEVELS[level], weight=weight)]
    constants = solve(cases, observed(data, names), PRIORS)
    for kind, userland in data.work:
        priors = {f"{work_field(userland, 'work', kind)}.{field}": prior for field, prior in WORK_PRIORS.items()}
        constants = solve(work_cases(data, kind, userland), constants, priors)
    return solve(program_cases(data, names, LEVELS["CPU time and peak memory"], weight=2), constants, TIME_PRIORS)


def held_out_errors(data: Data, folds: list[tuple[list[str], Constants]], figures: list[str], userland: str) -> Vector:
    return np.concatenate([errors(program_cases(data, names, figures, (userland,)), constants)
                           for names, constants in folds])


def spread(log_errors: Vector) -> float:
    return float(np.quantile(abs(log_errors), 0.8)) / FOUR_OF_FIVE


def spreads(data: Data, folds: list[tuple[list[str], Constants]]) -> Constants:
    def variance(figures: list[str]) -> float:
        return statistics.mean(spread(held_out_errors(data, folds, figures, userland)) ** 2 for userland in USERLANDS)

    found = {f"{userland}.{name}_spread": spread(held_out_errors(data, folds, LEVELS[level], userland))
             for userland in USERLANDS for name, level in (("counts", "perf stat -d"), ("time", "CPU time"))}
    base = variance(ALL_COUNTS)
    added = {clue: max(variance([name for name in ALL_COUNTS if name not in names]) - base, LEAST_CLUE_SPREAD ** 2)
             for clue, names in CLUES.items()}
    # Clues stand in for each other, so losing all may cost more than the sum of losing each.
    scale = max((variance(["instructions"]) - base) / sum(added.values()), 1)
    return found | {f"clue_spreads[BF_CLUE_{clue}]": (scale * more) ** 0.5 for clue, more in added.items()}


def sizes(log_errors: Vector) -> str:
    return " | ".join(f"{np.quantile(abs(np.expm1(log_errors)), share):.0%}" for share in (0.5, 0.9))


def report(data: Data, folds: list[tuple[list[str], Constants]], constants: Constants) -> None:
    print("| evidence | arm64 median | p90 | armhf median | p90 |\n|---|---:|---:|---:|---:|")
    for level, figures in LEVELS.items():
        print(f"| {level} | {' | '.join(sizes(held_out_errors(data, folds, figures, u)) for u in USERLANDS)} |")
    work = [[case for kind in KINDS for case in work_cases(data, kind, userland)] for userland in USERLANDS]
    print(f"| calibration work, as fitted | {' | '.join(sizes(errors(cases, constants)) for cases in work)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="programs of the corpus; by default, all")
    parser.add_argument("--timings", type=int, default=0, metavar="N",
                        help="time everything N more times, and keep the fastest")
    options = parser.parse_args()
    corpus.output_of("cmake", "--build", corpus.BOARDFIT.parent, "--target", "boardfit", "fit-counts-evaluator")
    programs = corpus.programs(options.names)
    data = gather(programs, options.timings)
    names = [program.name for program in programs]
    parts = [names[part::FOLDS] for part in range(FOLDS)]
    folds = [(part, fit_on(data, [name for name in names if name not in part])) for part in parts]
    constants = fit_on(data, names) | spreads(data, folds)
    OUTPUT.write_text("/* Written by tools/fit_counts/fit. fitted.h says what each is. */\n" +
                      "".join(f"FITTED({name}, {value:.4g})\n" for name, value in sorted(constants.items())))
    report(data, folds, constants)
    print(f"\nWrote {OUTPUT}; build again to use it.")


if __name__ == "__main__":
    main()

"""Fit the constants for estimates from counts and from CPU time to the estimates from ARM traces."""

import statistics
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import corpus
import measure
import numpy as np
import references
from common import DEVIATIONS_AT_80_PERCENT, ROOT
from evaluator import start_evaluator
from references import USERLANDS, Reference
from solver import Vector, solve

Constants = dict[str, float]


class Prior(NamedTuple):
    """A physical guess, and the standard deviation of its logarithm."""

    value: float
    spread: float


OUTPUT = ROOT / "src" / "model" / "analytic" / "fitted.inc"
KINDS = ("integer", "branchy", "float", "simd", "memory")
# The field of struct bf_fitted for each userland.
SECTIONS = {"arm64": "pointers64", "armhf": "pointers32"}
# The counts that give each BF_HW_ event.
EVENTS = {"CYCLES": ["cycles"], "BRANCHES": ["branches"], "BRANCH_MISSES": ["branch_misses"],
          "LOADS": ["load", "store"], "L1_MISSES": ["l1d_misses"], "LAST_LEVEL_MISSES": ["last_level_misses"]}
ALL_COUNTS = ["instructions", *(name for names in EVENTS.values() for name in names)]
LEVELS = {"perf stat -d": ALL_COUNTS, "perf stat": ["instructions", "cycles", "branches", "branch_misses"],
          "cachegrind": [name for name in ALL_COUNTS if name != "cycles"],
          "instructions and cycles": ["instructions", "cycles"], "instructions": ["instructions"],
          "CPU time and peak memory": ["cpu_seconds", "peak_rss_bytes"], "CPU time": ["cpu_seconds"]}
# Whatever the corpus says, an event that was not counted may matter to another program.
LEAST_EVENT_SPREAD = 0.07
# The relative error of the formulas themselves, on one program.
MODEL_ERROR = 0.15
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
    # Nor does a miss cost more than its latency, though the corpus cannot tell a costly miss from two cheap ones.
    "in_order.dram_latency": Prior(0.9, 0.1), "out_of_order.dram_latency": Prior(0.4, 0.5),
    "window_entries": Prior(20, 0.7), "l1_miss_decay": Prior(1.2, 0.4), "l2_miss_decay": Prior(0.5, 0.4),
    "l2_miss_share": Prior(0.7, 0.15), "host_l2_miss_cycles": Prior(70, 0.5), "llc_miss_lines": Prior(1.5, 0.5),
    "host_mispredict_cycles": Prior(16, 0.15), "host_l1_miss_cycles": Prior(5, 0.7),
    "host_llc_miss_cycles": Prior(30, 0.5), "typical.chain_cycles": Prior(0.3, 0.3),
    "pointers64.expansion": Prior(1, 0.1), "pointers32.expansion": Prior(1.2, 0.2)}
WORK_PRIORS = {"chain_cycles": Prior(0.3, 1), "mispredicts": Prior(0.003, 2), "l1_misses": Prior(0.005, 2),
               "l2_misses": Prior(5e-4, 2), "llc_misses": Prior(1e-5, 1), "footprint_bytes": Prior(1e6, 2)}
TIME_PRIORS = {
    **{f"work_shares[BF_WORK_{kind.upper()}]": Prior(share, 0.7) for kind, share in zip(KINDS, (1, 2, 0.7, 0.5, 2))},
    "half_memory_bytes": Prior(16e6, 0.7),
    "pointers64.time_factor": Prior(1, 0.2), "pointers32.time_factor": Prior(1, 0.2)}
MIX = {"loads": "load", "stores": "store", "branches": "branch", "floats": "float", "simds": "simd"}


class Data(NamedTuple):
    host: dict[str, measure.Figures]
    traced: dict[tuple[str, str], Reference]
    work: dict[tuple[str, str], Reference]
    calibration: measure.Figures


class Case(NamedTuple):
    request: tuple[str, ...]  # that adds it to the evaluator
    seconds: float  # the user time to aim at
    weight: float = 1


@contextmanager
def error_function(cases: list[Case]) -> Iterator[Callable[[Constants], Vector]]:
    """From constants to each case's log(estimated / reference)."""
    wanted = np.array([case.seconds for case in cases])
    sent: Constants = {}

    def errors_of(constants: Constants) -> Vector:
        for name, value in constants.items() - sent.items():
            evaluator.ask("constant", name, value)
        sent.update(constants)
        log_errors: Vector = np.log(evaluator.estimate(indexes)["user_seconds"] / wanted)
        return log_errors

    with start_evaluator() as evaluator:
        indexes = [evaluator.add_case(*case.request) for case in cases]
        yield errors_of


def errors(cases: list[Case], constants: Constants) -> Vector:
    with error_function(cases) as errors_of:
        return errors_of(constants)


def fit_constants(cases: list[Case], fixed: Constants, priors: dict[str, Prior]) -> Constants:
    """Gives `fixed` with a value for each of `priors`."""
    guesses, deviations = np.array(list(priors.values())).T

    def constants_at(unknowns: Vector) -> Constants:
        return {**fixed, **dict(zip(priors, map(float, guesses * np.exp(unknowns * deviations))))}

    with error_function(cases) as errors_of:
        return constants_at(solve(lambda unknowns: np.expm1(errors_of(constants_at(unknowns))) / MODEL_ERROR,
                                  np.array([case.weight for case in cases]), np.eye(len(priors)), 1e-4))


def work_field(userland: str, field: str, kind: str) -> str:
    return f"{SECTIONS[userland]}.{field}[BF_WORK_{kind.upper()}]"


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
    cases, hertz = [], 1 / data.calibration["cycle"]
    for name in names:
        known = [f"{figure}={data.host[name][figure]}" for figure in figures] + [f"hertz={hertz}"]
        for userland in userlands:
            seconds = data.traced[name, userland].seconds
            cases += [Case(("totals", spec, userland, *known), seconds[spec], weight / len(seconds))
                      for spec in seconds]
    return cases


def observed(data: Data, names: list[str]) -> Constants:
    """The constants that are read off the measurements, with no search."""
    def median_rate(counts: list[dict[str, float]], figure: str) -> float:
        return statistics.median(count[figure] / count["instructions"] for count in counts)

    host = [data.host[name] for name in names]
    arm = [data.traced[name, "arm64"].counts for name in names]
    found = {f"typical.{field}": median_rate(host, figure) for field, figure in {
        "loads": "load", "stores": "store", "branches": "branches", "mispredicts": "branch_misses",
        "l1_misses": "l1d_misses", "llc_misses": "last_level_misses"}.items()}
    found["typical.footprint_bytes"] = statistics.median(figures["peak_rss_bytes"] for figures in host)
    # Most programs have next to none of these, so the median would hide them.
    found |= {f"typical.{field}": statistics.mean(count[MIX[field]] / count["instructions"] for count in arm)
              for field in ("floats", "simds")}
    for (kind, userland), reference in data.work.items():
        prefix, counts = work_field(userland, "work", kind), reference.counts
        found[f"host_work_cycles[BF_WORK_{kind.upper()}]"] = data.calibration[kind] / data.calibration["cycle"]
        found |= {f"{prefix}.{field}": max(counts[mix], 0) / counts["instructions"] for field, mix in MIX.items()}
        found |= {f"{prefix}.instructions": counts["instructions"], f"{prefix}.llc_bytes": 32 << 20}
    return found


def work_cases(data: Data, kind: str, userland: str) -> list[Case]:
    return [Case(("work", spec, userland, kind), seconds, 10)
            for spec, seconds in data.work[kind, userland].seconds.items()]


def fit_on(data: Data, names: list[str]) -> Constants:
    """First the costs of events, then each kind of calibration work, then the blend of work that a time stands for."""
    # A program's boards are not independent, but they say far more of the cores than one case would.
    cases = [case for level, weight in (("perf stat -d", 4), ("perf stat", 1))
             for case in program_cases(data, names, LEVELS[level], weight=weight)]
    constants = fit_constants(cases, observed(data, names), PRIORS)
    for kind, userland in data.work:
        priors = {f"{work_field(userland, 'work', kind)}.{field}": prior for field, prior in WORK_PRIORS.items()}
        constants = fit_constants(work_cases(data, kind, userland), constants, priors)
    timed = program_cases(data, names, LEVELS["CPU time and peak memory"], weight=2)
    return fit_constants(timed, constants, TIME_PRIORS)


def held_out_errors(data: Data, folds: list[tuple[list[str], Constants]], figures: list[str], userland: str) -> Vector:
    return np.concatenate([errors(program_cases(data, names, figures, (userland,)), constants)
                           for names, constants in folds])


def spread(log_errors: Vector) -> float:
    """The standard deviation whose range would hold four of five of them."""
    return float(np.quantile(abs(log_errors), 0.8)) / DEVIATIONS_AT_80_PERCENT


def spreads(data: Data, folds: list[tuple[list[str], Constants]]) -> Constants:
    def variance(figures: list[str]) -> float:
        return statistics.mean(spread(held_out_errors(data, folds, figures, userland)) ** 2 for userland in USERLANDS)

    found = {f"{SECTIONS[userland]}.{name}_spread": spread(held_out_errors(data, folds, LEVELS[level], userland))
             for userland in USERLANDS for name, level in (("counts", "perf stat -d"), ("time", "CPU time"))}
    base = variance(ALL_COUNTS)
    added = {event: max(variance([name for name in ALL_COUNTS if name not in names]) - base, LEAST_EVENT_SPREAD ** 2)
             for event, names in EVENTS.items()}
    # Events stand in for each other, so losing all may cost more than the sum of losing each.
    scale = max((variance(["instructions"]) - base) / sum(added.values()), 1)
    return found | {f"missing_event_spreads[BF_HW_{event}]": (scale * more) ** 0.5 for event, more in added.items()}


def median_and_p90(log_errors: Vector) -> str:
    return " | ".join(f"{np.quantile(abs(np.expm1(log_errors)), share):.0%}" for share in (0.5, 0.9))


def report(data: Data, folds: list[tuple[list[str], Constants]], constants: Constants) -> None:
    print("| evidence | arm64 median | p90 | armhf median | p90 |\n|---|---:|---:|---:|---:|")
    for level, figures in LEVELS.items():
        cells = (median_and_p90(held_out_errors(data, folds, figures, userland)) for userland in USERLANDS)
        print(f"| {level} | {' | '.join(cells)} |")
    work = [[case for kind in KINDS for case in work_cases(data, kind, userland)] for userland in USERLANDS]
    cells = (median_and_p90(errors(cases, constants)) for cases in work)
    print(f"| calibration work, as fitted | {' | '.join(cells)} |")


def fit_and_report(data: Data) -> Constants:
    names = list(data.host)
    parts = [names[part::FOLDS] for part in range(FOLDS)]
    folds = [(part, fit_on(data, [name for name in names if name not in part])) for part in parts]
    constants = fit_on(data, names) | spreads(data, folds)
    report(data, folds, constants)
    return constants


def store(constants: Constants, path: Path) -> None:
    path.write_text("/* Written by tools/fit/fit. fitted.h says what each is. */\n" +
                    "".join(f"FITTED({name}, {value:.4g})\n" for name, value in sorted(constants.items())))


def main(names: list[str], timings: int, write: bool) -> None:
    constants = fit_and_report(gather(corpus.programs(names), timings))
    if write:
        store(constants, OUTPUT)

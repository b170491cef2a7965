"""Each core's spread: the error to expect on a program that the fit has not seen."""

import math
import statistics
from collections import defaultdict

from evaluator import Case
from results import Result

# Each core is given this many imagined workloads with this error, so a core with few real ones has a wide range.
IMAGINED_WORKLOADS, IMAGINED_ERROR = 3, 0.18
# For a normal error, the standard deviation is this many times the mean size, which one wild case moves less.
DEVIATIONS_PER_MEAN = math.sqrt(math.pi / 2)


def spreads(left_out: list[tuple[Case, Result]]) -> dict[str, tuple[float, int]]:
    """For each core, the standard deviation of log(time), and the number of workloads behind it."""
    errors: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for case, result in left_out:
        errors[case.core][case.row["workload"]].append(DEVIATIONS_PER_MEAN * abs(math.log1p(result.error)))
    found = {}
    for core, workloads in errors.items():
        means = [statistics.mean(sizes) for sizes in workloads.values()]
        found[core] = round(statistics.mean(means + [IMAGINED_ERROR] * IMAGINED_WORKLOADS), 3), len(means)
    return found

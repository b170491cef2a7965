"""The most probable parameters, given the measured times and what was believed before them."""

import math
from collections import Counter
from pathlib import Path
from typing import Callable, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import lsq_linear

from evaluator import Case, Evaluator
from parameters import Parameter

Vector: TypeAlias = NDArray[np.float64]

# The error of the model itself on one workload and core, in log(time). The fit trusts a case no more than this.
MODEL_ERROR = 0.05
# What is wrong about a parameter on one core is partly wrong in the same way on the others.
CORRELATION = 0.4
STEPS = 3


def kind(case: Case) -> tuple[Path, str]:
    return case.recording.whole, case.core


class Solver:
    """Slopes are taken once, at the starting values, so a fit that leaves cases out learns nothing from them."""

    def __init__(self, evaluator: Evaluator, parameters: list[Parameter]) -> None:
        self.evaluator, self.parameters = evaluator, parameters
        self.start, self.low, self.high = np.array([(p.start, p.low, p.high) for p in parameters]).T
        self.deviation = (self.high - self.low) / 4
        related = np.array([[1 if a is b else CORRELATION * (a.name == b.name) for a in parameters]
                            for b in parameters])
        self.prior = np.linalg.inv(np.linalg.cholesky(related)) / self.deviation
        self.apply(self.start)
        # Boards with one core respond alike, so one case of each recording and core stands for the rest.
        self.typical = {kind(case): case for case in evaluator.cases}
        self.offsets = np.array([self.log_ratio(case) - self.log_ratio(self.typical[kind(case)])
                                 for case in evaluator.cases])
        self.slopes = {key: np.zeros(len(parameters)) for key in self.typical}
        self.measure_slopes()

    def apply(self, values: Vector) -> None:
        for parameter, value in zip(self.parameters, values):
            self.evaluator.set(parameter.core, parameter.name, float(value))

    def log_ratio(self, case: Case) -> float:
        return math.log1p(self.evaluator.result(case).error)

    def measure_slopes(self) -> None:
        for index, (parameter, deviation) in enumerate(zip(self.parameters, self.deviation)):
            below, above = np.clip(parameter.start + np.array([-deviation, deviation]), parameter.low, parameter.high)
            for value, sign in ((below, -1), (above, 1)):
                self.evaluator.set(parameter.core, parameter.name, value)
                for key, case in self.typical.items():
                    if case.core == parameter.core:
                        self.slopes[key][index] += sign * self.log_ratio(case) / (above - below)
            self.evaluator.set(parameter.core, parameter.name, parameter.start)

    def fit(self, keep: Callable[[Case], bool]) -> Vector:
        cases = [case for case in self.evaluator.cases if keep(case)]
        offsets = self.offsets[[keep(case) for case in self.evaluator.cases]]
        sizes = Counter(map(kind, cases))
        trust = np.array([sizes[kind(case)] ** -0.5 for case in cases]) / MODEL_ERROR
        slopes = np.array([self.slopes[kind(case)] for case in cases])
        values = self.start
        for _ in range(STEPS):
            self.apply(values)
            errors = offsets + np.array([self.log_ratio(self.typical[kind(case)]) for case in cases])
            proposal = values
            # A case that stays far off is more likely a fault of the model than of a parameter, so it weighs less.
            for _ in range(5):
                expected = errors + slopes @ (proposal - values)
                weight = trust * (1 + (expected / MODEL_ERROR) ** 2) ** -0.25
                system = np.vstack([weight[:, None] * slopes, self.prior])
                wanted = np.concatenate([weight * (slopes @ values - errors), self.prior @ self.start])
                proposal = lsq_linear(system, wanted, bounds=(self.low, self.high), method="bvls").x
            values = proposal
        rounded = np.array([float(f"{value:.3g}") for value in values])
        self.apply(rounded)
        return rounded

"""Robust least squares on the relative error of time, through the C evaluator."""

import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

import corpus
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

Constants = dict[str, float]
Vector = NDArray[np.float64]
EVALUATOR = corpus.BOARDFIT.with_name("fit-counts-evaluator")
# Errors beyond this pull with a constant force, so that a few odd programs cannot bend the fit.
KNEE = 0.15


class Case(NamedTuple):
    request: str
    seconds: float
    weight: float = 1


class Prior(NamedTuple):
    """A physical guess, and the standard deviation of its logarithm."""

    value: float
    spread: float


def evaluating(cases: Sequence[Case], use: Callable[[Callable[[Constants], Vector]], Vector]) -> Vector:
    """Lends `use` a function from constants to each case's log(estimated / reference)."""
    references = np.array([case.seconds for case in cases])
    with subprocess.Popen([EVALUATOR], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        requests, answers = child.stdin, child.stdout
        assert requests and answers
        requests.write("".join(f"{case.request}\n" for case in cases).encode())
        sent: Constants = {}

        def errors_of(constants: Constants) -> Vector:
            changes = [f"set {name} {value!r}\n" for name, value in constants.items() if sent.get(name) != value]
            sent.update(constants)
            requests.write("".join([*changes, "run\n"]).encode())
            requests.flush()
            answer = answers.read(references.nbytes)
            if len(answer) < references.nbytes:
                sys.exit("the evaluator failed")
            result: Vector = np.log(np.frombuffer(answer) / references)
            return result

        return use(errors_of)


def errors(cases: Sequence[Case], constants: Constants) -> Vector:
    return evaluating(cases, lambda errors_of: errors_of(constants))


def solve(cases: Sequence[Case], fixed: Constants, priors: dict[str, Prior]) -> Constants:
    """Gives `fixed` with a value for each of `priors`. The weights of one program's cases should add up to about 1."""
    weights = np.array([case.weight for case in cases])
    centres, spreads = np.array(list(priors.values())).T

    def constants_at(steps: Vector) -> Constants:
        return {**fixed, **dict(zip(priors, map(float, centres * np.exp(steps * spreads))))}

    def search(errors_of: Callable[[Constants], Vector]) -> Vector:
        def residuals(steps: Vector) -> Vector:
            scaled = np.expm1(errors_of(constants_at(steps))) / KNEE
            return np.concatenate([scaled * np.sqrt(weights * 2 / (1 + np.hypot(1, scaled))), steps])

        found: Vector = least_squares(residuals, np.zeros(len(priors)), ftol=1e-4, max_nfev=30).x
        return found

    return constants_at(evaluating(cases, search))

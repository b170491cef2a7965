"""Robust least squares on the relative error of time, through the C evaluator."""

import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

import corpus
import numpy as np
from scipy.optimize import least_squares

Constants = dict[str, float]
Vector: TypeAlias = Any  # a NumPy array of doubles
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


@contextmanager
def evaluator(cases: Sequence[Case]) -> Iterator[Callable[[Constants], Vector]]:
    """Gives a function from constants to each case's log(estimated / reference)."""
    references = np.array([case.seconds for case in cases])
    sent: Constants = {}

    def errors_of(constants: Constants) -> Vector:
        assert child.stdin and child.stdout
        changes = [f"set {name} {value!r}\n" for name, value in constants.items() if sent.get(name) != value]
        sent.update(constants)
        child.stdin.write("".join([*changes, "run\n"]).encode())
        child.stdin.flush()
        answer = child.stdout.read(references.nbytes)
        if len(answer) < references.nbytes:
            sys.exit("the evaluator failed")
        return np.log(np.frombuffer(answer) / references)

    with subprocess.Popen([EVALUATOR], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdin
        child.stdin.write("".join(f"{case.request}\n" for case in cases).encode())
        yield errors_of


def errors(cases: Sequence[Case], constants: Constants) -> Vector:
    with evaluator(cases) as errors_of:
        return errors_of(constants)


def solve(cases: Sequence[Case], fixed: Constants, priors: dict[str, Prior]) -> Constants:
    """Gives `fixed` with a value for each of `priors`. A weight is how many independent cases one counts as."""
    weights = np.array([case.weight for case in cases])
    centres, spreads = np.array(list(priors.values())).T

    def constants_at(steps: Vector) -> Constants:
        return {**fixed, **dict(zip(priors, map(float, centres * np.exp(steps * spreads))))}

    def residuals(steps: Vector) -> Vector:
        scaled = np.expm1(errors_of(constants_at(steps))) / KNEE
        return np.concatenate([scaled * np.sqrt(weights * 2 / (1 + np.hypot(1, scaled))), steps])

    with evaluator(cases) as errors_of:
        return constants_at(least_squares(residuals, np.zeros(len(priors)), ftol=1e-4, max_nfev=30).x)

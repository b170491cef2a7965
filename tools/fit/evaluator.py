"""Estimates under trial figures, from a running fit-evaluator. evaluator.c describes the requests."""

import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
from common import BOARDFIT
from solver import Vector

PROGRAM = BOARDFIT.with_name("fit-evaluator")
TIMES = ("user_seconds", "seconds", "seconds_low", "seconds_high")


class Evaluator:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process
        self.cores: list[str] = []  # of each case

    def ask(self, *words: object) -> list[str]:
        assert self.process.stdout
        print("\t".join(map(str, words)), file=self.process.stdin, flush=True)
        reply = self.process.stdout.readline()
        if not reply.endswith("\n"):
            sys.exit(f"fit-evaluator stopped at: {' '.join(map(str, words[:4]))}")
        return reply.split()

    def add_case(self, *request: object) -> int:
        """Gives its index."""
        self.cores += self.ask(*request)
        return len(self.cores) - 1

    def estimate(self, cases: Iterable[int]) -> dict[str, Vector]:
        """Each of TIMES, for each case."""
        figures = np.array(self.ask("estimate", *cases), dtype=float)
        return dict(zip(TIMES, figures.reshape(-1, len(TIMES)).T))


@contextmanager
def start_evaluator() -> Iterator[Evaluator]:
    """It starts with the figures that were built."""
    with subprocess.Popen([PROGRAM], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Evaluator(process)
    if process.returncode:
        sys.exit(f"fit-evaluator failed ({process.returncode})")

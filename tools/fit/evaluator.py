"""The suite's cases, estimated under trial parameters by one fit-evaluator that keeps the profiles decoded."""

import subprocess
from pathlib import Path
from typing import NamedTuple

from recording import Recording
from results import Result, net_result
from workloads import Group, Row, board_spec

FIELDS = ("seconds", "user_seconds", "seconds_low", "seconds_high")


class Case(NamedTuple):
    row: Row
    core: str
    compare: str
    recording: Recording


class Evaluator:
    def __init__(self, program: Path, groups: list[Group], recordings: list[Recording]) -> None:
        self.profiles = [path for recording in recordings for path in recording if path]
        self.process = subprocess.Popen([program, *self.profiles], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        text=True)
        self.settings: dict[str, dict[str, float]] = {}
        self.known: dict[object, dict[str, float]] = {}
        self.cases = [Case(row, self.ask(f"core {board_spec(row)}")[0], group.workload["compare"], recording)
                      for group, recording in zip(groups, recordings) for row in group.cases]

    def tell(self, request: str) -> None:
        print(request, file=self.process.stdin, flush=True)

    def ask(self, request: str) -> list[str]:
        self.tell(request)
        assert self.process.stdout
        words: list[str] = self.process.stdout.readline().split()
        if not words:
            raise SystemExit(f"fit-evaluator stopped at: {request}")
        return words

    def set(self, core: str, names: str, value: float) -> None:
        self.settings.setdefault(core, {})[names] = value
        for name in names.split():
            self.tell(f"set {core} {name} {value}")

    def estimate(self, case: Case, profile: Path) -> dict[str, float]:
        request = f"estimate {self.profiles.index(profile)} {board_spec(case.row)} {case.row['userland']}"
        key = (request, *self.settings.get(case.core, {}).items())
        if key not in self.known:
            self.known[key] = dict(zip(FIELDS, map(float, self.ask(request))))
        return self.known[key]

    def result(self, case: Case) -> Result:
        whole, start_up = case.recording
        idle = self.estimate(case, start_up) if start_up else None
        return net_result(case.row, case.compare, self.estimate(case, whole), idle)

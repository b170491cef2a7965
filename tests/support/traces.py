"""Traces of the programs that are built on programs/modes.h, with a limit on how long they may take."""

import os
import select
import signal
import sqlite3
import subprocess
from contextlib import closing, suppress

import pytest

FOUR_CORES, TWO_CORES = "raspberry-pi-4b", "cubieboard2"
PATIENCE_SECONDS = 60


def estimate(boardfit, profile, board=FOUR_CORES, *options):
    return boardfit.json("estimate", profile, "--board", board, *options)["estimates"][0]


def figures(output):
    return {name: float(value) for name, value in map(str.split, output.decode().splitlines())}


class Trace:
    """A recording, from its start. Once it has finished, `said` has the figures that the program printed."""

    def __init__(self, boardfit, name, command, options, wrapper, stdin):
        self.boardfit, self.profile = boardfit, boardfit.folder / name
        command = [*wrapper, boardfit.path, "record", "--method", "trace", *options, "-o", name, "--", *command]
        self.process = subprocess.Popen(list(map(str, command)), cwd=boardfit.folder, env=boardfit.env, bufsize=0,
                                        stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                        start_new_session=True)

    def hear(self, name):
        """The next figure, while the program runs."""
        assert select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0], f"the program never said {name}"
        return figures(self.process.stdout.readline())[name]

    def output(self, status=0):
        output, errors = self.process.communicate(timeout=PATIENCE_SECONDS)
        assert status is None or self.process.returncode == status, errors.decode()
        return output

    def finish(self, status=0):
        self.said = figures(self.output(status))
        return self

    def abandon(self):
        if self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def show(self):
        return self.boardfit.json("show", self.profile)

    def estimate(self, board=FOUR_CORES, *options):
        return estimate(self.boardfit, self.profile, board, *options)

    def judge(self, board, *options):
        """The verdict, and the ids of the warnings that bear on it."""
        answer = self.boardfit.json("estimate", self.profile, "--board", board, *options)
        return answer["estimates"][0]["verdict"], answer["warning_ids"] + answer["estimates"][0]["warning_ids"]

    def total(self, column, table="threads"):
        with closing(sqlite3.connect(self.profile)) as database:
            return database.execute(f"SELECT sum({column}) FROM {table}").fetchone()[0]


def tracer(source):
    """A fixture: trace(MODE, NUMBER, ISA) gives a finished Trace, and trace.start() one that is under way."""
    @pytest.fixture
    def trace(boardfit, build):
        begun = []

        def start(mode, number=0, isa="aarch64", *more, board=FOUR_CORES, options=(), wrapper=(),
                  stdin=subprocess.DEVNULL):
            begun.append(Trace(boardfit, f"{len(begun)}.bfp", [build(source, isa), mode, number, *more],
                               ["--for", board, *options], wrapper, stdin))
            return begun[-1]

        def record(*arguments, status=0, **options):
            return start(*arguments, **options).finish(status)

        record.start = start
        yield record
        for each in begun:
            each.abandon()
    return trace

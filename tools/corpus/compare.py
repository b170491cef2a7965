#!/usr/bin/python3 -B
"""Hold estimates from translated traces against estimates from the ARM builds of the same programs."""

import argparse
import json
import statistics
from typing import NamedTuple

import corpus


class Column(NamedTuple):
    title: str
    recorded: str
    userland: str
    board: str
    field: str


A7, A53, A72 = "cubieboard2", "raspberry-pi-3b-plus", "raspberry-pi-4b"
COLUMNS = [
    Column("arm64 count", "amd64", "arm64", A53, "instructions"),
    Column("armhf count", "amd64", "armhf", A7, "instructions"),
    Column("A7 time", "amd64", "armhf", A7, "seconds"),
    Column("A53 time", "amd64", "arm64", A53, "seconds"),
    Column("A72 time", "amd64", "arm64", A72, "seconds"),
    Column("64>32 count", "arm64", "armhf", A7, "instructions"),
    Column("64>32 A7", "arm64", "armhf", A7, "seconds"),
]


def estimates(program: corpus.Program, recorded: str, userland: str) -> dict[str, dict[str, float]]:
    boards = sorted({column.board for column in COLUMNS if column.userland == userland})
    answer = corpus.output_of(corpus.BOARDFIT, "estimate", corpus.trace(program, recorded), "--userland", userland,
                              "--format", "json", *(f"--board={board}" for board in boards))
    return dict(zip(boards, json.loads(answer)["estimates"], strict=True))


def differences(program: corpus.Program) -> list[float]:
    """For each column, the translated estimate over the ARM build's, less one."""
    pairs = {(recorded, column.userland) for column in COLUMNS for recorded in (column.recorded, column.userland)}
    found = {pair: estimates(program, *pair) for pair in sorted(pairs)}
    return [found[recorded, userland][board][field] / found[userland, userland][board][field] - 1
            for _, recorded, userland, board, field in COLUMNS]


def print_row(label: str, cells: list[str]) -> None:
    print(f"{label:<18}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def report(half: str, programs: list[corpus.Program]) -> None:
    print_row(half, [column.title for column in COLUMNS])
    rows = []
    for program in programs:
        rows.append(differences(program))
        print_row(f"  {program.name}", [f"{value:+.1%}" for value in rows[-1]])
    columns = list(zip(*rows))
    print_row("median difference", [f"{statistics.median(map(abs, column)):.1%}" for column in columns])
    print_row("bias", [f"{statistics.median(column):+.1%}" for column in columns])
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="programs of programs.csv, or fit or held-out; by default, all")
    chosen = corpus.programs(parser.parse_args().names)
    for half in corpus.HALVES:
        if programs := [program for program in chosen if program.half == half]:
            report(half, programs)


if __name__ == "__main__":
    main()

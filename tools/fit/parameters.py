"""What the fit may move, from parameters.csv, and writing its outcome into db/."""

import csv
from pathlib import Path
from typing import NamedTuple

from workloads import Row, read_rows

HERE = Path(__file__).resolve().parent
DATABASE = HERE.parents[1] / "db"


class Parameter(NamedTuple):
    core: str
    name: str  # several, with spaces between them, move as one
    start: float
    low: float
    high: float


def read_parameters() -> list[Parameter]:
    return [Parameter(f"cortex-{core}", row["parameter"], float(row["start"]), float(row["low"]), float(row["high"]))
            for row in read_rows(HERE / "parameters.csv") for core in row["cores"].split()]


def write_rows(path: Path, rows: list[Row]) -> None:
    draft = path.with_suffix(".new")
    with draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    draft.replace(path)


def set_timing(row: Row, column: str, value: float) -> None:
    """As set_timing in main.c, which the fit has tried the value with."""
    if column != "per_cycle":
        same = row["late_latency"] == row["latency"]
        row["late_latency"] = f"{value if same else min(value, float(row['late_latency'])):g}"
        row["latency"] = f"{value:g}"
    if column != "latency":
        row["per_cycle"] = f"{value if column == 'per_cycle' else 1 / value:.4g}"


def store(fitted: list[tuple[str, str, float, str]]) -> None:
    """Each is a core, a parameter, its value and its source."""
    plain = {(row["core"], row["parameter"]): row for row in read_rows(DATABASE / "core_parameters.csv")}
    timings = {(row["core"], row["op"]): row for row in read_rows(DATABASE / "core_timings.csv")}
    for core, name, value, source in fitted:
        op, _, column = name.partition(".")
        if column:
            set_timing(timings[core, op], column, value)
            timings[core, op].update(basis="fitted", source=source)
        else:
            plain[core, name] = dict(core=core, parameter=name, value=f"{value:g}", basis="fitted", source=source)
    cores = list(dict.fromkeys(core for core, _ in plain))
    write_rows(DATABASE / "core_parameters.csv", sorted(plain.values(), key=lambda row: cores.index(row["core"])))
    write_rows(DATABASE / "core_timings.csv", list(timings.values()))

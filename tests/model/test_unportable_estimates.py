"""Work whose cost depends on the instruction set: estimates of a rebuild, against those from the board's own build."""

import pytest
from conftest import long

BOARDS = {"arm": "cubieboard2", "aarch64": "raspberry-pi-4b"}
DOUBTS = {"wide-division", "long-double", "hand-written-vectors", "inlined-math"}


@pytest.fixture(scope="module")
def estimate(boardfit_in, tmp_path_factory, build):
    boardfit = boardfit_in(tmp_path_factory.mktemp("unportable"))

    def row_of(kind, isa, target, *options):
        name = f"{kind}-{isa}.bfp"
        if not (boardfit.folder / name).exists():
            boardfit.record(build("unportable.c", isa, "-lm"), kind, name=name)
        row, = boardfit.json("estimate", name, "--board", BOARDS[target], *options)["estimates"]
        return {**row, "doubts": DOUBTS & set(row["warning_ids"])}

    return row_of


@pytest.mark.parametrize("kind, recorded, target, doubts", [
    ("hashes", "x86_64", "arm", {"wide-division"}),
    ("times", "x86_64", "arm", {"wide-division"}),
    long("times", "aarch64", "arm", {"wide-division"}),
    long("buckets", "x86_64", "arm", {"wide-division"}),
    ("quads", "x86_64", "aarch64", {"long-double"}),
    ("rounding", "x86_64", "aarch64", {"inlined-math"}),
    long("hashes", "aarch64", "arm", {"wide-division"}),
    long("residues", "x86_64", "arm", {"wide-division"}),
    long("residues", "aarch64", "arm", {"wide-division"}),
    long("differences", "x86_64", "arm", set()),
    long("quads", "x86_64", "arm", set()),
    long("quads", "aarch64", "arm", set()),
    long("floors", "x86_64", "arm", set()),
    long("floors", "aarch64", "arm", set()),
])
def test_rebuild_is_within_a_factor_of_two(estimate, kind, recorded, target, doubts):
    translated, real = estimate(kind, recorded, target), estimate(kind, target, target)
    assert 0.5 < translated["seconds"] / real["seconds"] < 2
    assert (translated["doubts"], real["doubts"]) == (doubts, set())
    if doubts:
        assert translated["seconds_low"] < real["seconds"] < translated["seconds_high"]


@pytest.mark.parametrize("kind, target", [("intrinsics", "aarch64"), ("quads", "aarch64"), ("times", "arm")])
def test_deadline_that_the_real_build_misses_is_no_fit(estimate, kind, target):
    deadline = f"{0.95 * estimate(kind, target, target)['seconds_low']:.6f}s"
    translated = estimate(kind, "x86_64", target, "--deadline", deadline)
    assert translated["verdict"] in ("marginal", "too-slow")
    assert ("hand-written-vectors" in translated["doubts"]) == (kind == "intrinsics")


@pytest.mark.parametrize("kind, target", [("vectorized", "aarch64"), ("strings", "aarch64"), ("hashes", "aarch64"),
                                          ("differences", "arm")])
def test_look_alikes_raise_no_doubt(estimate, kind, target):
    translated = estimate(kind, "x86_64", target, "--deadline", "10s")
    assert (translated["doubts"], translated["verdict"]) == (set(), "fits")

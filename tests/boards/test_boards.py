"""`boards list` and `boards show`."""

import csv
import io

import pytest


def test_every_format_lists_the_same_boards(boardfit):
    ids = [board["board"] for board in boardfit.json("boards", "list")["boards"]]
    rows = list(csv.DictReader(io.StringIO(boardfit("boards", "list", "--format", "csv").stdout)))
    lines = boardfit("boards", "list").stdout.splitlines()
    assert len(ids) > 100
    assert [row["board"] for row in rows] == ids == [line.split()[0] for line in lines[1:-2]]
    assert max(map(len, lines)) <= 100


def test_a_guess_is_marked_in_every_format(boardfit):
    """No source gives the Cubieboard2's price; its power was measured."""
    shown = boardfit.json("boards", "show", "allwinner-a20")
    assert (shown["board"], shown["price_usd"], shown["load_watts"]) == ("cubieboard2", 59, 4.4)
    assert "price_usd" in shown["assumed"] and "load_watts" not in shown["assumed"]
    assert shown["origins"]["load_watts"]["basis"] == "measured"
    rows = csv.DictReader(io.StringIO(boardfit("boards", "list", "--format", "csv").stdout))
    assert "price_usd" in next(row for row in rows if row["board"] == "cubieboard2")["assumed"].split("|")
    assert "59?" in next(line for line in boardfit("boards", "list").stdout.splitlines() if "cubieboard2" in line)
    assert "assumed" in next(line for line in boardfit("boards", "show", "a20").stdout.splitlines() if "59 USD" in line)


def test_unknown_is_null_and_absent_is_zero(boardfit):
    shown = boardfit.json("boards", "show", "quartz64-a")
    boardfit("boards", "import", "-", input="board,core,cores,mhz\nbare,a53,4,1400\n")
    assert (shown["price_usd"], boardfit.json("boards", "show", "bare")["ram_options_bytes"]) == (None, None)
    assert (shown["clusters"][0]["l2_bytes"], shown["clusters"][0]["l3_bytes"]) == (0, 512 * 1024)


def test_show_gives_borrowed_memory_and_ratings(boardfit):
    text = boardfit("boards", "show", "Baikal-M").stdout
    assert "as measured on amd-seattle-overdrive" in text and "2,617" in text and "8,193 DMIPS" in text


@pytest.mark.parametrize("args, message", [
    (["show", "cubiebord"], "cubieboard2"),
    (["show"], "missing"),
    (["show", "rock64", "--format", "csv"], "table|json"),
    (["list", "rock64"], "too many"),
    (["lsit"], "list | show"),
])
def test_misuse(boardfit, args, message):
    done = boardfit("boards", *args, status=2)
    assert message in done.stderr and not done.stdout

"""A plan's file, as people and spreadsheets write it."""

import json

import pytest
from conftest import Boardfit
from plans import PI4, each, timed, write

CLEAN = ('profile,deadline,rate,items,instances,priority,cpus\n'
         'a.bfp,1.5s,,,2,realtime,"0,2"\nb é.bfp,,25/s,1200,1,normal,\n')
MEANT = {"profile": ["a.bfp", "b é.bfp"], "deadline_seconds": [1.5, 48], "instances": [2, 1],
         "priority_level": [50, 0], "cpus": ["0,2", None]}
TYPED = {
    "clean": CLEAN.encode(),
    "windows": ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "title-and-gaps": f"Gateway, second draft\n\n{CLEAN}\n,,,,,,\n# a.bfp is the loop\n".encode(),
    "semicolons": "Profile;Deadline;Rate;Items;Instances;Priority;CPUs\na.bfp;1,5 s;-;;2,0;Real-time;0,2\n"
                  "b é.bfp;n/a;25 fps;1,2E+03;;NORMAL;any\n".encode(),
    "units-in-titles": "cpus\t profile \tDeadline (ms)\tRate [per s]\titems\tinstances\tpriority\n"
                       "0 2\ta.bfp\t1500\t\t\t2\trealtime 50\n\t b é.bfp\t\t25\t1,200\t1\tnormal\n".encode(),
    "markdown": "| profile | deadline | rate | items | instances | priority | cpus |\n|---|---|---|---|---|---|---|\n"
                "| a.bfp | 1.5s | | | 2 | realtime | 0,2 |\n| b é.bfp | | 25/s | 1200 | 1 | normal | |\n".encode(),
}


@pytest.fixture(scope="module")
def boardfit(tmp_path_factory):
    boardfit = Boardfit(tmp_path_factory.mktemp("plans"))
    timed(boardfit, "a.bfp")
    timed(boardfit, "b é.bfp")
    return boardfit


@pytest.mark.parametrize("form", TYPED)
def test_a_typed_file_reads_like_a_clean_one(boardfit, form):
    (boardfit.folder / "plan.csv").write_bytes(TYPED[form])
    answer = boardfit.json("plan", "plan.csv", "--board", PI4)
    assert {field: each(answer["estimates"][0], field) for field in MEANT} == MEANT and answer["warnings"] == []


def test_profiles_are_sought_from_the_plans_folder_or_for_a_pipe_from_this_one(boardfit):
    (boardfit.folder / "below").mkdir()
    (boardfit.folder / "below" / "plan.csv").write_text("profile\n../a.bfp\n../a.bfp\n")
    [row] = boardfit.json("plan", "below/plan.csv", "--board", PI4)["estimates"]
    assert each(row, "name") == ["../a.bfp (line 2)", "../a.bfp (line 3)"] and row["verdict"] is None
    piped = boardfit("plan", "-", "--board", PI4, "--format", "json", input=CLEAN).stdout
    assert each(json.loads(piped)["estimates"][0], "profile") == MEANT["profile"]


def test_a_column_of_notes_is_ignored_with_a_warning(boardfit):
    write(boardfit, "profile,owner", "a.bfp,the night shift")
    assert boardfit.json("plan", "plan.csv", "--board", PI4)["warning_ids"] == ["ignored-plan-column"]


@pytest.mark.parametrize("lines, message", [
    ([], "no header with a column 'profile'"),
    (["profile,deadline"], "names no profile"),
    (["profile,deadlnie", "a.bfp,1s"], "plan.csv:1: column 'deadlnie' is unclear; rename it to deadline"),
    (["profile,copies", "a.bfp,4"], "rename it to instances"),
    (["profile,deadline,Deadline", "a.bfp,1s,2s"], "deadline stands twice"),
    (["profile,deadline", "a.bfp,1s", ",2s"], "plan.csv:3: the row has no profile"),
    (["profile", "c.bfp"], "plan.csv:2: there is no profile"),
    (["profile", "plan.csv"], "plan.csv:2: "),
    (["profile,cpus", "a.bfp,0,2"], "column 3 has no title; quote any cell"),
    (["profile,deadline", "a.bfp,30"], "plan.csv:2: deadline '30'"),
    (["profile,deadline", "a.bfp,?"], "fill it in"),
    (["profile,deadline,realtime", "a.bfp,1s,1s"], "give only one"),
    (["profile,realtime", "a.bfp,yes"], "in a column 'priority'"),
    (["profile,rate", "a.bfp,5/s"], "needs a column 'items'"),
    (["profile,priority", "a.bfp,10"], "priority '10' is unknown"),
    (["profile,priority", "a.bfp,realtime 100"], "a level from 1 to 99"),
    (["profile,cpus", "a.bfp,3-Feb"], "keep the column as text"),
    (["profile,cpus", "a.bfp,64"], "from 0 to 63"),
    (["profile,instances", "a.bfp,1.5E+00"], "from 1 to 10000"),
    (["profile", *["a.bfp"] * 257], "plan.csv:258: a plan has up to 256 rows")])
def test_a_doubtful_file_is_refused_with_its_line_and_a_fix(boardfit, lines, message):
    done = boardfit("plan", write(boardfit, *lines), status=2)
    assert message in " ".join(done.stderr.split()) and done.stdout == ""


def test_a_profile_is_not_a_plan(boardfit):
    assert "is not a plan" in boardfit("plan", "a.bfp", status=2).stderr
    assert "cannot read missing.csv" in boardfit("plan", "missing.csv", status=2).stderr

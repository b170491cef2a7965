"""What compare says beside the times."""

import re

from conftest import HOST_ISA

QUESTION = ["--board", "rock64", "--deadline", "1h"]


def imported(boardfit, name, command, status=0):
    report = (f'Command being timed: "{command}"\nUser time (seconds): 2.00\nSystem time (seconds): 0.00\n'
              f"Maximum resident set size (kbytes): 2000\nExit status: {status}\n")
    boardfit("import", "-", "-o", name, input=report)
    return name


def test_unlike_arguments_are_noted_in_every_format_and_a_renamed_program_is_not(boardfit):
    old = imported(boardfit, "old.bfp", "./old small.wav")
    for command, differ in ("./new small.wav", False), ("./old large.wav", True):
        words = ["compare", old, imported(boardfit, "new.bfp", command), *QUESTION, "--check"]
        assert ("arguments-differ" in boardfit.json(*words)["new"]["warning_ids"]) == differ
        for form in "table", "csv", "md", "html":
            assert ("arguments differ" in boardfit(*words, "--format", form).stdout) == differ


def test_an_unknown_verdict_is_neither_gained_nor_lost_and_fails_the_check_of_the_new(boardfit):
    good, failed = imported(boardfit, "good.bfp", "./app"), imported(boardfit, "failed.bfp", "./app", status=1)
    for old, new, side, status in (good, failed, "new", 1), (failed, good, "old", 0):
        text = boardfit("compare", old, new, *QUESTION, "--check", status=status).stdout
        assert f"On rock64 the {side} is unknown, since the command failed" in text and "fit only" not in text
    assert "verdict is unknown" not in boardfit("compare", good, good, *QUESTION, "--check").stdout


def test_a_tiny_function_changes_by_a_time_and_not_by_a_percentage(boardfit, build):
    program = build("growing.c", HOST_ISA)
    old, new = (boardfit.record(program, rounds, name=f"{rounds}.bfp") for rounds in (10, 200000))
    text = boardfit("compare", old, new, "--board", "rock64").stdout
    assert re.search(r" \+[\d.]+ [mu]s +grows\n", text)

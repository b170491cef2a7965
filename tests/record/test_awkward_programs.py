"""Programs that do what a recorder does not expect, under each method."""

import os
import pty
import signal
import subprocess

import pytest
from conftest import long

PYTHON = "/usr/bin/python3"
SUM_OF_SQUARES = sum(i * i % 7 for i in range(1, 1_000_001))


def assert_whole(profile):
    assert not profile["partial"] and profile["peak_rss_bytes"] > 0
    assert (profile["instructions"] or profile["cpu_seconds"]) > 0


@pytest.mark.parametrize("command, output", [
    pytest.param([PYTHON, "-c", "import numpy; a = numpy.ones((60, 60)); print((a @ a).sum())"], f"{60.0 ** 3}\n",
                 id="numpy", marks=pytest.mark.long),
    pytest.param(["luajit", "-e", "local s = 0 for i = 1, 1e6 do s = s + i * i % 7 end print(s, (jit.status()))"],
                 f"{SUM_OF_SQUARES}\ttrue\n", id="luajit"),
    pytest.param(["node", "-e", "let s = 0; for (let i = 1; i <= 1e6; i++) s += i * i % 7; console.log(s)"],
                 f"{SUM_OF_SQUARES}\n", id="node", marks=pytest.mark.long),
    pytest.param(["shfmt", "script.sh"], "if true; then echo; fi\n", id="go"),
    pytest.param(["hexyl", "--color", "never", "script.sh"], "69 66 20 20", id="rust"),
])
def test_a_runtime_gives_its_usual_answer(recorder, command, output):
    (recorder.folder / "script.sh").write_text("if  true ;then echo ;fi\n")
    profile = recorder(*command, timeout=600)
    assert output in profile["output"]
    assert_whole(profile)
    assert recorder.boardfit.json("estimate", "run.bfp", "--board", "cubieboard2")["estimates"][0]["seconds"] > 0


@pytest.mark.parametrize("steps", [[], long(["close-all"]), long(["chdir"]), long(["exec-bare", "SELF"]),
                                   ["close-all", "chdir", "exec-bare", "SELF"]], ids=lambda steps: "+".join(steps))
def test_a_static_program_that_drops_what_it_was_given(recorder, awkward, steps):
    steps = [awkward if step == "SELF" else step for step in steps]
    profile = recorder(awkward, "work", recorder.moment // 6, *steps, "work", recorder.moment)
    recorder.assert_saw_the_work(profile, 2)
    assert profile["output"].count("\n") == 2
    assert_whole(profile)


def test_the_command_gets_its_environment_descriptors_and_signals_unchanged(recorder):
    script = 'env -0 | sort -z; ls /proc/$$/fd; trap; ulimit -n -s'
    recorder.env["ODD"] = "a,b=c\nd"
    plain = {name: value for name, value in recorder.env.items() if name != "LD_PRELOAD"}
    command = ["env", "--ignore-signal=HUP,CHLD,XFSZ", "--default-signal=INT,QUIT"]
    expected = subprocess.check_output([*command, "bash", "-c", script], cwd=recorder.folder, env=plain, text=True)
    preload = [f"LD_PRELOAD={recorder.env['LD_PRELOAD']}"] if "LD_PRELOAD" in recorder.env else []
    assert recorder("bash", "-c", script, wrapper=[*command, *preload])["output"] == expected


def test_make_in_parallel(recorder, awkward):
    (recorder.folder / "Makefile").write_text(f"all: a b c\na b c:\n\t@{awkward} work {recorder.moment}\n")
    for name in ("MAKEFLAGS", "MFLAGS"):
        recorder.env.pop(name, None)
    profile = recorder("make", "-j3")
    recorder.assert_saw_the_work(profile, 3)
    recorder.assert_count(profile, "processes", 4)
    assert_whole(profile)


def test_the_work_of_an_orphan_counts(recorder, awkward):
    profile = recorder(awkward, "orphan", "work", 2 * recorder.moment)
    recorder.assert_saw_the_work(profile, 1)
    assert_whole(profile)


def test_a_program_reads_a_pipe(recorder):
    profile = recorder.finish(recorder.start("wc", "-c", stdin=subprocess.PIPE), typed="x" * 300_000)
    assert profile["output"] == "300000\n"
    assert_whole(profile)


def test_a_reader_that_leaves_early_ends_the_program_and_not_the_recording(recorder):
    process = recorder.start("yes")
    assert process.stdout.readline() == "y\n"
    process.stdout.close()
    assert process.wait() == 128 + signal.SIGPIPE
    assert recorder.boardfit.json("show", "run.bfp")["partial"]


def test_a_program_reads_its_terminal(recorder):
    keyboard, terminal = pty.openpty()
    process = recorder.start("sh", "-c", 'test -t 0 && read -r line </dev/tty && echo "got $line"', stdin=terminal,
                             start_new_session=False, preexec_fn=lambda: os.login_tty(os.dup(terminal)),
                             stdout=None, stderr=None, close_fds=False)
    os.write(keyboard, b"typed\n")
    assert_whole(recorder.finish(process))
    assert b"got typed" in os.read(keyboard, 4096)
    os.close(keyboard)
    os.close(terminal)


def test_an_idle_daemon_is_left_running(recorder, awkward):
    process = recorder.start(awkward, "work", recorder.moment, "daemon")
    try:
        profile = recorder.finish(process)
    finally:
        os.kill(int((recorder.folder / "daemon.pid").read_text()), signal.SIGKILL)  # fails if it has gone
    recorder.assert_saw_the_work(profile, 1)
    assert_whole(profile)

"""Awkward disks, homes, paths and locales, under each method."""

import json
import resource
import shutil
import subprocess

import pytest

from methods import EARLIER_PROFILE, together

ODD_NAME = "мой файл, v=1,5 'a' \"b\" %s"


def test_a_full_disk_keeps_the_earlier_profile(recorder):
    """The disk fills while the command runs. It is a tmpfs that only this test's processes see."""
    (recorder.folder / "disk").mkdir()
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount -t tmpfs -o size=64k tmpfs disk"
    if subprocess.run([*private, mount], cwd=recorder.folder, capture_output=True).returncode != 0:
        pytest.skip("this user cannot mount a tmpfs")
    preload = recorder.env.pop("LD_PRELOAD", "")
    (recorder.folder / "earlier").write_bytes(EARLIER_PROFILE.read_bytes())
    script = (f'{mount}; cp earlier disk/run.bfp; TMPDIR=$PWD/disk LD_PRELOAD={preload} "$@"; '
              'echo $?; ls -A disk; cmp earlier disk/run.bfp && echo earlier')
    output, report = recorder.start("sh", "-c", "cat /dev/zero >disk/filler 2>&-; true", name="disk/run.bfp",
                                    wrapper=[*private, script, "sh"]).communicate()
    assert output.split() == ["2", "filler", "run.bfp", "earlier"]
    assert "No space left" in report and "free some space" in report


def test_a_limit_on_file_size_keeps_the_earlier_profile(recorder):
    (recorder.folder / "run.bfp").write_bytes(EARLIER_PROFILE.read_bytes())
    process = recorder.start("true", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    report = process.communicate()[1]
    assert process.returncode == 2 and "File too large" in report
    assert (recorder.folder / "run.bfp").read_bytes() == EARLIER_PROFILE.read_bytes()


@pytest.mark.parametrize("home", ["/sys", "/proc/nobody"], ids=["read-only", "missing"])
def test_a_home_that_not_even_root_can_write(recorder, mock_machine, home):
    if (recorder.method, home) == ("counters", "/sys"):
        pytest.skip("it calibrates as the time method does")
    if recorder.method != "trace":  # a busy machine would not try to keep its calibration
        recorder.env = together(recorder.env, mock_machine())
    for env in (recorder.env, recorder.boardfit.env):
        env.update(HOME=home)
        del env["XDG_DATA_HOME"], env["XDG_CACHE_HOME"]
    profile = recorder("true")
    assert ("calibration-not-saved" in profile["warning_ids"]) == (recorder.method != "trace")
    assert recorder.boardfit.json("estimate", "run.bfp", "--board", "cubieboard2")["estimates"][0]["seconds"] > 0


def test_two_runs_at_once_keep_apart(recorder, awkward):
    """The third shares the first one's file, which must end up whole."""
    runs = [("one.bfp", 2), ("two.bfp", 5), ("one.bfp", 2)]
    started = [recorder.start(awkward, "threads", threads, "work", 2 * recorder.moment, name=name)
               for name, threads in runs]
    for process, (name, threads) in zip(started, runs):
        recorder.assert_count(recorder.finish(process, name=name), "threads", threads + 1)


def test_paths_with_spaces_commas_quotes_and_cyrillic(recorder, awkward):
    """boardfit, its plugin, the program, the profile and the temporary folder all have such a path."""
    place = recorder.folder / ODD_NAME
    place.mkdir()
    built = recorder.boardfit.path
    for suffix in ("", ".db", "-plugin.so"):
        shutil.copy(built + suffix, place)
    recorder.boardfit.path = str(place / "boardfit")
    recorder.env["TMPDIR"] = str(place)
    program = shutil.copy(awkward, place / ODD_NAME)
    profile = recorder(program, "work", 0, "exec-bare", program, "work", recorder.moment,
                       name=f"{ODD_NAME}/{ODD_NAME}.bfp", cwd=recorder.folder)
    recorder.assert_saw_the_work(profile, 2)
    assert profile["command"][0] == str(program) and not profile["partial"]
    assert len(list(place.iterdir())) == 5


@pytest.fixture(scope="session")
def german(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locale")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE"], check=True)
    return {"LOCPATH": str(folder), "LC_ALL": "de_DE"}


def test_a_decimal_comma_reaches_the_program_and_not_the_report(recorder, german):
    recorder.env.update(german)
    assert recorder("printf", "%.1f", "2")["output"] == "2,0"
    for form in ("table", "csv", "json"):
        words = ["estimate", "run.bfp", "--board", "cubieboard2", "--deadline", "1.5s", "--format", form]
        report = recorder.boardfit(*words, env=german).stdout
        assert report == recorder.boardfit(*words, env={"LC_ALL": "C"}).stdout
    assert json.loads(report)["deadline_seconds"] == 1.5

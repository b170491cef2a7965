"""Work on a GPU, an NPU or a codec forbids `fits`. The libraries and devices are mocks."""

import subprocess

import pytest
from conftest import COMPILERS, HOST_ISA, PROGRAMS, long


@pytest.fixture(scope="module")
def boardfit(boardfit_in, tmp_path_factory):
    """One for all, so that this machine is calibrated once."""
    return boardfit_in(tmp_path_factory.mktemp("accelerators"))


def link(folder, library):
    command = [COMPILERS[HOST_ISA], "-O2", PROGRAMS / "offloads.c"]
    subprocess.run([*command, "-DLIBRARY", "-shared", "-fPIC", "-s", "-o", folder / f"lib{library}.so"], check=True)
    subprocess.run([*command, f"-L{folder}", f"-Wl,-rpath,{folder}", f"-l{library}", "-o", folder / "offloads"],
                   check=True)
    return folder / "offloads"


def judge(boardfit):
    """The last recording's verdict, and its warnings of accelerators."""
    answer = boardfit.json("estimate", "run.bfp", "--board", "raspberry-pi-4b", "--deadline", "1h")
    ids = [name for name in answer["warning_ids"] if name.startswith("uses-") or name == "may-use-accelerator"]
    return answer["estimates"][0]["verdict"], ids


@pytest.mark.parametrize("library, hardware", [("OpenCL", "gpu"), long("rknnrt", "npu"), ("va", "codec")])
def test_a_trace_sees_a_call(boardfit, tmp_path, library, hardware):
    boardfit.record(link(tmp_path, library), "work")
    assert judge(boardfit) == ("unknown", [f"uses-{hardware}"])


@pytest.mark.parametrize("method", ["trace", "time"])
@pytest.mark.parametrize("habit", ["probe", "/dev/dri/absent"])
def test_linking_or_looking_for_the_hardware_is_not_using_it(boardfit, tmp_path, method, habit):
    boardfit.record(link(tmp_path, "OpenCL"), habit, method=method)
    assert judge(boardfit) == ("fits", [])


def test_a_native_run_that_links_one_and_waits_asks_for_a_trace(boardfit, tmp_path):
    boardfit.record(link(tmp_path, "OpenCL"), "work", method="time")
    assert judge(boardfit) == ("unknown", ["may-use-accelerator"])


@pytest.mark.parametrize("method", ["trace", "time"])
def test_an_opened_device(boardfit, tmp_path, method):
    """The mock is a file in a /dev that only the recording sees."""
    private = ["unshare", "--map-root-user", "--mount", "sh", "-ec",
               'touch null; mount --bind /dev/null null; mount -t tmpfs none /dev; touch /dev/null /dev/rknpu; '
               'mount --bind null /dev/null; exec "$@"', "sh"]
    if subprocess.run([*private, "true"], cwd=tmp_path).returncode:
        pytest.skip("this machine allows no mount namespace")
    subprocess.run([*private, boardfit.path, "record", "--method", method, "-o", boardfit.folder / "run.bfp", "--",
                    link(tmp_path, "plain"), "/dev/rknpu"], cwd=tmp_path, env=boardfit.env, check=True)
    assert judge(boardfit) == ("unknown", ["uses-npu"])

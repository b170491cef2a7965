"""What a recorded program can and cannot write when it has a sysroot."""

import ctypes
import os
import subprocess
from pathlib import Path

import pytest

ALL = "write truncate replace unlink "
IN_NAMESPACE = ["unshare", "--map-root-user", "--mount"]
AS_ROOT = []
AS_USER = ["unshare", "--map-user=1000", "--map-group=1000"]
AS_IN_A_CONTAINER = ["setpriv", "--bounding-set=-sys_admin"]

pytestmark = pytest.mark.skipif(subprocess.run([*IN_NAMESPACE, "true"], capture_output=True).returncode != 0,
                                reason="needs a mount namespace")


def put(path, text="kept"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture
def change(boardfit, build):
    """Gives what the program could do to each path. A scratch folder stands in for the host's /usr/games."""
    def change(root, who, *paths, folder=boardfit.folder):
        games = boardfit.folder / "games"
        games.mkdir(exist_ok=True)
        return subprocess.check_output(
            [*IN_NAMESPACE, "sh", "-c", 'mount --bind "$0" /usr/games && exec "$@"', games, *who, boardfit.path,
             "record", "--sysroot", root, "-o", boardfit.folder / "run.bfp", "--", build("change_files.c", "aarch64"),
             *paths], cwd=folder, env=boardfit.env, stdin=subprocess.DEVNULL, text=True).splitlines()
    return change


def warnings(boardfit):
    return [name for name in boardfit.json("show", "run.bfp")["warning_ids"] if name.startswith("sysroot")]


@pytest.mark.parametrize("who", [AS_ROOT, AS_USER])
def test_neither_the_sysroot_nor_the_hosts_files_change(boardfit, change, tmp_path, who):
    root = tmp_path / "root"
    twin, linked, in_linked = put(tmp_path / "data/twin"), put(tmp_path / "linked"), put(tmp_path / "folder/file")
    kept = [twin, linked, in_linked, put(Path(f"{root}{twin}")), put(root / "usr/games/score"),
            put(tmp_path / "games/score"), put(root / "lib/libsum.so")]
    (root / "lib/absolute").symlink_to(linked)
    (root / "lib/inner").symlink_to("/lib/libsum.so")
    (root / "climbing").symlink_to("../folder")
    closed = [twin, "/usr/games/score", "/usr/games/new", root / "usr/games/score", "root/new", root / "lib/absolute",
              root / "climbing/file"]
    assert change(root, who, *closed, "output", tmp_path / "data/output") == [""] * len(closed) + [ALL, ALL]
    assert [path.read_text() for path in kept] == ["kept"] * len(kept)
    assert os.listdir(tmp_path / "games") == ["score"]
    assert warnings(boardfit) == []


def test_a_users_working_folder_in_the_sysroot_takes_output(change, tmp_path):
    root = tmp_path / "root"
    work, library = put(root / "home/pi/input").parent, put(root / "usr/lib/libsum.so")
    assert change(root, AS_USER, "output", "../../usr/lib/libsum.so", folder=work) == [ALL, ""]
    assert change(root, AS_USER, "libsum.so", folder=library.parent) == [""]


def test_without_mounts_a_change_is_found_and_the_tree_is_not_trusted_again(boardfit, change, tmp_path):
    root = put(tmp_path / "cache/boardfit/sysroots/arm64_game/.boardfit-seal-1").parent
    put(root / "usr/games/score")

    def verdict():
        return boardfit.json("estimate", "run.bfp", "--board", "raspberry-pi-5", "--deadline", "10s",
                             )["estimates"][0]["verdict"]

    assert change(root, AS_IN_A_CONTAINER, "output") == [ALL]
    assert warnings(boardfit) == [] and verdict() == "fits"
    change(root, AS_IN_A_CONTAINER, root / "usr/games/score")
    assert warnings(boardfit) == ["sysroot-changed"] and verdict() == "fits"
    change(root, AS_IN_A_CONTAINER)
    assert warnings(boardfit) == ["sysroot-outdated"] and verdict() == "unknown"


def test_without_mounts_landlock_keeps_the_hosts_system_folders(change, tmp_path):
    if ctypes.CDLL(None).syscall(444, None, 0, 1) < 3:  # the version of Landlock, which knows truncation from 3
        pytest.skip("needs Landlock")
    put(tmp_path / "root/usr/games/other")
    score = put(tmp_path / "games/score")
    assert change(tmp_path / "root", AS_IN_A_CONTAINER, "/usr/games/score", "/usr/games/new", "out") == ["", "", ALL]
    assert score.read_text() == "kept"

"""Debian's arm64 Linux under QEMU, which runs the script that tests/guest/init.c describes."""

import os
import shutil
import subprocess

import pytest

from conftest import ROOT, Boardfit

GUEST = ROOT / "tests" / "guest"
PACKAGES = ["libelf1", "libglib2.0-0", "libpfm4", "linux-image-cloud-arm64"]


def fetch(folder):
    """Into the user's own cache, so that it is downloaded once."""
    boardfit = Boardfit(folder)
    boardfit.env = dict(os.environ)
    done = boardfit("sysroot", "arm64", *PACKAGES, status=None)
    if "cannot fetch the package lists" in done.stderr:
        pytest.skip("the arm64 kernel is not in the cache, and apt's sources are out of reach or do not serve arm64")
    assert done.returncode == 0, done.stderr
    return folder / done.stdout.strip()


def pack(tree, archive):
    """Turns the folder into an initramfs."""
    names = "\n".join([".", *sorted(str(path.relative_to(tree)) for path in tree.rglob("*"))])
    subprocess.run(["cpio", "--quiet", "-o", "-H", "newc", "-R", "0:0", "-O", archive], input=names.encode(), cwd=tree,
                   check=True)
    shutil.rmtree(tree)


def boot(sysroot, archive, cpu, shift=0, timeout=400):
    """Gives what the console showed. Each instruction takes 2 ** shift nanoseconds."""
    return subprocess.check_output(
        ["qemu-system-aarch64", "-M", "virt", "-cpu", cpu, "-m", "256", "-icount", f"shift={shift},sleep=off", "-nic",
         "none", "-nographic", "-no-reboot", "-kernel", next(sysroot.glob("boot/vmlinuz-*")), "-initrd", archive,
         "-append", "console=ttyAMA0 quiet panic=-1 cryptomgr.notests"],
        stdin=subprocess.DEVNULL, text=True, errors="replace", timeout=timeout)

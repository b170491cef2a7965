"""A traced program is shown the board's CPUs, RAM and features, however it asks."""

import json
import re
from pathlib import Path

import pytest

CPUS = "/sys/devices/system/cpu"
ISAS = ["x86_64", "aarch64", "arm"]
A7, A53, A55, A72, A76 = 0xc07, 0xd03, 0xd05, 0xd08, 0xd0b
# From Linux's asm/hwcap.h: for AT_HWCAP, and for AT_HWCAP2.
HWCAPS = {
    "aarch64": ({"fp": 0, "asimd": 1, "aes": 3, "pmull": 4, "sha1": 5, "sha2": 6, "crc32": 7, "atomics": 8, "fphp": 9,
                 "asimdhp": 10, "cpuid": 11, "asimdrdm": 12, "lrcpc": 15, "asimddp": 20}, {}),
    "arm": ({"half": 1, "thumb": 2, "fastmult": 4, "vfp": 6, "edsp": 7, "neon": 12, "vfpv3": 13, "tls": 15, "vfpv4": 16,
             "idiva": 17, "idivt": 18, "vfpd32": 19, "lpae": 20},
            {"aes": 0, "pmull": 1, "sha1": 2, "sha2": 3, "crc32": 4}),
}


@pytest.fixture
def look(boardfit, build):
    def answers(isa, board, *files, **options):
        words = ["record", "--method", "trace", *(["--for", board] if board else []), "-o", "run.bfp"]
        return json.loads(boardfit(*words, "--", build("looks_around.c", isa), *files, **options).stdout)

    return answers


def values(text, name):
    return re.findall(rf"^{name}\s*:\s*(.*?) ?$", text, re.M)


def parts(cpuinfo):
    return [int(part, 16) for part in values(cpuinfo, "CPU part")]


@pytest.mark.parametrize("isa, board, cpus, mib", [
    ("x86_64", "raspberry-pi-zero-2w", 4, 512), ("aarch64", "rockpro64", 6, 4096), ("arm", "cubieboard2", 2, 1024),
    ("arm", "raspberry-pi-4b", 4, 8192), ("aarch64", "rockpro64:cortex-a72", 2, 4096),
    ("x86_64", None, 4, 8192), ("aarch64", None, 4, 8192), ("arm", None, 4, 1024)])
def test_every_way_of_asking_gives_the_boards_cpus_and_ram(look, isa, board, cpus, mib):
    seen = look(isa, board, "/proc/cpuinfo", "/proc/stat", "/proc/meminfo", "/proc/self/status", f"{CPUS}/present",
                "/sys/devices/system/node/node0/cpumap")
    ways = ["online", "configured", "allowed", "listed", "accessed", "statted", "resolved"]
    assert {way: seen[way] for way in ways} == dict.fromkeys(ways, cpus)
    assert values(seen["/proc/cpuinfo"], "processor") == [str(cpu) for cpu in range(cpus)]
    assert seen["from_folder"] == seen["/proc/cpuinfo"]
    assert len(re.findall(r"^cpu\d", seen["/proc/stat"], re.M)) == cpus
    status = seen["/proc/self/status"]
    assert values(status, "Cpus_allowed_list") == [seen[f"{CPUS}/present"].strip()] == [f"0-{cpus - 1}"]
    masks = [*values(status, "Cpus_allowed"), seen["/sys/devices/system/node/node0/cpumap"]]
    assert [int(mask, 16) for mask in masks] == [2**cpus - 1] * 2
    assert values(status, "VmRSS")
    assert 0.8 * mib <= seen["ram"] / 2**20 < mib and seen["pages"] * 4096 == seen["ram"]
    assert values(seen["/proc/meminfo"], "MemTotal") == [f"{seen['ram'] // 1024} kB"]
    assert seen["machine"] == {"arm": "armv7l"}.get(isa, isa)


@pytest.mark.parametrize("isa, board, has, lacks", [
    ("aarch64", None, "asimd cpuid crc32", "aes"), ("aarch64", "raspberry-pi-5", "aes atomics asimddp", "sve"),
    ("arm", None, "neon idiva", "crc32"), ("arm", "rockpro64", "neon aes crc32", "swp")])
def test_the_features_in_cpuinfo_are_those_of_the_auxiliary_vector(look, isa, board, has, lacks):
    seen = look(isa, board, "/proc/cpuinfo")
    [line] = set(values(seen["/proc/cpuinfo"], "Features"))
    names = set(line.split())
    assert names >= set(has.split()) and lacks not in names and names <= {*HWCAPS[isa][0], *HWCAPS[isa][1]}
    assert [sum(1 << bit for name, bit in word.items() if name in names) for word in HWCAPS[isa]] == [
        seen["hwcap"], seen["hwcap2"]]


@pytest.mark.parametrize("board, crypto", [("raspberry-pi-4b", False), ("raspberry-pi-5", True)])
def test_the_flags_of_an_x86_program_are_those_of_cpuid(look, board, crypto):
    seen = look("x86_64", board, "/proc/cpuinfo")
    flags = values(seen["/proc/cpuinfo"], "flags")[0].split()
    bits = {"cpuid_1_ecx": {"pni": 0, "pclmulqdq": 1, "ssse3": 9, "fma": 12, "sse4_2": 20, "aes": 25, "avx": 28},
            "cpuid_7_ebx": {"bmi1": 3, "avx2": 5, "bmi2": 8, "erms": 9, "avx512f": 16, "adx": 19}}
    for register, names in bits.items():
        assert names.keys() & flags == {name for name, bit in names.items() if seen[register] >> bit & 1}
    assert ("aes" in flags) == crypto


@pytest.mark.parametrize("board, cores", [(None, [A72] * 4), ("rockpro64", [A53] * 4 + [A72] * 2),
                                          ("rockpro64:cortex-a53", [A53] * 4), ("rock-5b", [A55] * 4 + [A76] * 4)])
def test_each_core_is_named_and_the_register_names_the_fastest(look, board, cores):
    files = [f"{CPUS}/cpu{cpu}/regs/identification/midr_el1" for cpu in range(len(cores))]
    seen = look("aarch64", board, "/proc/cpuinfo", *files)
    assert parts(seen["/proc/cpuinfo"]) == [int(seen[name], 16) >> 4 & 0xfff for name in files] == cores
    assert seen["midr"] == int(seen[files[-1]], 16) and seen["midr"] >> 24 == 0x41


def test_the_caches_and_clocks_of_big_and_little_cores(look):
    expected = {"cpu3/cache/index0/size": "32K", "cpu5/cache/index1/size": "48K",
                "cpu5/cache/index1/shared_cpu_map": "20",
                "cpu3/cache/index2/size": "512K", "cpu3/cache/index2/shared_cpu_list": "0-3",
                "cpu5/cache/index2/size": "1024K", "cpu5/cache/index2/shared_cpu_list": "4-5",
                "cpu5/cache/index3/size": None, "cpu6/online": None, "cpu5/cpu_capacity": "1024",
                "cpu5/topology/thread_siblings_list": "5", "cpu5/topology/cluster_cpus": "30",
                "cpu1/cpufreq/cpuinfo_max_freq": "1200000", "cpu5/cpufreq/cpuinfo_max_freq": "1200000",
                "cpu5/cpufreq/related_cpus": "4 5"}
    seen = look("aarch64", "rockpro64@1200", "/proc/device-tree/model", f"{CPUS}/cpu0/cpu_capacity",
                *(f"{CPUS}/{name}" for name in expected))
    assert {name: seen[f"{CPUS}/{name}"] for name in expected} == {
        name: text and f"{text}\n" for name, text in expected.items()}
    assert 300 < int(seen[f"{CPUS}/cpu0/cpu_capacity"]) < 700
    assert re.fullmatch(".*rockpro64.*\0", seen["/proc/device-tree/model"], re.I)


def test_the_hosts_cgroup_sets_no_limit(look):
    unlimited = {"cpuset.cpus.effective": "0-5", "cpuset/cpuset.cpus": "0-5", "cpu.max": "max 100000",
                 "memory.max": "max", "cpu/cpu.cfs_quota_us": "-1"}
    expected = {f"/sys/fs/cgroup/{name}": f"{text}\n" if Path("/sys/fs/cgroup", name).exists() else None
                for name, text in unlimited.items()}
    seen = look("aarch64", "rockpro64", *expected)
    assert {name: seen[name] for name in expected} == expected


def test_a_script_with_an_armhf_sysroot_gets_the_armhf_reference(boardfit, build):
    done = boardfit("record", "--sysroot", "/usr/arm-linux-gnueabihf", "-o", "run.bfp", "--", "sh", "-c",
                    f"{build('looks_around.c', 'arm')} /proc/cpuinfo; true")
    assert parts(json.loads(done.stdout)["/proc/cpuinfo"]) == [A7] * 4


@pytest.mark.parametrize("options, cpus", [([], 6), (["--for", "cubieboard2"], 2)])
def test_run_records_for_its_first_board(boardfit, build, options, cpus):
    done = boardfit("run", "--board", "rockpro64", "--board", "rock-5b", *options, "--", build("looks_around.c", "arm"))
    assert json.loads(done.stdout)["online"] == cpus


def test_only_for_warns_that_a_native_run_saw_the_host(calibrated):
    for option, warns in ("--for", True), ("--board", False):
        calibrated("run", "--method", "time", option, "rockpro64", "-o", "run.bfp", "--", "true")
        assert ("features-not-hidden" in calibrated.json("show", "run.bfp")["warning_ids"]) == warns


def test_an_unknown_clock_is_refused(boardfit):
    assert "board or host" in boardfit("record", "--clock", "wall", "-o", "run.bfp", "--", "true", status=2).stderr


def test_each_program_has_random_bytes_of_its_own_which_repeat(boardfit, build):
    program = build("looks_around.c", "aarch64")
    first, second = ([json.loads(line)["random"] for line in boardfit(
        "record", "-o", "run.bfp", "--", "sh", "-c", f"{program}; {program}").stdout.splitlines()] for _ in range(2))
    assert first == second and len(set(first)) == 2


@pytest.mark.parametrize("place", ["tmp", "missing"])
def test_the_boards_files_are_removed_and_need_no_tmpdir(boardfit, look, place):
    (boardfit.folder / "tmp").mkdir()
    assert look("aarch64", "rockpro64", env={"TMPDIR": place})["online"] == 6
    assert list((boardfit.folder / "tmp").iterdir()) == []

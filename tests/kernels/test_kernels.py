"""perch on Debian's kernels, with their real drivers and rules of access.

QEMU has no caches and takes interrupts only where a branch has led. So these tests show that perch
works on a machine, and nothing about its accuracy there. None depends on how fast the guest runs.
"""
import base64
import gzip
import json
import re
import subprocess

import pytest

from guest import AMD64, ARM64, BUILD, KERNELS, ROOT, Guest

# work.c begins each loop with its access, so this is true of it under QEMU.
PRECISE = "PERCH_LANDING=on"

# At its own rates, the timer source leaves an emulator little time for anything else.
RATE = "-F 500"

# The kernel patches its own code at the first and the last use of these events. QEMU 7.2 can then
# leave the other CPU in a breakpoint that is gone, for ever. So they stay in use.
HOLD_EVENTS = ("perch stat -e task-clock,page-faults,minor-faults,major-faults,context-switches,"
               "cpu-migrations -- sleep 1d >/dev/null 2>&1 & "
               "until pidof sleep; do usleep 50000; done")


@pytest.fixture(scope="module", params=[(machine, series) for machine in (ARM64, AMD64)
                                        for series in KERNELS],
                ids=lambda param: f"{param[0].arch}-{param[1]}")
def booted(request, tmp_path_factory):
    machine, series = request.param
    folder = tmp_path_factory.mktemp("guest")
    signing = ["-mbranch-protection=standard"] if machine is ARM64 else []
    subprocess.run([f"{machine.triple}-gcc", "-O2", "-g", "-fno-omit-frame-pointer", "-pthread",
                    *signing, "-o", folder / "work", ROOT / "tests" / "kernels" / "work.c"],
                   check=True)
    guest = Guest(machine, series, [folder / "work"], folder)
    guest.run(HOLD_EVENTS)
    yield guest
    guest.stop()


@pytest.fixture
def guest(booted):
    """At Debian's level, with no files left. The kernel lowers the rate after slow interrupts."""
    booted.run("rm -f /tmp/*; sysctl kernel.perf_event_paranoid=3 "
               "kernel.perf_event_max_sample_rate=100000")
    return booted


@pytest.fixture
def at_level_2(guest):
    guest.run("sysctl kernel.perf_event_paranoid=2")
    return guest


@pytest.fixture(params=["root", "nobody"])
def user(request, guest):
    """Each at the strictest level that lets them measure."""
    if request.param == "nobody":
        request.getfixturevalue("at_level_2")
    return request.param


def counts(guest, arguments, user="root"):
    rows = guest.run(f"perch stat -x, -o counts {arguments} && cat counts", user).stdout
    return {row[2]: row[0] for line in rows.splitlines() if len(row := line.split(",")) > 2}


def result(guest, command, arguments, user="root", environment=PRECISE):
    """The JSON of mem or c2c, and what perch said beside it."""
    ran = guest.run(f"{environment} perch {command} --json json {arguments} >/dev/null && cat json",
                    user)
    return json.loads(ran.stdout), ran.stderr


def checks(guest, user):
    return {row["check"]: row for row in json.loads(guest.run("perch doctor --json", user).stdout)}


def test_the_guest_is_the_one_asked_for(booted):
    release = booted.run("uname -r").stdout.strip()
    assert release.startswith(booted.series + ".") and release.endswith(booted.machine.arch)
    assert booted.run("ls /sys/class/net").stdout.split() == ["lo"]
    assert booted.run("sysctl -n kernel.perf_event_paranoid").stdout == "3\n"


def test_stat_counts_the_pages_that_were_touched(guest, user):
    name = "page-faults" if user == "root" else "page-faults:u"
    few, many = (int(counts(guest, f"-e page-faults work faults {pages}", user)[name])
                 for pages in (1, 2001))
    assert many - few == pytest.approx(2000, abs=20)


def test_cycles_come_from_the_pmu_driver_where_there_is_one(guest, user):
    mode = "" if user == "root" else ":u"
    found = counts(guest, "-e cycles,task-clock work spin 300", user)
    if guest.machine is AMD64:
        assert found.get("cycles", found.get("cycles:u")) == "<not supported>"
        return
    # QEMU's cycle counter runs at 1 GHz, and user mode is a part of the task's time.
    share = int(found["cycles" + mode]) / (float(found["task-clock" + mode]) * 1e6)
    assert (0.5 if user == "root" else 0.05) < share < 1.5
    assert "armv8_pmuv3" in checks(guest, user)["hardware counters"]["finding"]


def test_record_finds_the_function_and_its_callers(guest, user):
    guest.run(f"perch record {RATE} -g --all-user work spin 400", user)
    report = guest.run("perch report --stdio --no-children -g none --sort symbol", user).stdout
    assert ("'cycles" if guest.machine is ARM64 else "'cpu-clock") in report
    assert re.search(r"^ +[\d.]+% +\[\.\] (\S+)", report, re.MULTILINE)[1] == "count_own"
    stacks = guest.run("perch script -F ip,sym | head -n 400", user).stdout
    assert re.search(r"count_own\s+\w+ spin\s+\w+ main", stacks)


def test_mem_names_each_threads_own_variable(guest, user):
    found, _ = result(guest, "mem", f"{RATE} work local 400", user)
    for row in found["variables"][:2]:
        assert (row["object"], row["symbol"]) == ("own", "count_own")
        assert "own.count" in json.dumps(row["fields"])


def test_mem_names_a_heap_block(guest):
    """On Arm, `hits` is touched only in a helper of GCC's, which has no debug information."""
    found, _ = result(guest, "mem", f"{RATE} --heap work heap 1000")
    top = found["variables"][0]
    assert top["type"] == "struct tally"
    assert "work.c:" in json.dumps(top["allocated_at"])
    assert "(struct tally).hits" in json.dumps(found["variables"])


def test_c2c_finds_false_sharing(guest, user):
    found, notes = result(guest, "c2c", f"{RATE} work share 1000", user)
    assert found["status"] == "contended"
    line = found["lines"][0]
    assert line["verdict"] == "false-sharing"
    for side in ("left", "right"):
        assert f"tallies.{side}.hits" in json.dumps(line["accesses"])
    assert ("experimental on AArch64" in notes) == (guest.machine is ARM64)


def test_the_host_reads_the_guests_recording(guest, tmp_path):
    guest.run(f"{PRECISE} perch mem record {RATE} work share 400")
    (tmp_path / "usr" / "bin").mkdir(parents=True)
    for there, here in (("perf.data", "perf.data"), ("/usr/bin/work", "usr/bin/work")):
        (tmp_path / here).write_bytes(gzip.decompress(base64.b64decode(
            guest.run(f"gzip <{there} | base64").stdout)))
    listing = subprocess.run([BUILD / "perch", "annotate", "--symfs", ".", "count_hits"],
                             cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    instruction = r"ldr +x\d+, \[" if guest.machine is ARM64 else "lock +add"
    assert re.search(instruction + r".*(tally|tallies)", listing), listing


def test_imprecise_interrupts_are_measured_and_never_give_clean(guest):
    """This one runs at the timer source's own rates."""
    found, notes = result(guest, "c2c", "work local 200", environment="")
    assert "as measured on this CPU, interrupts land away from a load" in notes
    assert found["samples"] > 0
    assert found["status"] == "inconclusive", json.dumps(found)


def test_self_test_finds_no_wrong_answer(guest, user):
    said = guest.run("perch doctor --self-test", user).stdout
    assert re.search(r"page-faults +right", said)
    assert "the timer source (in use): can be trusted" not in said


def test_root_records_every_cpu_or_one(guest):
    guest.run(f"perch record -a -e cpu-clock {RATE} work spin 200")
    rows = guest.run("perch script -F comm,cpu | sort -u").stdout
    assert set(re.findall(r"\[(\d+)\]", rows)) == {"000", "001"}
    assert "work" in rows and "swapper" in rows

    guest.run(f"perch record -C 1 -e cpu-clock {RATE} taskset 2 work spin 200")
    rows = guest.run("perch script -F comm,cpu | sort -u").stdout
    assert set(re.findall(r"\[(\d+)\]", rows)) == {"001"}
    assert "work" in rows


def test_root_attaches_to_another_users_process(guest):
    guest.run("su nobody -c 'exec work local 600000' >/dev/null 2>&1 & "
              "until [ $(ls /proc/$!/task | wc -l) = 2 ]; do sleep 0.1; done; echo $! >pid")
    try:
        found, _ = result(guest, "mem", f"{RATE} -p $(cat pid) -- work spin 400")
    finally:
        guest.run("kill $(cat pid)")
    assert found["variables"][0]["object"] == "own"


@pytest.mark.parametrize("command", ["stat", "record", "mem", "c2c"])
def test_level_3_refuses_a_user_before_the_program_runs(guest, command):
    said = guest.run(f"perch {command} -- touch ran", "nobody", status=1).stderr
    assert "perf_event_paranoid is 3" in said
    assert "CAP_SYS_ADMIN" in said and "CAP_PERFMON" not in said
    assert guest.run("ls").stdout == ""


@pytest.mark.parametrize("arguments, cause", [
    ("stat -a", "whole CPUs"), ("record -a", "whole CPUs"), ("record -C 0", "whole CPUs"),
    ("c2c -a", "whole CPUs"), ("stat -e page-faults:k", "in the kernel"),
    ("stat -p 1", "another user's"), ("record -p 1", "another user's"),
    ("c2c -p 1", "another user's"),
])
def test_level_2_refuses_what_is_not_the_users(at_level_2, arguments, cause):
    said = at_level_2.run(f"perch {arguments} -- sleep 0.1", "nobody", status=1).stderr
    assert cause in said and "CAP_PERFMON" in said
    assert at_level_2.run("ls").stdout == ""


def test_doctors_remedies_lift_the_limits(guest):
    assert not checks(guest, "root")["access"]["restricted"]
    for allowed in ("perch stat true", "perch stat -a true"):
        guest.run(allowed, "nobody", status=1)
        access = checks(guest, "nobody")["access"]
        assert access["restricted"]
        guest.run(access["remedy"].removeprefix("sudo "))
        guest.run(allowed, "nobody")
    assert not checks(guest, "nobody")["access"]["restricted"]

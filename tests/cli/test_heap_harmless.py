"""--heap breaks no program. Where it cannot track, it names the process and the true cause."""
import json
import os
import re
import resource
import shutil
import subprocess

import pytest

from harness import NOBODY, needs_root
from naming import comments, compile_with, needs_timer, run

pytestmark = needs_timer

MARKS = comments("heap_cases.c")


def tracked(perch, *command, **options):
    """The comments at the sites of what `touch` touched, and all that went to standard error."""
    result = perch("mem", "--source", "timer", "-F", 2000, "--heap", "--json", "-", *command,
                   **options)
    variables = json.loads(result.stdout)["variables"]
    return {MARKS.get(each["allocated_at"]) for each in variables
            if each["symbol"] == "touch"} - {None}, result.stderr


def limit(kind, value):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (value, value))}


@pytest.fixture
def cases(build):
    return build("programs/heap_cases.c")


def test_blocks_lie_where_they_do_without_the_tracker(perch, cases):
    alone = subprocess.run([cases, "placed"], stderr=subprocess.PIPE, text=True, check=True).stderr
    assert alone.startswith("at ") and alone in tracked(perch, cases, "placed")[1]


def test_a_limit_on_file_sizes_that_is_high_enough_changes_nothing(perch, cases):
    sites, errors = tracked(perch, cases, "spread", **limit(resource.RLIMIT_FSIZE, 512_000_000))
    assert sites == {"spread"} and "--heap" not in errors


@pytest.mark.parametrize("size, case, outcome", [(4_000_000, "large_heap", "missed blocks of"),
                                                 (40_000, "survivor", "tracked nothing")])
def test_a_low_limit_on_file_sizes_is_named(perch, cases, size, case, outcome):
    sites, errors = tracked(perch, cases, case, **limit(resource.RLIMIT_FSIZE, size))
    assert not sites and re.search(f"--heap {outcome}.*ulimit -f", errors)


def test_a_limit_on_address_space_is_left_to_the_program(perch, cases):
    sites, errors = tracked(perch, "sh", "-c", f"ulimit -v 2000000; exec {cases} most_of_the_limit")
    assert sites == {"survivor"} and "--heap" not in errors


def test_a_heap_near_the_limit_on_address_space_goes_untracked(perch, cases):
    sites, errors = tracked(perch, "sh", "-c", f"ulimit -v 60000; exec {cases} large_heap")
    assert not sites and re.search("missed blocks of `heap_cases`.*ulimit -v", errors)


@pytest.mark.parametrize("case, is_overloaded", [("flood", True), ("hoard", False),
                                                 ("survivor", False)])
def test_only_a_flood_of_short_lived_blocks_is_skipped_and_named(perch, cases, case, is_overloaded):
    _, errors = tracked(perch, cases, case)
    assert bool(re.search("missed blocks of `heap_cases`.*short-lived", errors)) == is_overloaded


def test_an_ordinary_user_can_lock_all_memory(user_perch, cases):
    if resource.getrlimit(resource.RLIMIT_MEMLOCK)[0] in range(8 << 20):
        pytest.skip("the limit on locked memory is too low for any program")
    sites, errors = tracked(user_perch, cases, "locked")
    assert sites == {"survivor"} and int(re.search(r"VmLck:\s*(\d+)", errors)[1]) < 4096


@pytest.mark.parametrize("flag, cause", [("-static", "linked statically"),
                                         ("-DOWN_MALLOC", "malloc is linked into the program"),
                                         ("-fsanitize=address", "built with a sanitizer")])
def test_each_process_has_its_own_cause(perch, build, cases, flag, cause):
    other = build("programs/heap_cases.c", flag)
    sites, errors = tracked(perch, "sh", "-c", f"{other} alloca && {cases} survivor",
                            env={"ASAN_OPTIONS": "detect_leaks=0"})
    note, = re.findall("--heap.*", errors)
    assert sites == {"survivor"}
    assert re.search(rf"nothing in `heap_cases` \(pid \d+\).*{cause}", note)


def test_a_sanitizer_reports_the_programs_own_stacks(perch, build):
    program = build("programs/heap_cases.c", "-fsanitize=address")
    script = f"ASAN_OPTIONS=symbolize=0 {program} overflow; test $? = 1"
    _, errors = tracked(perch, "sh", "-c", script)
    assert "heap-buffer-overflow" in errors and "libperch-heap" not in errors


@pytest.mark.parametrize("variable, cause", [("LD_PRELOAD", "LD_PRELOAD was changed"),
                                             ("PERCH_HEAP_REGISTRY", "cannot open perch's memory")])
def test_a_cleared_environment_is_named(perch, cases, variable, cause):
    sites, errors = tracked(perch, "env", "-u", variable, cases, "survivor")
    assert not sites and re.search(f"nothing in `heap_cases`.*{cause}", errors)


def test_a_set_user_id_program_is_named_as_one(perch, cases):
    needs_root()
    if os.statvfs(".").f_flag & os.ST_NOSUID:
        pytest.skip("this file system ignores set-user-id")
    shutil.copy(cases, "privileged")
    os.chown("privileged", NOBODY, NOBODY)
    os.chmod("privileged", 0o4755)
    assert re.search("nothing in `privileged`.*set-user-id",
                     tracked(perch, "env", "./privileged", "survivor")[1])


def test_a_go_program_is_named_as_one(perch, tmp_path):
    source = tmp_path / "spin.go"
    source.write_text("package main\nvar n int\nfunc main() { for n < 1e8 { n++ } }\n")
    run("go", "build", "-o", "spin", source)
    assert re.search("nothing in `spin`.*Go program", tracked(perch, "./spin")[1])


def test_a_32_bit_program_is_named_as_one(perch):
    program = compile_with("gcc -m32 -nostdlib -static", "spin32.s", output="narrow")
    assert re.search("nothing in `narrow`.*32-bit", tracked(perch, program)[1])

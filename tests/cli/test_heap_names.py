"""Where --heap says that a block was allocated. A comment in each program names each allocation."""
import os
import re

import pytest

from naming import comments, compile_with, needs_timer, run, sampled

pytestmark = needs_timer


def allocations(perch, source, *command, rate=300):
    """Pairs of the function that touched a block, and the comment at the block's allocation."""
    marks = comments(source)
    return {(row["symbol"], marks.get(row["allocated_at"], row["allocated_at"]))
            for row in sampled(perch, "--heap", *command, rate=rate) if row["allocated_at"]}


@pytest.mark.parametrize("history, first, second", [
    ("reuse", "first", "second"),
    ("inherit", "inherited", "replacement"),
    ("grow", "copied", "grown"),
    ("arenas", "in the first arena", "in the last arena"),
])
def test_a_block_is_named_as_of_the_time_of_the_access(user_perch, build, history, first, second):
    found = allocations(user_perch, "heap_blocks.c", build("programs/heap_blocks.c"), history)
    assert found == {("touch_first", first), ("touch_second", second)}


def test_a_block_that_a_loop_frees_and_allocates_again_has_a_name(perch, build):
    found = allocations(perch, "heap_blocks.c", build("programs/heap_blocks.c"), "recycle")
    assert ("touch_first", "brief") in found


@pytest.mark.parametrize("compiler, source", [
    ("g++ -std=c++17", "heap_containers.cpp"),
    ("clang++ -std=c++17 -O0", "heap_containers.cpp"),
    ("rustc", "heap_containers.rs"),
    ("rustc -Copt-level=0", "heap_containers.rs"),
])
def test_a_container_is_blamed_on_the_line_that_filled_it(perch, compiler, source):
    found = allocations(perch, source, compile_with(compiler, source), rate=2000)
    assert {name for _, name in found} == set(comments(source).values())


def test_without_debug_information_an_allocation_is_a_place_for_addr2line(perch):
    program = compile_with("gcc", "heap_blocks.c")
    run("strip", program, "-o", "stripped")
    places = {place for _, place in allocations(perch, "heap_blocks.c", "./stripped", "inherit")}
    lines = run("addr2line", "-s", "-e", program, *(p.removeprefix("stripped+") for p in places))
    marks = comments("heap_blocks.c")
    assert {marks[line] for line in lines.split()} == {"inherited", "replacement"}


def test_without_debug_information_an_allocation_has_its_symbol(perch):
    program = compile_with("gcc -g0", "heap_cases.c")
    place = dict(allocations(perch, "heap_cases.c", program, "survivor", rate=2000))["touch"]
    assert re.fullmatch(r"make_block \(program\+0x[0-9a-f]+\)", place)


@pytest.mark.parametrize("case", ["survivor", "flood", "hoard", "sizes", "remapped", "refused",
                                  "bare_fork", "spread", "alloca"])
def test_a_block_that_lasts_has_its_own_site_and_no_other(user_perch, build, case):
    found = allocations(user_perch, "heap_cases.c", build("programs/heap_cases.c"), case, rate=2000)
    assert {pair for pair in found if pair[0].startswith("touch")} == {("touch", case)}


def test_a_skipped_block_never_has_the_site_of_another(perch, build):
    program = build("programs/heap_cases.c")
    sites = {comments("heap_cases.c").get(row["allocated_at"])
             for row in sampled(perch, "--heap", program, "interloper", rate=2000)}
    assert sites and sites <= {None, "drop"}


def test_blocks_are_named_after_exec_and_in_each_child_of_a_shell(perch, build):
    program = build("programs/heap_cases.c")
    script = f"{program} sizes; {program} survivor | env {program} remapped"
    found = allocations(perch, "heap_cases.c", "sh", "-c", script, rate=2000)
    assert {name for symbol, name in found if symbol == "touch"} == {"sizes", "survivor",
                                                                     "remapped"}


@pytest.mark.parametrize("how", ["preloaded", "linked"])
@pytest.mark.parametrize("library", ["libjemalloc.so.2", "libtcmalloc_minimal.so.4",
                                     "libmimalloc.so.2"])
def test_new_is_seen_under_an_allocator_with_its_own_operators(perch, build, library, how):
    if not os.path.isabs(run("c++", f"-print-file-name={library}")):
        pytest.skip(f"{library} is not installed")
    flags = ["-Wl,--no-as-needed", f"-l:{library}"] if how == "linked" else []
    command = [build("programs/heap_operators.cpp", *flags)]
    if how == "preloaded":
        command[:0] = ["sh", "-c", f'LD_PRELOAD=$LD_PRELOAD:{library} exec "$0"']
    found = allocations(perch, "heap_operators.cpp", *command, rate=2000)
    assert {name for _, name in found} == set(comments("heap_operators.cpp").values())


@pytest.mark.parametrize("flags", [[], ["-DOWN_OPERATORS"]])
def test_every_form_of_new_is_seen_and_fails_as_it_should(perch, build, flags):
    program = build("programs/heap_operators.cpp", *flags)
    found = allocations(perch, "heap_operators.cpp", program, "exhaust", rate=2000)
    assert {name for _, name in found} == set(comments("heap_operators.cpp").values())

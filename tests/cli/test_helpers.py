"""The names of data that only a caller or a runtime knows, in findings of real runs."""
import json
import pathlib
import re

import pytest

from model_recording import objects
from naming import PROGRAMS, compile_with, needs_timer, run
from test_live_findings import findings, for_a_while, worst_line

pytestmark = needs_timer

STATS = {"(Stats).hits", "(Stats).misses"}


@pytest.mark.parametrize("compiler, layout, names", [
    ("g++", "members", STATS),
    ("clang++", "members", STATS),
    ("g++ -O0", "members", STATS),
    ("g++", "local", {"own.hits", "own.misses"}),
    ("g++ -O0", "locks", {"(Gates).in", "(Gates).out"}),
    ("g++", "tail", {"(std::atomic<long>)"}),
])
def test_cxx(perch, unless_busy, compiler, layout, names):
    program = compile_with(f"{compiler} -std=c++17", "helpers.cpp")
    with unless_busy():
        line = worst_line(perch, *for_a_while(program, layout))
        assert (line["verdict"], objects(line)) == ("false-sharing", names)


@pytest.mark.parametrize("layout", ["before", "after"])
def test_the_record_around_a_lists_link_is_no_array_of_links(perch, unless_busy, layout):
    program = compile_with("g++ -std=c++17", "helpers.cpp")
    with unless_busy():
        line = worst_line(perch, *for_a_while(program, layout))
        assert line["verdict"] == "false-sharing" and "Link" not in str(objects(line))


@pytest.mark.parametrize("level, layout, advice", [
    (2, "members", "put `misses` on its own cache line"),
    (0, "members", "put `misses` on its own cache line"),
    (0, "lock", "split this `RwLock<u64>` into one lock for each part"),
    (2, "tree", "pad each "),
])
def test_rust(perch, unless_busy, level, layout, advice):
    run("rustc", "--edition=2021", "-g", f"-Copt-level={level}", PROGRAMS / "helpers.rs")
    with unless_busy():
        line = worst_line(perch, *for_a_while("./helpers", layout))
        assert advice in line["fix"]
        assert layout != "tree" or any(name.endswith(".uses") for name in objects(line))


@pytest.mark.parametrize("compiler, source", [
    ("g++ -std=c++17", "twins.cpp"),
    ("rustc --edition=2021", "twins.rs"),
])
def test_functions_that_share_their_code_get_their_callers_types(perch, unless_busy, compiler,
                                                                 source):
    program, notes = compile_with(compiler, source), ""
    for layout, names in (("disk", {"(Disk).reads", "(Disk).writes"}),
                          ("net", {"(Net).sent", "(Net).received"})):
        result = perch("c2c", "--source", "timer", "--json", "-", *for_a_while(program, layout))
        with unless_busy():
            assert names in map(objects, json.loads(result.stdout)["lines"])
        notes += result.stderr
    assert "share one copy of their code" in notes


@pytest.mark.parametrize("flags, is_shared", [("", True), ("-fno-ipa-icf", False)])
def test_mem_says_that_a_type_may_be_another_functions(perch, flags, is_shared):
    program = compile_with(f"g++ -std=c++17 {flags}", "twins.cpp")
    notes = perch("mem", "--source", "timer", *for_a_while(program, "net")).stderr
    assert ("`net_send` share one copy" in notes or "`net_send` and `" in notes) == is_shared


def go_lines(perch, text, layout):
    pathlib.Path("helpers.go").write_text(text)
    run("go", "build", "helpers.go")
    return findings(perch, *for_a_while("./helpers", layout))["lines"]


@pytest.mark.parametrize("layout", ["members", "map", "interface", "result", "atomic"])
def test_pasting_the_fix_into_go_also_ends_the_fight_of_its_nil_checks(perch, unless_busy, layout):
    text = (PROGRAMS / "helpers.go").read_text()
    with unless_busy():
        lines = go_lines(perch, text, layout)
        assert lines and objects(lines[0]) >= {"(stats).hits", "(stats).misses"}
        for gap, field in re.findall(r"add `([^`]*)` before `(\w+)`", lines[0]["fix"]):
            text = text.replace(f"\t{field} ", f"\t{gap}\n\t{field} ")
        for gap, name in re.findall(r"add `([^`]*)` at the start of `(\w+)`", lines[0]["fix"]):
            text = text.replace(f"type {name} struct {{", f"type {name} struct {{\n\t{gap}")
        assert go_lines(perch, text, layout) == []


def test_data_with_no_name_still_gets_a_fix_in_go(perch, unless_busy):
    with unless_busy():
        lines = go_lines(perch, (PROGRAMS / "helpers.go").read_text(), "untyped")
        assert lines and "add `_ [64]byte` before the field at byte" in lines[0]["fix"]


def test_a_java_monitor_has_the_class_that_it_locks(perch, unless_busy):
    run("javac", "-J-XX:TieredStopAtLevel=1", "-d", ".", PROGRAMS / "Locked.java")
    with unless_busy():
        report = findings(perch, "--duration", 2, "--", "java", "-XX:-UsePerfData", "Locked")
        fixes = [line["fix"] for line in report["lines"] if objects(line) == {"(Locked).<monitor>"}]
        assert fixes and "the lock of one `Locked`" in fixes[0]

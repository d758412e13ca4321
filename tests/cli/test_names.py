"""The names of data, on real runs. A comment in each program gives the name for its line."""
import json
import pathlib
import re
import shutil

import pytest

import scenario
from naming import comments, compile_with, label, needs_timer, row_of_each_line, run, sampled

pytestmark = needs_timer


def check(perch, compiler, source, *more):
    program = compile_with(compiler, source, *more, output="names")
    expected = comments(source)
    assert len(expected) > 2
    rows = row_of_each_line(sampled(perch, program))
    assert {line: label(rows[line]) for line in expected if line in rows} == expected
    return {name: rows[line] for line, name in expected.items()}


@pytest.mark.parametrize("compiler", [
    "gcc",
    "gcc -gdwarf-4 -no-pie -gz",
    "gcc -static",
    "gcc -static-pie -flto",
    "gcc -gsplit-dwarf",
    "clang",
    "clang -gdwarf-4 -fuse-ld=lld",
])
def test_c(user_perch, compiler):
    if "lld" in compiler:
        run("ld.lld", "--version")
    rows = check(user_perch, compiler, "names.c")
    assert rows["server.writes"]["type"] == "server_type"
    assert re.fullmatch(r"names\.c:\d+", rows["server.writes"]["declared_at"])
    assert rows["server.total"]["symbol"] == "count"
    assert "pthread_mutex" in rows["server.lock"]["symbol"]
    assert rows["server.lock"]["caller"] == "lock_often"


def test_unoptimised_c(perch):
    """A line also uses its stack, so its data need not be the busiest there."""
    rows = sampled(perch, compile_with("gcc -O0", "names.c", output="names"), rate=4000)
    assert set(comments("names.c").items()) <= {(row["source"], label(row)) for row in rows}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler, source", [
    ("gcc", "pointers.c"),
    ("clang", "pointers.c"),
    ("g++", "pointers.cpp"),
    ("clang++", "pointers.cpp"),
])
def test_pointers_are_followed_to_where_they_came_from(perch, compiler, source, level):
    program = compile_with(f"{compiler} {level}", source, output="names")
    # Without optimisation a line also uses its stack, so its data need not be the busiest there.
    rows = sampled(perch, program, rate=4000)
    assert set(comments(source).items()) <= {(row["source"], label(row)) for row in rows}
    assert not any("struct header" in row["object"] for row in rows)
    if source.endswith(".cpp"):
        assert any(row["object"].startswith("(std::_Sp_counted_base<") for row in rows)
        assert level == "-O0" or {row["object"] for row in rows} >= {
            "(Entry).hashed", "(Entry).ordered", "(Service).mutex_"}
    else:
        assert ("behind_header", "[heap]") in {(row["symbol"], row["object"]) for row in rows}


@pytest.mark.parametrize("compiler", [
    "g++",
    "g++ -gdwarf-4 -fdebug-types-section",
    "g++ -gdwarf-2",
    "g++ -flto",
    "g++ -Wl,--compress-debug-sections=zstd",
    "clang++",
    "clang++ -flto -fuse-ld=lld",
])
def test_cxx(perch, compiler):
    if "lld" in compiler:
        run("ld.lld", "--version")
    if "zstd" in compiler and "zstd" not in run("ld", "--help"):
        pytest.skip("this linker has no zstd")
    rows = check(perch, f"{compiler} -std=c++17", "names.cpp", "names_elsewhere.cpp")
    assert rows["store::listener.accepted"]["type"] == "store::Listener"
    assert rows["(Worker).done in [heap]"]["symbol"] == "Worker::run"
    assert re.fullmatch(r"main::.*::operator\(\)",
                        rows["own.uses in [thread-local storage of worker-TID]"]["symbol"])


@pytest.mark.parametrize("compiler, source", [("g++ -std=c++17", "holders.cpp"),
                                              ("clang++ -std=c++17", "holders.cpp"),
                                              ("rustc --edition=2021", "holders.rs")])
def test_data_in_optionals_variants_and_enums(perch, compiler, source):
    rows = sampled(perch, compile_with(compiler, source, output="names"), rate=4000)
    assert set(comments(source).items()) <= {(row["source"], label(row)) for row in rows}


def test_a_class_that_dwz_has_pooled(perch):
    """The unit that uses `listener` only declares its class."""
    program = compile_with("g++ -std=c++17", "names.cpp", "names_elsewhere.cpp")
    run("dwz", "-m", "pool.debug", program, shutil.copy(program, "twin"))
    assert "store::listener.accepted" in {row["object"] for row in sampled(perch, program)}


@pytest.mark.parametrize("level", [2, 3])
def test_rust(perch, level):
    rows = check(perch, f"rustc --edition=2021 -Copt-level={level}", "names.rs")
    assert rows["names::SERVER.pair.0"]["symbol"] == "names::globals"


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_variables_of_a_library(perch, compiler):
    for part, file in (("LIBRARY", "libdata.so"), ("PLUGIN", "libplugin.so")):
        compile_with(f"{compiler} -D{part} -shared -fPIC", "library_data.c", output=file)
    check(perch, "gcc -no-pie -L. -ldata -Wl,-rpath,$ORIGIN", "library_data.c")


def objects(perch, program):
    return {label(row) for row in sampled(perch, program)}


def test_without_dwarf_a_variable_is_its_symbol(perch):
    found = objects(perch, compile_with("gcc -g0", "names.c", output="names"))
    assert {"server", "far_in_bss", "own in [thread-local storage of worker-TID]"} <= found
    assert not any("hits" in name for name in found)


@pytest.mark.parametrize("compiler", ["gcc -s", "gcc -s -static"])
def test_a_stripped_program_has_regions(perch, compiler):
    found = objects(perch, compile_with(compiler, "names.c", output="names"))
    assert {"[names]", "[heap]", "[stack of worker-TID]", "[shared anonymous]"} <= found


def test_missing_split_files_are_reported(perch):
    program = compile_with("gcc -gsplit-dwarf", "names.c")
    for file in pathlib.Path().glob("*.dwo"):
        file.unlink()
    result = perch("mem", "--source", "timer", "-F", 2000, program)
    assert ".dwo files are missing" in result.stderr
    # The function is shown if the other rows leave room for it.
    assert re.search(r" server +(\w+ +)?names\.c:\d+", result.stdout)


def test_a_stack_that_threads_use_in_turn_belongs_to_each_in_its_time(perch, build):
    turns = ("first", "second", "forked")
    rows = sampled(perch, build("programs/stack_turns.c"))
    found = {(row["symbol"], label(row)) for row in rows if row["symbol"] in turns}
    assert found == {(turn, f"bytes[0] in [stack of {turn}-TID]") for turn in turns}


@pytest.mark.parametrize("flags", ["-g0", "-s"])
def test_without_dwarf_a_finding_has_an_offset_that_nm_explains(perch, flags):
    program = compile_with("gcc -g0", "names.c", output="names")
    symbols = scenario.addresses(program)
    scenario.record(program, scenario.writes(0, "server", 8), scenario.writes(1, "server", 16))
    base, name = 0, "server"
    if flags == "-s":
        run("strip", program)
        base, name = symbols["server"] - scenario.mkc2c.ELF_BASE, "[names]"
    line, = json.loads(perch("c2c", "report", "--json", "-").stdout)["lines"]
    assert {access["object"] for access in line["accesses"]} == {
        f"{name}+{base + 8:#x}", f"{name}+{base + 16:#x}"}

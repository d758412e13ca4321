"""`perch c2c` on real runs, from the timer's interrupt to the finding.

Each test runs its program once. It asserts verdicts and names but no share, since two virtual CPUs
may be threads of one core. test_verdicts.py has the same engine on generated recordings.
"""
import json
import os
import pathlib
import re
import subprocess

import pytest

from model_recording import objects
from naming import PROGRAMS, compile_with, needs_timer, run

pytestmark = needs_timer

ENDLESS = 10**12
SECONDS = 0.5


@pytest.fixture(autouse=True)
def pinned_workers(monkeypatch):
    """The workloads then put their two threads on two CPUs."""
    monkeypatch.setenv("PIN", "1")


def findings(perch, *words):
    return json.loads(perch("c2c", "--source", "timer", "--json", "-", *words).stdout)


def for_a_while(program, argument=ENDLESS):
    return "--duration", SECONDS, "--", program, argument


def worst_line(perch, *words):
    report = findings(perch, *words)
    assert report["status"] == "contended", report["warnings"]
    return report["lines"][0]


def test_false_sharing_is_named_without_root(user_perch, build, unless_busy):
    program = build("workloads/atomic_struct.c")
    with unless_busy():
        line = worst_line(user_perch, *for_a_while(program))
        assert (line["verdict"], objects(line)) == ("false-sharing", {"stats.a", "stats.b"})
    assert all(access["source"].startswith("atomic_struct.c:") for access in line["accesses"])
    assert line["hitm"] is None and os.listdir() == []


@pytest.mark.parametrize("name, flags, verdict, names", [
    ("atomic_struct", ["-O0", "-no-pie"], "false-sharing", {"stats.a", "stats.b"}),
    ("atomic_struct", ["-static", "-s"], "false-sharing", set()),
    ("generated_code", [], "false-sharing", {"slot[0].n", "slot[1].n"}),
    ("store_then_lock", [], "false-sharing", {"slot[0].v", "slot[1].v"}),
    ("tls_neighbour", [], "false-sharing", set()),
    ("true_atomic", [], "true-sharing", {"count[0].n"}),
])
def test_verdict(user_perch, build, unless_busy, name, flags, verdict, names):
    program = build(f"workloads/{name}.c", *flags)
    with unless_busy():
        line = worst_line(user_perch, *for_a_while(program))
        assert line["verdict"] == verdict and names <= objects(line)


def test_an_access_in_libc_shows_its_caller(perch, build, unless_busy):
    program = build("workloads/mutex_array.c")
    with unless_busy():
        line = worst_line(perch, *for_a_while(program))
        assert objects(line) == {"locks[0].m", "locks[1].m"}
    busiest = max(line["accesses"], key=lambda access: access["writes"])
    assert "mutex" in busiest["symbol"] and busiest["caller"] == "run"
    assert busiest["source"].startswith("mutex_array.c:")


def test_a_store_that_a_lock_waited_for_keeps_its_own_place(perch, build, unless_busy):
    program = build("workloads/store_then_mutex.c")
    with unless_busy():
        line = worst_line(perch, *for_a_while(program))
        assert objects(line) == {"slot[0].v", "slot[1].v"}
    assert {(access["symbol"], access["source"]) for access in line["accesses"]} == {
        ("run", "store_then_mutex.c:14")}


def test_a_heap_object_has_a_type_and_an_origin(perch, build, unless_busy):
    program = build("workloads/heap_args.c")
    with unless_busy():
        line = worst_line(perch, "--heap", *for_a_while(program))
        assert "`struct args` from 48 to 64 bytes" in line["fix"] and "aligned_alloc" in line["fix"]
    assert line["allocated_at"].startswith("heap_args.c:") and line["memory"] == "[heap]"
    assert any(name.startswith("(struct args).") for name in objects(line))


def test_processes_meet_in_shared_memory_at_different_addresses(perch, build, unless_busy):
    program = build("workloads/shm_procs.c")
    with unless_busy():
        line = worst_line(perch, program)
        assert line["verdict"] == "false-sharing"
        assert {access["offset"] for access in line["accesses"]} == {0, 8}
    assert "memfd:counters" in line["memory"]


def test_true_sharing_of_a_reference_count_is_called_so(perch, build, unless_busy):
    program = build("workloads/cxx_shared_ptr.cpp")
    with unless_busy():
        line = worst_line(perch, *for_a_while(program))
        assert line["verdict"] == "true-sharing" and "`shared_ptr` by reference" in line["fix"]


@pytest.mark.parametrize("owner, arguments", [("sync.Map", []), ("sync.Pool", ["pool"])])
def test_the_insides_of_gos_containers_are_not_padded(perch, unless_busy, owner, arguments):
    run("go", "build", "-o", "insides", PROGRAMS / "library_insides.go")
    with unless_busy():
        fixes = [line["fix"] for line in findings(perch, "./insides", *arguments)["lines"]]
        assert any(fix.startswith(f"this data belongs to a `{owner}`") for fix in fixes)
    assert not any("padded" in fix for fix in fixes)


@pytest.mark.parametrize("source, arguments, advice", [
    ("library_insides.cpp", [], "wrap `second` in"),
    ("library_insides.cpp", ["streams"], "belongs to a `std::locale`"),
    ("library_insides.rs", [], "belongs to a channel"),
])
def test_no_fix_changes_a_standard_library(perch, build, unless_busy, source, arguments, advice):
    program = build(f"programs/{source}")
    with unless_busy():
        # A channel's sharing is spread over its slots, and takes more samples to judge.
        assert advice in worst_line(perch, "--duration", 4 * SECONDS, program, *arguments)["fix"]


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_one_instruction_that_reaches_either_of_two_members(perch, unless_busy, compiler):
    program = compile_with(f"{compiler} -std=c++17", "callbacks.cpp")
    with unless_busy():
        line = worst_line(perch, *for_a_while(program, "members"))
        assert line["verdict"] == "false-sharing"
        assert objects(line) == {"(Stats).hits", "(Stats).misses"}


def test_a_lambda_inside_std_function_is_the_users_code(perch, unless_busy):
    """Taken for a library's, its index would pass for an offset in a lock."""
    program = compile_with("g++ -std=c++17", "callbacks.cpp")
    with unless_busy():
        line = worst_line(perch, *for_a_while(program, "elements"))
        assert (line["verdict"], objects(line)) == ("false-sharing", {"values[*]"})
    assert not any(access["caller"] for access in line["accesses"])


def test_a_lock_that_only_libc_describes_gets_no_fix_in_c(perch, unless_busy):
    program = compile_with("g++ -std=c++17 -O0", "callbacks.cpp")
    with unless_busy():
        line = worst_line(perch, *for_a_while(program, "locks"))
        assert line["verdict"] == "false-sharing" and "_Alignas" not in line["fix"]


def test_attaching_decodes_code_that_was_mapped_before(perch, build, unless_busy):
    program = build("workloads/atomic_struct.c")
    with unless_busy(), subprocess.Popen([program, str(ENDLESS)]) as process:
        try:
            line = worst_line(perch, "-p", process.pid, "--duration", SECONDS)
        finally:
            process.kill()
        assert objects(line) == {"stats.a", "stats.b"}


@pytest.mark.parametrize("compiler, source, layout, change, edits", [
    ("cc", "advised.c", "members", "`tx` on its own cache line: declare it with `_Alignas(64)`",
     {"struct counter {0};": "{1} struct counter {0};"}),
    ("cc", "advised.c", "elements", "`struct padded { _Alignas(64) atomic_long value; };`",
     {"_Alignas(64) atomic_long {0}[": "{1} struct padded {0}["}),
    ("cc", "advised.c", "objects",
     "first member of `struct worker`, and allocate it with `aligned_",
     {"{0} {{": "{0} {{ {1}", "malloc(size)": "{3}"}),
    ("c++", "advised.cpp", "members", "`alignas(64) std::atomic<long> misses;`",
     {"std::atomic<long> {0};": "{1}"}),
    ("c++", "advised.cpp", "objects", "put `alignas(64)` on `Worker`",
     {"struct {0} ": "struct {1} {0} "}),
    ("rustc", "advised.rs", "members",
     "`misses` on its own cache line: wrap it in `#[repr(align(64))]",
     {"fn main": "{1} fn main", "{0}: AtomicU64,": "{0}: Padded<AtomicU64>,",
      "{0}: AtomicU64::new(0)": "{0}: Padded(AtomicU64::new(0))", "STATS.{0}": "STATS.{0}.0"}),
    ("rustc", "advised.rs", "objects", "put `#[repr(align(64))]` on `Worker`",
     {"struct {0} ": "{1} struct {0} "}),
])
def test_pasting_the_fix_removes_the_finding(perch, unless_busy, compiler, source, layout, change,
                                             edits):
    """In `edits`, {N} is the Nth text that the fix quotes."""
    def words_for(text):
        copy = pathlib.Path(source).absolute()
        copy.write_text(text)
        return for_a_while(compile_with(compiler, copy), layout)

    text = (PROGRAMS / source).read_text()
    with unless_busy():
        fix = worst_line(perch, *words_for(text))["fix"]
        assert change in fix
        quoted = re.findall("`(.*?)`", fix)
        for old, new in edits.items():
            assert text.count(old.format(*quoted)) == 1
            text = text.replace(old.format(*quoted), new.format(*quoted))
        assert findings(perch, *words_for(text))["lines"] == []


@pytest.mark.parametrize("layout, advice, place", [
    ("members", r"add `(.*)` before `(\w+)`", r"(?=\t{} )"),
    ("objects", r"add `(.*)` at the end of `(\w+)`", r"type {} struct [^}}]*"),
])
def test_pasting_the_fix_into_go_removes_the_finding(perch, unless_busy, layout, advice, place):
    def report_on(text):
        pathlib.Path("advised.go").write_text(text)
        run("go", "build", "advised.go")
        return findings(perch, "-o", "perf.data", *for_a_while("./advised", layout))

    text = (PROGRAMS / "advised.go").read_text()
    with unless_busy():
        lines = report_on(text)["lines"]
        assert lines and (match := re.search(advice, lines[0]["fix"]))
        assert "--heap" not in perch("c2c", "report", "-i", "perf.data", "--findings").stdout
        fixed = re.sub(place.format(match[2]), rf"\g<0>{match[1]}\n", text)
        assert report_on(fixed)["lines"] == []


def test_pasting_the_fix_into_java_removes_the_finding(perch, unless_busy):
    def lines_of(text, to_compile="", to_run=""):
        pathlib.Path("Advised.java").write_text(text)
        run("javac", "-J-XX:TieredStopAtLevel=1", *to_compile.split(), "Advised.java")
        report = findings(perch, "--duration", 2, "--", "java", "-XX:-UsePerfData",
                          *to_run.split(), "Advised")
        assert report["status"] != "inconclusive", report["warnings"]
        return [line for line in report["lines"] if "Advised$Stats" in line["object"]]

    text = (PROGRAMS / "Advised.java").read_text()
    with unless_busy():
        lines = lines_of(text)
        assert len(lines) == 1
        field, annotation, to_compile, to_run = re.findall("`(.*?)`", lines[0]["fix"])[:4]
        declaration = f"volatile int {field.split('.')[-1]};"
        assert lines_of(text.replace(declaration, f"{annotation} {declaration}"), to_compile,
                        to_run) == []


def test_the_data_of_glibc_is_neither_padded_nor_split(perch, build, unless_busy):
    with unless_busy():
        lines = findings(perch, *for_a_while(build("programs/shared_random.c")))["lines"]
        assert lines
    assert all(line["fix"].startswith("this data belongs to ") for line in lines)


def test_heap_is_advised_only_where_it_can_help(perch, build, unless_busy):
    def is_advised(program):
        text = perch("c2c", "--source", "timer", *for_a_while(program, "objects")).stdout
        assert "False sharing" in text
        return "With --heap" in text

    with unless_busy():
        assert is_advised(build("programs/advised.c"))
        assert not is_advised(build("programs/advised.c", "-static"))


@pytest.mark.parametrize("name, flags, rounds", [
    ("atomic_struct", ["-DFIXED"], 30000000),
    ("neg_fork_private", [], 30000000),
    ("neg_phases", [], 100000000),
    ("neg_readonly", [], 300000000),
])
def test_no_false_alarm(perch, build, unless_busy, name, flags, rounds):
    program = build(f"workloads/{name}.c", *flags)
    with unless_busy():
        report = findings(perch, program, rounds)
        if report["lines"]:
            pytest.fail(f"no machine is busy enough to excuse this: {report['lines']}")
        assert report["status"] == "clean", report["warnings"]
    assert report["samples"] >= 100 and report["undecoded"] < 0.2

"""Go's names and fixes, on made-up samples of a compiled program."""
import json
import pathlib
import re
import shutil
import subprocess

import pytest

from naming import PROGRAMS, busiest_by, needs_timer, run, sampled
from scenario import addresses, reads, record, writes

SOURCE = (PROGRAMS / "fixable.go").read_text()


def build_go(folder, text):
    if not shutil.which("go"):
        pytest.skip("go is not installed")
    (folder / "fixable.go").write_text(text)
    subprocess.run(["go", "build", "-o", "fixable", "fixable.go"], cwd=folder, check=True)
    return folder / "fixable"


@pytest.fixture(scope="module")
def program(public):
    (public / "go").mkdir()
    return build_go(public / "go", SOURCE)


def line_of(comment):
    return f"fixable.go:{SOURCE[:SOURCE.index(comment)].count(chr(10)) + 1}"


def finding(perch, program, *uses, ip=None):
    record(program, *uses, ip=ip or addresses(program)["main.main"])
    line, = json.loads(perch("c2c", "report", "--json", "-").stdout)["lines"]
    return line


def neighbours(program, symbol, size, low=0, high=None):
    """Two threads write at `low` and `high` of the first element that has both on one line."""
    high, start = high or size, addresses(program)[symbol]
    at = next(at for at in range(0, 3 * size, size)
              if (start + at + low) // 64 == (start + at + high) // 64)
    return writes(1, symbol, at + low), writes(2, symbol, at + high)


def test_a_library_type_is_one_field(perch, program):
    names = {16: "front.mu", 24: "front+0x18", 40: "front.title", 56: "front.queue",
             80: "front.failed", 92: "front.limits.high"}
    for offset, name in names.items():
        line = finding(perch, program, *(writes(n, "main.front", offset) for n in (1, 2)))
        assert line["accesses"][0]["object"] == name
        assert line["fix"].startswith("split `front.mu` into") == (name == "front.mu")


def test_an_inlined_atomic_has_the_line_of_its_call(perch, program):
    listing = run("go", "tool", "objdump", "-s", r"^main\.count$", program)
    ip = int(re.search(r"type\.go:\d+\s+(0x\w+)", listing)[1], 16)
    line = finding(perch, program, writes(1, "main.stats", 8), writes(2, "main.stats", 8), ip=ip)
    assert line["accesses"][0].items() >= {
        "object": "stats.sent", "symbol": "main.count", "source": line_of("// the atomic")}.items()


@needs_timer
def test_heap_objects_have_their_fields_and_the_users_lines(perch, program):
    rows = busiest_by("object", sampled(perch, program, "heap"))
    assert rows["(sync.RWMutex)"]["source"].startswith("fixable.go:")
    assert rows["(shard).hits"]["source"] == line_of("// the slice")
    assert rows["(pool).turns[*]"]["symbol"] == "main.(*pool).take"


@needs_timer
def test_a_captured_variable_keeps_its_name_on_the_heap(perch, tmp_path):
    program = build_go(tmp_path, """package main
import "sync/atomic"
var add func()
func main() {
    var total int64
    add = func() { atomic.AddInt64(&total, 1) }
    for i := 0; i < 20000000; i++ { add() }
}
""")
    assert "total" in busiest_by("object", sampled(perch, program))


@needs_timer
def test_the_code_after_a_failed_bounds_check_is_another_loops(perch, tmp_path):
    program = build_go(tmp_path, """package main
import "sync/atomic"
type conn struct{ id, rx int64 }
type server struct{ conns []*conn; grid [][]int64 }
//go:noinline
func (s *server) serve(kind, i int) {
    switch kind {
    case 0:
        for k := 0; k < 10000000; k++ { atomic.AddInt64(&s.conns[i].rx, 1) }
    case 1:
        for k := 0; k < 10000000; k++ { atomic.AddInt64(&s.grid[i][0], 1) }
    }
}
var s = &server{[]*conn{}, [][]int64{}}
func main() {
    s.conns, s.grid = append(s.conns, new(conn)), append(s.grid, make([]int64, 4))
    s.serve(0, 0)
    s.serve(1, 0)
}
""")
    names = busiest_by("object", sampled(perch, program)).keys()
    assert names >= {"(conn).rx", "(server).grid[*][*]"}


def test_wording(perch, program):
    assert finding(perch, program, reads(1, "main.stats"), writes(2, "main.stats", 8))["fix"] == (
        "move the read-mostly `received` away from the written `sent`: "
        "add `_ [64]byte` before `sent`")
    assert finding(perch, program, *neighbours(program, "main.locks", 24))["fix"] == (
        "pad each element of `locks` from 24 to 128 bytes, which parts them without alignment: "
        "wrap it in `type padded struct { sync.RWMutex; _ [104]byte }`")
    assert finding(perch, program, *neighbours(program, "main.cells", 8))["fix"] == (
        "give each thread whole cache lines of `cells`: keep each thread's elements together, and "
        "leave 8 unused elements between the parts")


def test_the_runtime_is_neither_padded_nor_sharded(perch, program):
    same_word = [writes(n, "runtime.sched") for n in (1, 2)]
    for uses in (neighbours(program, "runtime.g0", 8), same_word):
        assert finding(perch, program, *uses)["fix"].startswith("this data belongs to Go's runtime")


def apply(fix, text):
    """Edits the source as the fix says. Each wrapper gets a name of its own."""
    if match := re.search(r"add `(.*)` before `(\w+)`$", fix):
        return re.sub(rf"(?m)^\t{match[2]} ", rf"\t{match[1]}\n\g<0>", text)
    if match := re.search(r"add `(.*)` at the end of `(\w+)`$", fix):
        return re.sub(rf"type {match[2]} struct {{[^}}]*", rf"\g<0>\t{match[1]}\n", text)
    name, wrapper = re.search(r"`(\w+)`.* wrap it in `(.*)`$", fix).groups()
    text = re.sub(rf"(var {name} (\[\d+\])?).*", rf"\1padded_{name}", text)
    if "value" in wrapper:
        text = re.sub(rf"&{name}(\[\d+\])?", r"\g<0>.value", text)
    return text + wrapper.replace("padded", f"padded_{name}") + "\n"


def distances(program):
    printed = subprocess.run([program], check=True, capture_output=True, text=True).stderr
    return {name: abs(int(bytes_)) for name, bytes_ in map(str.split, printed.splitlines())}


def test_the_fixes_compile_and_part_the_fields(perch, program):
    cases = {
        "stats": neighbours(program, "main.stats", 8),
        "shards": neighbours(program, "main.shards", 24, low=16),
        "locks": neighbours(program, "main.locks", 24),
        "counts": neighbours(program, "main.counts", 8),
        "first": (writes(1, "main.first"), writes(2, "main.second")),
    }
    if addresses(program)["main.first"] // 64 != addresses(program)["main.second"] // 64:
        del cases["first"]  # the linker happened to part them
    text = SOURCE
    for uses in cases.values():
        text = apply(finding(perch, program, *uses)["fix"], text)
    before, after = distances(program), distances(build_go(pathlib.Path.cwd(), text))
    for name in cases:
        size = 24 if name == "locks" else 8
        assert before[name] < 64 and after[name] - size >= 56, name

"""The wording and the formats of findings, on made-up hardware samples."""
import json
import pathlib
import re
import subprocess
import sys

import pytest

from harness import TESTS
from scenario import addresses, reads, record, writes


@pytest.fixture
def program(build):
    return build("programs/fixable.c", "-fno-toplevel-reorder")


def findings(perch, *options):
    return json.loads(perch("c2c", "report", "--json", "-", *options).stdout)


def text(perch):
    return perch("c2c", "report", "--findings").stdout


def test_text(perch, program):
    record(program, writes(1, "stats"), writes(2, "stats", 8, times=25))
    assert re.sub(r"fixable.c:\d+", "fixable.c:N", text(perch)) == """\
1 contended cache line. Hardware source, 150 samples, 0% not decoded, parallelism not measured.

1. False sharing in `stats`: 100% of all HITM loads (75)
     bytes  field    thread         reads  writes  where
     0      stats.a  worker-1-4001     50      50  main  fixable.c:N
     8      stats.b  worker-2-4002     25      25  main  fixable.c:N
   Fix: put `b` on its own cache line: `_Alignas(64) atomic_long b;`

Reads and writes count samples. A HITM load or a peer snoop had to fetch its line from the cache of
another core.
"""


def test_json(perch, program):
    record(program, writes(1, "stats"), writes(2, "stats", 8, times=25),
           writes(1, "counts", times=10), writes(2, "counts", times=15))
    report = findings(perch)
    first, second = report.pop("lines")
    assert report.items() >= {
        "version": 1, "status": "contended", "source": "hardware", "samples": 200, "lost": 0,
        "parallelism": None, "warnings": [], "confirm": None}.items()
    assert first.items() >= {
        "address": hex(addresses(program)["stats"]), "verdict": "false-sharing", "share": 0.75,
        "hitm": 75, "object": "stats", "allocated_at": None}.items()
    assert first["accesses"][1].items() >= {
        "offset": 8, "size": None, "object": "stats.b", "tids": [4002], "reads": 25, "writes": 25,
        "symbol": "main"}.items()
    assert first["fields"][:2] == [{"offset": 0, "size": 8, "name": "stats.a"},
                                   {"offset": 8, "size": 8, "name": "stats.b"}]
    assert (second["verdict"], second["accesses"][0]["tids"]) == ("true-sharing", [4001, 4002])
    assert len(first["timeline"]) * report["slice_seconds"] == pytest.approx(0.2, abs=0.01)
    assert all(a + b == pytest.approx(1, abs=0.001)
               for a, b in zip(first["timeline"], second["timeline"]))


@pytest.mark.parametrize("uses, verdict, fix", [
    ([writes(1, "server", 8), writes(2, "server", 32)], "false-sharing",
     "pad each element of `server.shards` from 24 to 64 bytes: "
     "put `_Alignas(64)` on the first member of `struct shard`"),
    ([writes(1, "counts"), writes(2, "counts", 8)], "false-sharing",
     "pad each element of `counts` from 8 to 64 bytes: "
     "wrap it in `struct padded { _Alignas(64) long"),
    ([writes(1, "grid"), writes(2, "grid", 24)], "false-sharing",
     "pad each element of `grid` from 24 to 64 bytes: make it `[8]` long"),
    ([writes(1, "ring"), writes(1, "ring", 8), writes(2, "ring", 16)], "false-sharing",
     "give each thread whole cache lines of `ring`: align the array to 64 bytes, "
     "and start each thread's part at a multiple of 8 elements"),
    ([writes(1, "port"), writes(1, "port", 8), writes(2, "port", 24)], "false-sharing",
     "put `tx` on its own cache line: declare it with `_Alignas(64)`"),
    ([writes(1, "port"), writes(2, "port", 16), writes(3, "port", 32),
      reads(4, "port", 40, times=1)], "false-sharing",
     "put `tx` and `drops` on cache lines of their own: declare each with `_Alignas(64)`"),
    ([writes(1, "first"), writes(2, "second"), writes(3, "third")], "false-sharing",
     "give `second` and `third` cache lines of their own: wrap each in a struct"),
    ([writes(1, "stats", 8), reads(2, "stats")], "false-sharing",
     "move the read-mostly `a` away from the written `b`: `_Alignas(64) atomic_long b;`"),
    ([writes(1, "first"), reads(2, "second")], "false-sharing",
     "give `first` a cache line of its own, away from the read-mostly `second`: "
     "wrap it in `struct padded { _Alignas(64) long value; };`"),
    ([writes(1, None), writes(2, None, 16)], "false-sharing",
     "align each thread's part to 64 bytes, so that byte 16 of this line starts a new one"),
    ([writes(1, None, 8), reads(2, None, 20)], "false-sharing",
     "move the read-mostly data at byte 20 away from the written data at byte 8"),
    ([writes(1, "stats"), writes(2, "stats")], "true-sharing", "shard `stats.a`"),
    ([writes(1, "stats"), reads(2, "stats")], "true-sharing", "write `stats.a` less often"),
    ([writes(1, "guarded"), writes(2, "guarded", 8)], "true-sharing", "split `guarded.mutex`"),
    ([writes(1, "guarded"), writes(2, "guarded"), reads(3, "guarded", 40, times=150)], "mixed",
     "move the read-mostly `limit` away from the written `mutex`"),
    ([writes(1, "stats"), writes(2, "stats"), reads(3, "stats", 8, times=40)], "mixed",
     "shard `stats.a`: give each thread a copy on its own cache line, and combine the copies when "
     "the value is needed; for a smaller gain, move the read-mostly `b` away"),
    ([writes(1, "stop"), writes(2, "stop")], "true-sharing", "`stop` is a flag: read it first"),
    ([reads(1, "stats"), reads(2, "stats", 8)], "unknown", None),
])
def test_fix_in_c(perch, program, uses, verdict, fix):
    record(program, *uses)
    line, = findings(perch)["lines"]
    assert line["verdict"] == verdict
    assert line["fix"].startswith(fix) if fix else line["fix"] is None


@pytest.mark.parametrize("source, symbol, distance, fix", [
    ("fixable.cpp", "stats", 8, r"`alignas\(64\) (std::)?atomic<long( int)?> b;`"),
    ("fixable.cpp", "slots", 16, r"put `alignas\(64\)` on `Stats`"),
    ("fixable.cpp", "pairs", 16, r"wrap it in `struct alignas\(64\) Padded { Pair value; };`"),
    ("fixable.cpp", "counts", 8, r"`struct alignas\(64\) Padded { (std::)?atomic<.*> value; };`"),
    ("fixable.cpp", "seen", 8, r"different bytes of one `(std::)?bitset<512>`: give each thread"),
    ("fixable.cpp", "schema", 0, r"^if `schema.refs_` counts references, take fewer"),
    ("fixable.rs", "slots", 8, r"`b` on its own .* `#\[repr\(align\(64\)\)\] struct Padded<T>"),
    ("fixable.rs", "slots", 16, r"put `#\[repr\(align\(64\)\)\]` on `.*Stats`"),
    ("fixable.rs", "guarded", 16, r"move `[ab]` away from the rest of `guarded.0`: wrap it in"),
])
def test_fix_is_in_the_language_of_the_variable(perch, build, source, symbol, distance, fix):
    program = build(f"programs/{source}")
    start = -addresses(program)[symbol] % 64
    start += start % 16
    record(program, writes(1, symbol, start), writes(2, symbol, start + distance))
    assert re.search(fix, findings(perch)["lines"][0]["fix"])


def test_the_lines_of_one_array_get_one_fix(perch, program):
    record(program, writes(1, "ring", times=200), writes(1, "ring", 8), writes(2, "ring", 16),
           writes(3, "ring", 4096), writes(4, "ring", 4104))
    lines = findings(perch)["lines"]
    assert sum(line["span"] for line in lines) == 2 and len({line["fix"] for line in lines}) == 1


def test_without_dwarf_a_variable_is_a_symbol_and_an_offset(perch, build):
    record(build("programs/fixable.c", "-g0"), writes(1, "server", 8), writes(2, "server", 32))
    accesses = findings(perch)["lines"][0]["accesses"]
    assert [(access["object"], access["source"]) for access in accesses] == [
        ("server+0x8", None), ("server+0x20", None)]


def test_peer_snoops_stand_in_for_hitms(perch, program):
    record(program, reads(1, "stats", kind="llc-peer"), reads(2, "stats", 8, kind="st-hit"))
    assert "False sharing in `stats`: 100% of all peer snoops" in text(perch)


def test_thin_evidence_is_called_so(perch, program):
    record(program, reads(1, "stats", times=30), reads(2, "stats", 8, times=10))
    warnings = " ".join(findings(perch)["warnings"])
    assert "verdicts are rough" in warnings and "no store was sampled" in warnings


def test_threads_on_one_cpu_are_not_called_clean(perch, program):
    uses = [reads(1, "stats", times=500, kind="l1"), reads(2, "stats", 8, kind="st-hit")]
    record(program, *uses, cpu=0)
    assert findings(perch)["status"] == "inconclusive"
    record(program, *uses)
    assert findings(perch)["status"] == "clean"


def test_text_stays_within_100_columns_and_harmless(perch, program):
    record(program, writes(1, "verbose"), writes(2, "verbose", 8),
           names={1: "\033[2J\n\033\033\033\033", 2: "線程線程線"})
    report = text(perch)
    assert "\033" not in report and "wide_2" in report
    assert max(len(line) + len(re.findall("[線程]", line)) for line in report.splitlines()) <= 100


@pytest.mark.parametrize("uses, limit, status, state", [
    ([writes(1, "stats"), writes(2, "stats", 8)], "99.5", 3, "contended"),
    ([writes(1, "stats"), writes(2, "stats", 8)], "100%", 0, "contended"),
    ([writes(1, "stats"), writes(2, "stats")], "0", 0, "contended"),
    ([reads(1, "stats", times=500, kind="l1")], "0", 0, "clean"),
    ([reads(1, "stats", times=20, kind="l1")], "50", 4, "inconclusive"),
    ([writes(1, "stats", times=9), writes(2, "stats", times=9)], "50", 4, "contended"),
    ([writes(1, "stats", times=9), writes(2, "stats", 8, times=9)], "50", 3, "contended"),
])
def test_fail_above(perch, program, uses, limit, status, state):
    record(program, *uses)
    assert findings(perch)["status"] == state
    perch("c2c", "report", "--fail-above", limit, status=status)


@pytest.mark.parametrize("options, status, message", [
    (["--fail-above", "101"], 2, "no percentage"),
    (["--json", "-", "--html", "-"], 2, "named twice"),
    (["--json", "./perf.data"], 2, "named twice"),
    (["--html", "missing/page.html"], 1, "cannot write missing/page.html"),
    (["--json", "/dev/full"], 1, "No space left"),
])
def test_bad_options_leave_the_recording_alone(perch, program, options, status, message):
    record(program, writes(1, "stats"), writes(2, "stats", 8))
    before = pathlib.Path("perf.data").read_bytes()
    assert message in perch("c2c", "report", *options, status=status).stderr
    assert pathlib.Path("perf.data").read_bytes() == before


def test_findings_after_the_tables_are_the_same(perch):
    totals = json.loads(subprocess.run([sys.executable, TESTS / "tools" / "mkc2c.py"], check=True,
                                       capture_output=True).stdout)["c2c"]
    assert perch("c2c", "report", "--json", "both.json").stdout.endswith(text(perch))
    report = findings(perch)
    assert report == json.loads(pathlib.Path("both.json").read_text())
    assert report["lines"][0]["verdict"] == "false-sharing"
    hitms = totals["Load Local HITM"] + totals["Load Remote HITM"]
    for line in report["lines"]:
        assert line["share"] == pytest.approx(line["hitm"] / hitms, abs=1e-4)


def test_real_pebs_recording(perch, recordings):
    report = findings(perch, "-f", "-i", recordings / "c2c-intel-i5-10210u-6.15.data")
    assert (report["source"], report["samples"]) == ("hardware", 9863 + 12090)
    assert [(line["verdict"], line["hitm"], line["share"]) for line in report["lines"]] == [
        ("true-sharing", 14, 0.7), ("false-sharing", 3, 0.15)]
    assert "only 20 sampled loads" in report["warnings"][0]

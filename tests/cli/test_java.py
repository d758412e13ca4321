"""Names and fixes in a JVM: in generated recordings, and read from a real one."""
import json
import pathlib
import shutil
import struct

import pytest

import perfdata
from model_recording import objects
from naming import PROGRAMS, needs_timer, run
from perfdata import PID, u32, u64
from scenario import mkc2c

MEMORY, CODE, OBJECT = 48, 49, 50
INSTANCE, ARRAY, STATICS, MONITOR = range(4)
ALWAYS, CONDITIONAL, FILTERED = range(3)
HEAP, CARDS, ELSEWHERE, GENERATED, LIBJVM, NATIVE = (n << 32 for n in range(1, 7))
SIZE = 1 << 20
EVENT = perfdata.Event("ip tid time addr cpu period weight data_src", kind=4, config=0x1cd)


def jvm_record(kind, payload, version=1, time=10):
    payload = u32(PID) + payload
    head = b"PERCHEXT" + struct.pack("<QHHI", time, kind, version, len(payload))
    return perfdata.record(perfdata.EVENT_TYPE, head + payload + bytes(-len(payload) % 8))


def memory(marking=ALWAYS):
    return jvm_record(MEMORY, u64(HEAP, SIZE, CARDS, SIZE // 512) + u32(512, marking))


def method(name, start=GENERATED, time=10, is_profiled=False):
    payload = u64(start, 0x100) + name.encode() + b"\0" + u32(is_profiled)
    return jvm_record(CODE, payload, time=time)


def described(kind, *names, form=INSTANCE, line=HEAP):
    """An object at the start of the heap, with fields of 8 bytes."""
    fields = "".join(u64(HEAP + 8 * n, 8).decode("latin-1") + f"{name}\0{kind}\0"
                     for n, name in enumerate(names))
    return jvm_record(OBJECT, u64(line, HEAP, 64) + u32(form, len(names))
                      + f"{kind}\0{fields}".encode("latin-1"))


def record(records, address, distance=8, code=GENERATED):
    """Writes perf.data, in which two threads write `distance` bytes apart."""
    places = {HEAP: "//anon", CARDS: "//anon", ELSEWHERE: "//anon", GENERATED: "//anon",
              LIBJVM: "/missing/libjvm.so", NATIVE: "/missing/libnative.so"}
    start = [EVENT.comm("java", time=1)]
    start += [EVENT.mmap(path, at, SIZE, time=2) for at, path in places.items()]
    samples = [EVENT.sample(ip=code + n % 2 * 0x100, tid=PID + n % 2, cpu=n % 2, time=n * 10**6,
                            addr=address + n % 2 * distance, weight=mkc2c.KINDS[kind].latency,
                            data_src=mkc2c.KINDS[kind].source)
               for n in range(1, 200) for kind in ("lcl-hitm", "st-hit")]
    pathlib.Path("perf.data").write_bytes(perfdata.file([EVENT], [*start, *records, *samples]))


def finding(perch):
    line, = json.loads(perch("c2c", "report", "--json", "-").stdout)["lines"]
    return line


def text(perch):
    return " ".join(perch("c2c", "report", "--findings").stdout.split())


@pytest.mark.parametrize("distance", [0, 4])
def test_marks_that_are_always_written_get_the_option(perch, distance):
    record([memory()], CARDS, distance)
    assert finding(perch)["fix"].startswith("run Java with `-XX:+UseCondCardMark`")
    assert "sharing in [JVM card table]" in text(perch)


@pytest.mark.parametrize("marking, reason", [(CONDITIONAL, "this JVM"), (FILTERED, "G1")])
def test_an_option_that_cannot_help_is_not_advised(perch, marking, reason):
    record([memory(marking)], CARDS)
    fix = finding(perch)["fix"]
    assert "32 KiB apart" in fix and f"{reason} already skips" in fix and "-XX" not in fix


@pytest.mark.parametrize("distance, remedy", [(8, "-XX:-RestrictContended"), (0, "LongAdder")])
def test_the_heap_gets_a_fix_in_java(perch, distance, remedy):
    record([memory()], HEAP, distance)
    report = text(perch)
    assert "sharing in [Java heap]" in report and remedy in report and "--heap" not in report


@pytest.mark.parametrize("records, address, code, start", [
    ([memory()], CARDS, LIBJVM, "this is the JVM's own work"),
    ([memory()], LIBJVM, GENERATED, "this is the JVM's own work"),
    ([], ELSEWHERE, LIBJVM, "this is the JVM's own work"),
    ([memory()], ELSEWHERE, GENERATED, "this is no Java object"),
    ([memory(), method("A.warm", is_profiled=True), method("A.up", GENERATED + 0x100, 10, True)],
     ELSEWHERE, GENERATED, "these are the counters"),
    ([], CARDS, GENERATED, "the recording does not say whether"),
])
def test_the_jvm_is_never_padded(perch, records, address, code, start):
    record(records, address, code=code)
    assert finding(perch)["fix"].startswith(start) and "--heap" not in text(perch)


@pytest.mark.parametrize("thing, distance, names, remedy", [
    (described("Stats", "a", "b"), 8, {"(Stats).a", "(Stats).b"}, "annotate `Stats.b` with"),
    (described("Stats", "a"), 0, {"(Stats).a"}, "a copy of `(Stats).a`"),
    (described("Stats", ""), 0, {"(Stats).<header>"}, "synchronize on this object less"),
    (described("App", "a", "b", form=STATICS), 8, {"App.a", "App.b"}, "move `App.b` into an obj"),
    (described("long[]", 6, 7, form=ARRAY), 8, {"(long[])[6]", "(long[])[7]"}, "leave 8 unused"),
    (described("java.X", "a", "b"), 8, {"(java.X).a", "(java.X).b"}, "use a subclass"),
    (described("java.X$Y", "a", "b"), 8, {"(java.X$Y).a", "(java.X$Y).b"}, "Java's class library"),
    (described("java.util.concurrent.XQueue", "a"), 0, {"(java.util.concurrent.XQueue).a"},
     "pass items in batches"),
    (described("Stats", form=MONITOR), 0, {"(Stats).<monitor>"}, "the lock of one `Stats`"),
    (described("java.util.concurrent.ConcurrentHashMap$Node", form=MONITOR), 0,
     {"(java.util.concurrent.ConcurrentHashMap$Node).<monitor>"}, "its busiest keys less often"),
], ids=range(10))
def test_an_object_has_fields_and_a_fix_that_fits(perch, thing, distance, names, remedy):
    record([memory(), thing], HEAP, distance)
    line = finding(perch)
    assert objects(line) == names and remedy in line["fix"]


@pytest.mark.parametrize("later, names", [("Stats", {"(Stats).a"}), ("Other", {"[Java heap]"})])
def test_a_place_that_held_two_objects_has_no_name(perch, later, names):
    record([memory(), described("Stats", "a"), described(later, "a")], HEAP, 0)
    assert objects(finding(perch)) == names


def test_code_has_the_name_of_its_time(perch):
    record([memory(), method("A.old"), method("B.other", GENERATED + 0x100),
            method("A.new", time=100 * 10**6 + 1)], HEAP)
    symbols = perch("script", "-F", "ip,sym").stdout.split()[1::2]
    assert [symbols.count(name) for name in ("A.old", "A.new", "B.other")] == [100, 98, 200]


def test_perf_reads_past_the_records(perch, perf):
    record([memory(), method("A.run"), described("Stats", "a", "b")], HEAP)
    addresses = perch("script", "-F", "addr").stdout.split()
    assert len(addresses) == 398
    assert perf("script", "-F", "addr").stdout.split() == addresses


def test_a_native_library_keeps_its_own_fix(perch):
    record([memory()], ELSEWHERE, code=NATIVE)
    assert finding(perch)["fix"].startswith("align each thread's part")


@pytest.mark.parametrize("bad, message", [
    (jvm_record(MEMORY, u64(HEAP, SIZE, CARDS, 64)), "malformed"),
    (jvm_record(MEMORY, u64(HEAP, 2**64 - 1, CARDS, 64) + u32(512, 0)), "malformed"),
    (jvm_record(MEMORY, u64(HEAP, SIZE, CARDS, 64) + u32(0, 0)), "malformed"),
    (memory(marking=3), "malformed"),
    (jvm_record(MEMORY, b"", version=2), "need a newer perch"),
    (jvm_record(CODE, u64(GENERATED, 64) + b"no end"), "malformed"),
    (jvm_record(OBJECT, u64(HEAP, HEAP, 64) + u32(0, 1) + b"Stats\0"), "malformed"),
    (described("Stats", *"abcdefghi"), "malformed"),
    (described("Stats", form=4), "malformed"),
    (described("Stats", line=HEAP + 8), "malformed"),
], ids=range(10))
def test_a_bad_record_is_refused(perch, bad, message):
    record([bad], CARDS)
    assert message in perch("c2c", "report", "--findings", status=1).stderr


@pytest.fixture(scope="module")
def classes(public):
    folder = public / "classes"
    run("javac", "-J-XX:TieredStopAtLevel=1", "-d", folder, PROGRAMS / "Neighbours.java")
    return folder


def record_java(perch, command, classes, *words):
    perch(command, "record", "--source", "timer", "--",
          shutil.which("java"), "-XX:-UsePerfData", "-cp", classes, *words)


@needs_timer
@pytest.mark.parametrize("options, marking", [
    (["-XX:+UseParallelGC"], ALWAYS),
    (["-XX:+UseSerialGC", "-XX:+UseCondCardMark"], CONDITIONAL),
    (["-XX:+UseG1GC"], FILTERED),
])
def test_a_real_jvm_tells_its_memory(user_perch, classes, options, marking):
    record_java(user_perch, "mem", classes, "-Xmx64m", *options, "Neighbours", "all", 400)
    data = pathlib.Path("perf.data").read_bytes()
    at = data.index(struct.pack("<HHI", MEMORY, 1, 44)) + 12
    _, heap_size, _, table_size, card_size, stored = struct.unpack_from("<4Q2I", data, at)
    assert (heap_size, card_size, stored) == (64 << 20, 512, marking)
    assert heap_size // 512 <= table_size <= heap_size // 256


@needs_timer
def test_a_real_jvm_tells_its_objects_and_methods(perch, classes):
    """This needs no contention: it is enough that both threads are sampled at each line."""
    record_java(perch, "c2c", classes, "-XX:CompileCommand=dontinline,Neighbours::*",
                "Neighbours", "all", 1500)
    variables = json.loads(perch("mem", "report", "--json", "-").stdout)["variables"]
    found = {field["object"]: field["symbol"] for row in variables for field in row["fields"]}
    assert {"(Neighbours$Stats).produced", "(Neighbours$Stats).consumed", "Neighbours.sent",
            "Neighbours.received"} <= found.keys()
    assert {"Neighbours.fields", "Neighbours.statics", "Neighbours.elements"} & {*found.values()}
    sources = {field["source"] for row in variables for field in row["fields"]}
    assert any(source and source.startswith("Neighbours.java") for source in sources)
    assert {"(long[])[3000]", "(long[])[3001]"} <= found.keys()

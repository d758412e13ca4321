"""What is sharing and what is not, in the kinds of program that simple rules get wrong."""
import random

import pytest

from harness import TESTS
from model import HEAP, HEAP_SIZE, Loop, Run, atomic, load, store, update
from model_recording import Hardware, Timer, judge, objects, report, threads_by_offset, write

COMPUTING = Loop(work=5, function="compute")
APART = HEAP + 2 * HEAP_SIZE


def verdicts(found):
    return [line["verdict"] for line in found["lines"]]


def assert_clean(found):
    assert (found["status"], found["lines"]) == ("clean", []), found["warnings"]


def site_of(function):
    rows = (TESTS / "programs" / "modelled.c").read_text().splitlines()
    return f"modelled.c:{rows.index(f'DEFINE_CODE({function})') + 1}"


def words_in_turn(start, end):
    return range(start, end, 16), range(start + 8, end, 16)


def halves(start, end):
    return range(start, (start + end) // 2, 8), range((start + end) // 2, end, 8)


def lines_in_turn(start, end):
    return range(start, end, 128), range(start + 64, end, 128)


def lines_at_random(start, end):
    owned, chance = ([], []), random.Random(1)
    for line in range(start, end, 64):
        owned[chance.getrandbits(1)].append(line + 8 * chance.getrandbits(3))
    return owned


def judge_table(perch, modelled, kind, lines, deal):
    """Two threads update their parts of a table. Some 100 pairs of samples can meet on a line."""
    run = Run(modelled)
    parts = deal(run["table"], run["table"] + 64 * lines)
    run.phase(max(0.4, lines**0.5 / 350), {
        thread: Loop(update(part)) for thread, part in zip(run.threads(2), parts)})
    return judge(perch, run, Timer(rate=4000) if kind is Timer else Hardware())


@pytest.mark.parametrize("kind", [Timer, Hardware])
@pytest.mark.parametrize("lines", [4096, 65536, 1 << 20])
def test_sharing_all_over_a_table_is_one_finding(perch, modelled, kind, lines):
    found = judge_table(perch, modelled, kind, lines, words_in_turn)
    assert verdicts(found) == ["false-sharing"], found["warnings"]
    line, = found["lines"]
    assert line["object"] == "table" and line["fix"]
    assert 1 < line["span"] <= 2 * lines and line["share"] > 0.3


@pytest.mark.parametrize("kind", [Timer, Hardware])
@pytest.mark.parametrize("lines, deal", [
    (4096, halves), (4096, lines_in_turn), (4096, lines_at_random),
    (65536, halves), (65536, lines_in_turn), (65536, lines_at_random), (1 << 20, lines_in_turn),
])
def test_a_table_whose_lines_have_one_owner_is_clean(perch, modelled, kind, lines, deal):
    assert_clean(judge_table(perch, modelled, kind, lines, deal))


def test_a_single_line_has_a_span_of_one(perch, modelled, source):
    run = Run(modelled)
    run.phase(0.3, {thread: Loop(atomic(run["stats"] + 8 * n))
                    for n, thread in enumerate(run.threads(2))})
    assert [line["span"] for line in judge(perch, run, source)["lines"]] == [1]


@pytest.mark.parametrize("chunk_bytes, seconds", [(1 << 16, 0.001), (1 << 20, 0.02)])
def test_a_buffer_that_is_handed_over_is_not_falsely_shared(perch, modelled, source, chunk_bytes,
                                                            seconds):
    """The reader is one chunk behind the writer, and fetches a line for every eighth word."""
    run = Run(modelled)
    writer, reader = run.threads(2)
    chunks = [range(start, start + chunk_bytes, 8) for start in
              range(run["table"], run["table"] + round(0.6 / seconds) * chunk_bytes, chunk_bytes)]
    work = seconds * 1e9 / (chunk_bytes / 8) - 20
    for filled, empty in zip(chunks, chunks[1:]):
        run.phase(seconds, {
            writer: Loop(store(empty), work=work),
            reader: Loop(load(filled, handed_over=1 / 8), work=work, function="compute")})
    assert not {"false-sharing", "mixed"} & set(verdicts(judge(perch, run, source)))


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("distance, verdict", [(4, "false-sharing"), (0, "true-sharing")])
def test_tasks_that_change_threads(perch, modelled, source, count, distance, verdict):
    run, chance = Run(modelled, cpus=count), random.Random(1)
    threads = run.threads(count)
    tasks = [Loop(atomic(run["locks"] + distance * n, size=4), work=10) for n in range(count)]
    while run.now < 0.8e9:
        run.phase(chance.uniform(0.002, 0.008), dict(zip(threads, chance.sample(tasks, count))))
    found = judge(perch, run, source)
    assert verdicts(found) == [verdict]
    assert set(threads_by_offset(found["lines"][0])) == {distance * n for n in range(count)}


def test_tasks_that_change_threads_all_over_a_table(perch, modelled):
    run, chance = Run(modelled), random.Random(1)
    threads = run.threads(2)
    tasks = [Loop(update(part)) for part in words_in_turn(run["table"], run["table"] + 64 * 4096)]
    while run.now < 0.8e9:
        run.phase(chance.uniform(0.002, 0.008), dict(zip(threads, chance.sample(tasks, 2))))
    assert verdicts(judge(perch, run, Timer(rate=4000))) == ["false-sharing"]


def test_short_threads_all_over_a_table(perch, modelled):
    """Most other samples of a line are by threads that have ended, and say nothing."""
    run = Run(modelled)
    loops = [Loop(update(part), work=300)
             for part in words_in_turn(run["table"], run["table"] + 64 * 256)]
    for _ in range(200):
        run.phase(0.004, dict(zip(run.threads(2), loops)))
    found = judge(perch, run, Timer(rate=4000))
    assert verdicts(found) == ["false-sharing"] and found["lines"][0]["share"] > 0.05


def test_a_table_whose_stores_are_seldom_sampled(perch, modelled):
    run = Run(modelled)
    parts = words_in_turn(run["table"], run["table"] + 64 * 1024)
    run.phase(0.8, {thread: Loop(load(part), store(part, chance=0.02))
                    for thread, part in zip(run.threads(2), parts)})
    assert verdicts(judge(perch, run, Timer(rate=4000))) == ["false-sharing"]


def test_a_table_whose_bytes_all_threads_update_is_truly_shared(perch, modelled, source):
    found = judge_table(perch, modelled, type(source), 1024,
                        lambda start, end: [range(start, end, 8)] * 2)
    assert verdicts(found) == ["true-sharing"] and found["lines"][0]["span"] > 500
    assert found["lines"][0]["fix"].startswith("give each thread a copy of `table`")


@pytest.mark.parametrize("accesses", [
    pytest.param(lambda part: [update(part)], id="updates"),
    pytest.param(lambda part: [load(part), store(part, chance=0.2)], id="mostly reads"),
])
def test_a_large_buffer_that_each_thread_sweeps_is_not_called_clean(perch, modelled, accesses):
    """They are half of it apart, so no two samples are at one line at one time."""
    run = Run(modelled)
    threads, size = run.threads(2), 1 << 18
    pieces = [Loop(*accesses(range(start, start + size, 8)))
              for start in range(run["table"], run["table"] + 32 * size, size)]
    for step in range(1600):
        run.phase(0.0005, dict(zip(threads, [pieces[step % 32], pieces[(step + 16) % 32]])))
    assert judge(perch, run, Timer(rate=4000))["status"] != "clean"


def test_two_buffers_that_change_roles_are_clean(perch, modelled):
    """Each thread writes its half of one buffer, from all over the other."""
    run = Run(modelled)
    threads, half = run.threads(2), 1 << 19
    buffers = [run["table"], run["table"] + 2 * half]
    passes = [{thread: Loop(load(range(old, old + 2 * half, 8), handed_over=0.5),
                            store(range(new + n * half, new + (n + 1) * half, 8)))
               for n, thread in enumerate(threads)} for old, new in (buffers, buffers[::-1])]
    for step in range(100):
        run.phase(0.008, passes[step % 2])
    assert_clean(judge(perch, run, Timer(rate=4000)))


def test_a_read_that_fetches_the_line_for_a_shared_counter_is_mixed(perch, modelled):
    """Padding would only move the wait to the counter."""
    run = Run(modelled)
    loop = Loop(*[load(run["stats"], handed_over=1)] * 6, atomic(run["stats"] + 8))
    run.phase(0.4, dict.fromkeys(run.threads(2), loop))
    assert verdicts(judge(perch, run, Timer())) == ["mixed"]


@pytest.mark.parametrize("count", [2, 8])
def test_a_lock_and_its_counter_are_truly_shared(perch, modelled, source, count):
    run = Run(modelled, cpus=count)
    lock = run["guarded"]
    loop = Loop(atomic(lock, size=4), update(lock + 8), atomic(lock, size=4), work=20)
    run.phase(0.4, dict.fromkeys(run.threads(count), loop))
    found = judge(perch, run, source)
    assert verdicts(found) == ["true-sharing"]
    assert objects(found["lines"][0]) == {"guarded.lock", "guarded.count"}


@pytest.mark.parametrize("distance, expected", [(8, ["false-sharing"]), (0, ["true-sharing"]),
                                                (128, [])])
def test_thousands_of_threads_with_a_sample_or_two_each(perch, modelled, source, distance,
                                                        expected):
    run = Run(modelled)
    loops = [Loop(atomic(run["stats"] + distance * n)) for n in range(2)]
    for _ in range(1000):
        run.phase(0.0007, dict(zip(run.threads(2), loops)))
    source.rate = source.rate or 4000
    assert verdicts(judge(perch, run, source)) == expected


@pytest.mark.parametrize("renew", [
    pytest.param(lambda run, turn: run.map(APART, 4096), id="mapping"),
    pytest.param(lambda run, turn: run.allocate(APART, 48 - turn % 2, "make_first"), id="block"),
])
@pytest.mark.parametrize("offset", [0, 8])
def test_an_address_that_threads_get_in_turn_is_not_shared(perch, modelled, source, renew, offset):
    run, chance = Run(modelled), random.Random(1)
    first, second = run.threads(2)
    turns = [{first: Loop(atomic(APART)), second: COMPUTING},
             {first: COMPUTING, second: Loop(atomic(APART + offset))}]
    for turn in range(4000):
        renew(run, turn)
        run.phase(chance.uniform(20e-6, 180e-6), turns[turn % 2])
    assert judge(perch, run, source)["lines"] == []


@pytest.mark.parametrize("access, expected", [(store, []), (atomic, ["true-sharing"])])
def test_a_page_that_merges_with_its_neighbours_whenever_it_is_mapped(perch, modelled, access,
                                                                      expected):
    """No event tells which page is new. Only atomics show that the threads really meet there."""
    run, chance = Run(modelled), random.Random(1)
    threads = run.threads(2)
    run.map(APART, 4096)
    run.map(APART + 4096, 4096)
    loop = Loop(access(APART), work=1)
    for _ in range(8000):
        run.map(APART, 8192)
        run.phase(chance.uniform(20e-6, 60e-6), dict.fromkeys(threads, loop))
    assert verdicts(judge(perch, run, Timer(rate=4000))) == expected


def test_a_new_mapping_inherits_neither_name_nor_sharing(perch, modelled, source):
    run = Run(modelled)
    run.map(HEAP, 4096, "/var/lib/earlier.db")
    run.phase(0.3, dict.fromkeys(run.threads(2), Loop(atomic(HEAP))))
    run.map(HEAP, 4096)
    first, second = run.threads(2)
    run.phase(0.3, {first: Loop(atomic(HEAP)), second: Loop(atomic(HEAP + 8))})
    found = judge(perch, run, source)
    assert sorted(verdicts(found)) == ["false-sharing", "true-sharing"]
    later, earlier = sorted(found["lines"], key=lambda line: line["verdict"])
    assert "earlier.db" in str(earlier) and "earlier.db" not in str(later)
    assert threads_by_offset(later) == {0: {first.tid}, 8: {second.tid}}


def test_a_new_block_inherits_neither_origin_nor_sharing(perch, modelled, source):
    run = Run(modelled)
    first, second = run.threads(2)
    run.allocate(HEAP, 48, "make_first")
    run.phase(0.3, dict.fromkeys([first, second], Loop(atomic(HEAP))))
    run.allocate(HEAP, 48, "make_second")
    run.phase(0.3, {first: Loop(atomic(HEAP)), second: Loop(atomic(HEAP + 8))})
    lines = judge(perch, run, source)["lines"]
    assert sorted((line["verdict"], line["allocated_at"]) for line in lines) == [
        ("false-sharing", site_of("make_second")), ("true-sharing", site_of("make_first"))]


@pytest.mark.parametrize("seconds", [0.001, 0.01])
@pytest.mark.parametrize("offset", [0, 8])
def test_taking_turns_is_no_contention(perch, modelled, source, seconds, offset):
    """Shorter turns take watchpoints, which have tests of their own."""
    run, chance = Run(modelled), random.Random(1)
    first, second = run.threads(2)
    turns = [{first: Loop(atomic(run["stats"])), second: COMPUTING},
             {first: COMPUTING, second: Loop(atomic(run["stats"] + offset))}]
    for turn in range(round(0.8 / seconds)):
        run.phase(seconds * chance.uniform(0.9, 1.1), turns[turn % 2])
    assert judge(perch, run, source)["lines"] == []


@pytest.mark.parametrize("seed", range(6))
def test_a_short_task_takes_its_line_from_thread_to_thread(perch, modelled, seed):
    """Four streams of tasks share two threads. Only the closest pairs of samples show turns."""
    run, chance = Run(modelled), random.Random(seed)
    threads = run.threads(2)
    streams = [Loop(atomic(run["counts"] + 128 * n), work=8) for n in range(4)]
    while run.now < 1e9:
        run.phase(chance.uniform(0.0012, 0.0018), dict(zip(threads, chance.sample(streams, 2))))
    assert judge(perch, run, Timer(rate=1600), seed=seed)["lines"] == []


TURN, FIGHT = [0] * 128, [0, 1] * 64


def judge_tiny_tasks(perch, modelled, probes, offset=0):
    """Five tasks change threads so often that only watchpoints tell their turns from a fight."""
    run = Run(modelled)
    threads = run.threads(2)
    loops = {thread: Loop(atomic(range(HEAP + offset * n, HEAP + 640, 128), repeated=True))
             for n, thread in enumerate(threads)}
    run.phase(0.2, loops)
    for number, hits in enumerate(probes):
        run.probe(HEAP + 128 * number, threads, hits)
        run.phase(0.1, loops)
    return judge(perch, run, Timer())


def test_a_turn_at_one_line_puts_the_whole_object_in_doubt(perch, modelled):
    found = judge_tiny_tasks(perch, modelled, [TURN])
    assert (found["status"], found["lines"]) == ("inconclusive", [])


@pytest.mark.parametrize("probes, offset, verdict", [
    ([TURN, FIGHT, TURN], 0, "true-sharing"),
    ([TURN, TURN], 8, "false-sharing"),
])
def test_turns_excuse_neither_a_fight_nor_false_sharing(perch, modelled, probes, offset, verdict):
    assert set(verdicts(judge_tiny_tasks(perch, modelled, probes, offset))) == {verdict}


@pytest.mark.parametrize("probes, is_unsure", [([], True), ([FIGHT] * 5, False)])
def test_perch_says_when_turns_would_look_alike(perch, modelled, probes, is_unsure):
    found = judge_tiny_tasks(perch, modelled, probes)
    assert set(verdicts(found)) == {"true-sharing"}
    assert any("short turns" in warning for warning in found["warnings"]) == is_unsure


@pytest.mark.parametrize("other_waits, status", [(True, "inconclusive"), (False, "clean")])
def test_only_a_thread_that_waits_for_a_cpu_is_kept_apart(perch, modelled, other_waits, status):
    """Two threads use one line in turns, and some third thread always waits."""
    run = Run(modelled)
    *pair, busy, unlucky = run.threads(4)
    loops = [Loop(update(run["stats"] + 8 * n), work=20) for n in range(2)]
    for turn in range(100):
        own, other = turn % 2, 1 - turn % 2
        waiting = [unlucky, pair[other]] if other_waits else [unlucky]
        run.phase(0.008, {pair[own]: loops[own], busy: COMPUTING}, waiting)
    found = judge(perch, run, Timer())
    assert (found["status"], found["lines"]) == (status, [])


@pytest.mark.parametrize("function, work, expected", [
    ("work", 700, ["false-sharing"]),
    ("runtime.mallocgc", 700, []),
    ("runtime.mallocgc", 100, ["false-sharing"]),
])
def test_a_runtimes_own_contention_must_be_large(perch, modelled, function, work, expected):
    run = Run(modelled)
    run.phase(1, {thread: Loop(update(run["stats"] + 8 * n), work=work, function=function)
                  for n, thread in enumerate(run.threads(2))})
    found = judge(perch, run, Timer(rate=4000))
    assert verdicts(found) == expected
    assert found["lines"] or found["bound"] > 0.9 * run.share(run["stats"])


@pytest.mark.parametrize("offset", [0, 8])
def test_a_hot_read_beside_a_rare_write_is_clean(perch, modelled, offset):
    run = Run(modelled)
    run.phase(1, {thread: Loop(load(run["settings"]), store(thread.own),
                               atomic(run["settings"] + offset, chance=1e-4))
                  for thread in run.threads(2)})
    assert_clean(judge(perch, run, Timer()))


def judge_stores(perch, modelled, source, distance):
    run = Run(modelled)
    run.phase(0.4, {thread: Loop(store(run["stats"] + distance * n), atomic(thread.own), work=10)
                    for n, thread in enumerate(run.threads(2))})
    return judge(perch, run, source)


def test_stores_are_found_although_a_private_atomic_waits_for_them(perch, modelled):
    found = judge_stores(perch, modelled, Timer(), 8)
    assert verdicts(found) == ["false-sharing"]
    line, = found["lines"]
    assert objects(line) == {"stats.a", "stats.b"} and line["share"] > 0.4


@pytest.mark.parametrize("distance, expected", [(8, ["false-sharing"]), (128, [])])
def test_stores_are_found_although_a_private_copy_waits_for_them(perch, modelled, distance,
                                                                 expected):
    run = Run(modelled)
    run.phase(0.4, {thread: Loop(store(run["stats"] + distance * n),
                                 store(thread.own, fills_buffer=True), work=200)
                    for n, thread in enumerate(run.threads(2))})
    found = judge(perch, run, Timer())
    assert verdicts(found) == expected and found["status"] != "inconclusive"
    assert all(line["share"] > 0.1 for line in found["lines"])


def test_a_private_atomic_beside_private_stores_is_clean(perch, modelled, source):
    assert_clean(judge_stores(perch, modelled, source, 128))


@pytest.mark.parametrize("source", [Timer(), Hardware(rate=250)], ids=["Timer", "Hardware"])
def test_two_threads_that_fight_are_found_among_256_that_do_not(perch, modelled, source):
    run = Run(modelled, cpus=258)
    first, second, *others = run.threads(258)
    run.phase(0.25, {first: Loop(atomic(run["stats"]), work=40),
                     second: Loop(atomic(run["stats"] + 8), work=40),
                     **{thread: Loop(update(thread.own), function="compute") for thread in others}})
    found = judge(perch, run, source)
    assert verdicts(found) == ["false-sharing"]
    assert threads_by_offset(found["lines"][0]) == {0: {first.tid}, 8: {second.tid}}


def diluted(modelled, work):
    run = Run(modelled)
    run.phase(0.25, {thread: Loop(update(run["stats"] + 8 * n), work=work)
                     for n, thread in enumerate(run.threads(2))})
    return run


def test_a_share_lies_in_its_interval(perch, modelled, source):
    line, = judge(perch, diluted(modelled, 40), source)["lines"]
    assert 0 < line["share_low"] <= line["share"] <= line["share_high"] <= 1


@pytest.mark.parametrize("work", [40, 400])
def test_the_interval_mostly_covers_the_true_share(perch, modelled, work):
    run = diluted(modelled, work)
    truth = run.share(run["stats"])
    lines = [judge(perch, run, Timer(rate=4000), seed=seed)["lines"][0] for seed in range(20)]
    assert sum(line["share_low"] <= truth <= line["share_high"] for line in lines) >= 16
    assert all(line["share_high"] - line["share_low"] < truth for line in lines)


def neighbouring_lines(modelled, distance):
    """A run on a machine that moves 128 bytes at once."""
    run = Run(modelled, line_size=128)
    first, second = run.threads(2)
    run.phase(0.4, {first: Loop(atomic(run["stats"])),
                    second: Loop(atomic(run["stats"] + distance))})
    return run, {0: {first.tid}, distance: {second.tid}}


def test_findings_honour_double_cl(perch, modelled, source):
    run, users = neighbouring_lines(modelled, 64)
    run.line_size = 64  # The machine's lines have 64 bytes, and it fetches them in pairs.
    write(run, source)
    assert "false-sharing" not in verdicts(report(perch))
    found = report(perch, "--double-cl")
    assert verdicts(found) == ["false-sharing"]
    assert threads_by_offset(found["lines"][0]) == users and "128" in found["lines"][0]["fix"]


def test_lines_of_128_bytes(perch, modelled, source):
    run, users = neighbouring_lines(modelled, 64)
    found = judge(perch, run, source)
    assert verdicts(found) == ["false-sharing"]
    line, = found["lines"]
    assert threads_by_offset(line) == users and objects(line) == {"stats.a", "stats.next_line"}
    assert "128" in line["fix"]
    assert_clean(judge(perch, neighbouring_lines(modelled, 128)[0], source))

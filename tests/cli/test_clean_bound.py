"""`clean` is a claim about all of a run's time. Time that perch did not see counts against it."""
import pathlib
import re

import pytest

from model import HEAP, Loop, Run, atomic, load, update
from model_recording import Timer, judge, report, write

CAUSES = {"undecoded": "decod", "lost": "lost", "cut": "truncated|cut ", "busy": "idle CPUs",
          "unsampled": "(not|never) (be |been )?sampled|unsampled|no samples"}


def assert_inconclusive(found, cause):
    """A warning gives this cause, and none blames lost samples, the file or the CPUs wrongly."""
    assert (found["status"], found["lines"]) == ("inconclusive", [])
    given = {name for name, words in CAUSES.items() if re.search(words, str(found["warnings"]))}
    assert cause in given and given <= {cause, "unsampled"}, found["warnings"]


def private_work(modelled, seconds=0.5, hidden=0):
    """Two threads on lines of their own. `hidden` is how often they make an undecodable load."""
    run = Run(modelled)
    run.phase(seconds, {
        thread: Loop(update(thread.own), *[load(thread.own + 64, decodable=False, chance=hidden)]
                     * bool(hidden), work=1) for thread in run.threads(2)})
    return run


def test_a_run_that_was_seen_whole_is_clean_without_a_warning(perch, modelled, source):
    found = judge(perch, private_work(modelled), source)
    assert (found["status"], found["warnings"]) == ("clean", [])


def test_a_little_undecoded_or_lost_time_is_still_clean(perch, modelled):
    found = judge(perch, private_work(modelled, hidden=0.01), Timer(), lost=0.002)
    assert found["status"] == "clean" and found["undecoded"] > 0 and found["lost"] > 0


@pytest.mark.parametrize("work", [20, 100])
def test_much_undecoded_time(perch, modelled, work):
    """The threads do fight, for two thirds or for a third of their time."""
    run = Run(modelled)
    run.phase(0.5, {thread: Loop(update(run["stats"] + 8 * n, decodable=False), work=work)
                    for n, thread in enumerate(run.threads(2))})
    assert_inconclusive(judge(perch, run, Timer()), "undecoded")


@pytest.mark.parametrize("lost", [0.4, 0.99])
def test_many_lost_samples(perch, modelled, source, lost):
    source.rate = 8000
    assert_inconclusive(judge(perch, private_work(modelled, 1), source, lost=lost), "lost")


def test_threads_that_end_before_their_first_sample(perch, modelled):
    """Two thirds of the time go to threads that fight, and are never sampled."""
    run = Run(modelled, cpus=3)
    main = Loop(update(run.main.own), function="compute")
    loops = [Loop(atomic(run["stats"] + 8 * n)) for n in range(2)]
    for _ in range(1500):
        run.phase(0.0003, {run.main: main, **dict(zip(run.threads(2), loops))})
    assert_inconclusive(judge(perch, run, Timer(rate=2000)), "unsampled")


def test_a_cut_file(perch, modelled, source):
    write(private_work(modelled), source)
    whole = pathlib.Path("perf.data").read_bytes()
    pathlib.Path("perf.data").write_bytes(whole[:len(whole) * 2 // 3])
    assert_inconclusive(report(perch), "cut")


@pytest.mark.parametrize("children, seconds", [(300, 0.001), (5, 0.01)])
def test_a_program_that_forks_and_waits_in_turn_is_clean(perch, modelled, children, seconds):
    """As in a shell, each child wants a CPU from the fork on, and gets it when its parent waits."""
    run = Run(modelled)
    loop = Loop(update(run["stats"]))
    for child in run.threads(children, as_processes=True):
        run.phase(0.0002, {run.main: loop})
        run.phase(0.0003, {run.main: loop}, waiting=[child])
        run.phase(seconds, {child: loop})
    found = judge(perch, run, Timer(rate=8000))
    assert found["status"] == "clean" and "CPU" not in str(found["warnings"]), found["warnings"]


@pytest.mark.parametrize("command", ["c2c", "mem"])
def test_reports_say_where_the_undecoded_time_went(perch, modelled, command):
    run = Run(modelled)
    for function, seconds in ("compute", 0.1), ("walk", 0.3):
        hidden = load(run.main.own, decodable=False)
        run.phase(seconds, {run.main: Loop(hidden, work=0, function=function)})
    run.phase(0.1, {run.main: Loop(update(run["stats"]))})
    write(run, Timer())
    frames = report(perch, command=command)["undecoded_at"]
    assert [frame["symbol"] for frame in frames] == ["walk", "compute"]
    assert all(re.fullmatch(r"modelled\.c:\d+", frame["source"]) for frame in frames)
    walk, compute = (frame["share"] for frame in frames)
    assert 2 < walk / compute < 4 and 0.7 < walk + compute <= 1.001
    text = perch(command, "report", *["--variables"] * (command == "mem"), "-i", "perf.data").stdout
    assert re.search(r"Not decoded: \d+% in walk .*, \d+% in compute", text), text


@pytest.mark.parametrize("command", ["c2c", "mem"])
def test_a_run_that_was_decoded_whole_has_no_such_place(perch, modelled, command):
    write(private_work(modelled), Timer())
    assert report(perch, command=command)["undecoded_at"] == []


@pytest.mark.parametrize("seed", range(6))
def test_cheap_neighbours_that_never_ran_at_once_are_not_clean(perch, modelled, seed):
    """Each CPU has two threads that share a line. Without a fight it takes 1% of their time."""
    run = Run(modelled)
    threads = run.threads(4)
    loops = {thread: Loop(update(HEAP + 128 * (n % 2) + 16 * (n // 2)), work=100)
             for n, thread in enumerate(threads)}
    run.phase(0.8, loops)
    assert_inconclusive(judge(perch, run, Timer(), seed=seed), "busy")

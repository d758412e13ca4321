"""The timer source's clocks on real runs. tests/unit/rate_test.c has the arithmetic."""
import collections
import signal
import time

import pytest

from naming import needs_timer

pytestmark = needs_timer

RECORD = ("mem", "record", "--source", "timer")
Sample = collections.namedtuple("Sample", "tid time period function")


def samples(perch):
    rows = perch("script", "-F", "tid,time,period,ip,sym").stdout.splitlines()
    return [Sample(int(tid), float(when.rstrip(":")), int(period), function)
            for tid, when, period, _, function in (row.split(None, 4) for row in rows)]


def time_in(taken, function):
    return sum(sample.period for sample in taken if sample.function == function)


def truth(output):
    return {name: int(spent) for name, spent in map(str.split, output.splitlines())}


@pytest.mark.parametrize("rounds, microseconds", [(700, 1000), (5000, 150)])
def test_short_threads_late_in_a_run_get_their_time(perch, build, unless_busy, rounds,
                                                    microseconds):
    program = build("programs/short_lives.c")
    with unless_busy():
        spent = truth(perch(*RECORD, program, 500, rounds, microseconds).stdout)
        taken = samples(perch)
        for function, nanoseconds in spent.items():
            assert 0.5 < time_in(taken, function) / nanoseconds < 2


def test_the_rate_falls_and_bursts_go_on(perch, build, unless_busy):
    program = build("programs/short_lives.c")
    with unless_busy():
        perch(*RECORD, program, 2000, 0, 0)
        taken = samples(perch)
        late = [sample for sample in taken if sample.time > taken[-1].time - 0.8]
        assert sum(sample.period for sample in late) / len(late) > 400e3
        own = [sample.time for sample in late if sample.tid == late[-1].tid]
        assert sum(40e-6 < b - a < 80e-6 for a, b in zip(own, own[1:])) > 20


def test_a_crowd_of_threads_loses_nothing_without_root(user_perch, build):
    result = user_perch(*RECORD, build("programs/crowd.c"), 200, 10)
    assert "lost" not in result.stderr
    assert time_in(samples(user_perch), "crowd_work") > 0


def test_the_slow_clock_stands_in_while_the_fast_one_has_no_room(perch, build, workdir):
    """perch is stopped from the program's start until its end, so the fast clock stays on."""
    script = (f"kill -STOP $PPID; {build('programs/short_lives.c')} 300 0 0 >spent; "
              "mv spent ended")
    with perch.start(*RECORD, "-m", 512, "sh", "-c", script) as recorder:
        try:
            deadline = time.monotonic() + 120
            while not (workdir / "ended").exists() and time.monotonic() < deadline:
                time.sleep(0.05)
        finally:
            recorder.send_signal(signal.SIGCONT)
        assert "lost" not in recorder.communicate()[1]
    spent = truth((workdir / "ended").read_text())["long_work"]
    assert time_in(samples(perch), "long_work") == pytest.approx(spent, rel=0.3)

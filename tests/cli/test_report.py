"""The tables and call graphs of `perch report`."""
import csv
import os
import pathlib
import random
import struct
import subprocess

import pytest

import perfdata
from report_files import tables
from stream import KERNEL, Stream

TEXT = 0xFFFFFFFF81000000
FUNCTIONS = ["_text", "main", "parse", "walk", "leaf", "_etext"]
CONTEXT_KERNEL = 2**64 - 128
ODD_NAME = '=a"b,c\x1b[1m'

# The thread, the period, and the functions from the outermost in.
SAMPLES = [(7, 50, "main parse leaf"), (7, 30, "main walk walk leaf"), (8, 15, "main parse"),
           (8, 5, "main")]


@pytest.fixture
def report(perch):
    """Reports on SAMPLES, which are the kernel's so that a text file can name their functions."""
    address = {name: TEXT + 256 * place for place, name in enumerate(FUNCTIONS)}
    listing = "".join(f"{at:x} T {name}\n" for name, at in address.items())
    pathlib.Path("kallsyms").write_text(listing)
    stream = Stream()
    ip_tid_chain_and_period = 0x123
    stream.parts.pop()
    stream.add(64, struct.pack("<IIQQQ", 1, 128, 0, 1, ip_tid_chain_and_period).ljust(128, b"\0"))
    stream.map(-1, TEXT, 1 << 20, "[kernel.kallsyms]_text", TEXT, misc=KERNEL)
    stream.name(7, "seven")
    stream.name(8, ODD_NAME)
    for tid, period, names in SAMPLES:
        chain = [address[name] + 8 for name in reversed(names.split())]
        stream.add(9, struct.pack(f"<QiiQQQ{len(chain)}Q", chain[0], tid, tid, period,
                                  len(chain) + 1, CONTEXT_KERNEL, *chain), KERNEL)
    stream.save()
    return lambda options: perch("report", "--kallsyms", "kallsyms", *options.split()).stdout


def rows(text):
    (only,) = tables(text).values()
    return only


def test_a_sample_counts_once_in_each_of_its_callers(report):
    assert rows(report("--stdio -s sym -g none")) == [
        ["100.00%", "5.00%", "[k] main"], ["80.00%", "80.00%", "[k] leaf"],
        ["65.00%", "15.00%", "[k] parse"], ["30.00%", "0.00%", "[k] walk"]]


@pytest.mark.parametrize("command", ["report --stdio -s comm,sym", "script"])
def test_samples_that_wait_for_the_kernels_symbols_lose_nothing(perch, report, command):
    renaming = Stream()
    renaming.parts = [pathlib.Path("perf.data").read_bytes()]
    renaming.name(7, "renamed")
    renaming.save()
    at_once = perch(*command.split(), "--kallsyms", "kallsyms").stdout
    os.mkfifo("late")
    with subprocess.Popen(["sh", "-c", "exec >late; sleep 0.3; cat kallsyms"]):
        assert perch(*command.split(), "--kallsyms", "late").stdout == at_once
    assert "seven" in at_once and "leaf" in at_once and "renamed" not in at_once


def test_samples_that_are_alike_count_as_they_would_one_by_one(perch, report):
    """Sorting by thread keeps samples from being held and added up."""
    choose = random.Random(1)
    chains = [[TEXT + 256 * choose.randint(1, 4) + choose.randrange(4)
               for _ in range(choose.randint(1, 9))] for _ in range(9000)]
    more = Stream()
    more.parts = [pathlib.Path("perf.data").read_bytes()]
    for chain in choose.choices(chains, k=30000):
        more.add(9, struct.pack(f"<QiiQQQ{len(chain)}Q", chain[0], 7, 7, choose.randint(1, 99),
                                len(chain) + 1, CONTEXT_KERNEL, *chain), KERNEL)
    more.save()
    options = "-q -n --show-total-period --show-cpu-utilization -c seven -g folded,0,period -s"
    held, one_by_one = report(f"{options} sym"), report(f"{options} pid,sym")
    assert held.split() == one_by_one.replace("7:seven", "").split()
    assert held.count(";") > 9000


def test_more_figures(report):
    options = "--no-children -g none -s sym -n --show-total-period --show-cpu-utilization"
    assert rows(report(options))[0] == ["80.00%", "80.00%", "0.00%", "2", "80", "[k] leaf"]


def test_tree_of_callers(report):
    assert report("-q --no-children -s sym --percent-limit 50").rstrip() == """\
    80.00%  [k] leaf
            |
            ---leaf
               |
               |--50.00%--parse
               |          main
               |
                --30.00%--walk
                          walk
                          main"""


@pytest.mark.parametrize("options, chains", [
    ("-g folded", ["50.00% leaf;parse;main", "30.00% leaf;walk;walk;main"]),
    ("-g folded,caller,period", ["50 main;parse;leaf", "30 main;walk;walk;leaf"]),
    ("-g folded,40", ["50.00% leaf;parse;main"]),
    ("-g folded,count --max-stack 2", ["1 leaf;parse", "1 leaf;walk"]),
])
def test_folded_chains(report, options, chains):
    text = report(f"-q --no-children -s sym -S leaf {options}")
    assert text.strip().splitlines()[1:] == chains


@pytest.mark.parametrize("options, shown", [
    ("-c seven", [["80.00%", "[k] leaf"]]),
    ("--tid 8", [["15.00%", "[k] parse"], ["5.00%", "[k] main"]]),
    ("--pid 8 --percentage relative", [["75.00%", "[k] parse"], ["25.00%", "[k] main"]]),
    ("--symbol-filter ars", [["15.00%", "[k] parse"]]),
    ("-d libc.so.6", []),
])
def test_filters(report, options, shown):
    assert rows(report(f"--no-children -g none -s sym {options}")) == shown


def test_fields_choose_the_columns_and_the_order(report):
    assert report("-q -g none -F sym,period -t ,").split("\n")[:3] == \
        ["[k] leaf,80", "[k] main,5", "[k] parse,15"]


def test_names_stay_text(report):
    assert "\x1b" not in report("-s comm,pid")
    text = report("-q --no-children -g none -s comm -t ,")
    assert list(csv.reader(text.split()))[1] == ["20.00%", "'" + ODD_NAME.replace("\x1b", "\\x1b")]


def test_a_filter_needs_its_field(perch, report):
    assert "--sample-cpu" in perch("report", "-C", 0, status=1).stderr


def test_a_failed_write_is_an_error(perch, report):
    with open("/dev/full", "w") as full:
        assert "No space left" in perch("report", stdout=full, status=1).stderr


@pytest.mark.parametrize("name", ["quipper-callgraph-3.8.data", "quipper-hw-and-sw-3.4.data",
                                  "quipper-i686-3.4.data"])
def test_rows_equal_perfs(perch, perf, recordings, name):
    command = ["report", "--stdio", "-n", "-g", "none", "-s", "comm", "-fi", recordings / name]
    ours, theirs = ([sorted(rows) for rows in tables(tool(*command).stdout).values()]
                    for tool in (perch, perf))
    assert ours == theirs != []


def test_a_long_name_does_not_widen_the_table(perch):
    event = perfdata.Event()
    long_name = "lib" + "long" * 50 + ".so"
    with open("perf.data", "wb") as out:
        out.write(perfdata.file([event], [event.mmap(f"/{long_name}", 0x1000, 0x1000),
                                          event.sample(ip=0x1000), event.sample(ip=0x9000)]))
    lines = perch("report", "--no-branch-stack").stdout.splitlines()
    assert sum(long_name in line for line in lines) == 1
    assert max(len(line) for line in lines if long_name not in line) < 120

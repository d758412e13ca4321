"""Builds the programs whose data and code the tests name, and reads what perch says of them."""
import json
import os
import platform
import re
import shutil
import subprocess

import pytest

from harness import TESTS

PROGRAMS = TESTS / "programs"
needs_timer = pytest.mark.skipif(platform.machine() != "x86_64", reason="the timer needs x86-64")


def run(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def compile_with(compiler, *sources, output="program"):
    """compile_with("clang -gdwarf-4", "names.c") builds in the current folder."""
    name, *flags = compiler.split()
    usual = ["-g", "-Copt-level=2"] if name == "rustc" else ["-g", "-O2", "-pthread"]
    run(name, *usual, "-o", output, *(PROGRAMS / source for source in sources), *flags)
    return os.path.abspath(output)


def comments(source):
    """The comments at the ends of lines, by "FILE:LINE"."""
    lines = enumerate((PROGRAMS / source).read_text().splitlines(), 1)
    return {f"{source}:{number}": match[1] for number, line in lines
            if (match := re.search(r"[;)] +/\* (.*) \*/$", line))}


def sampled(perch, *command, rate=2000):
    """The fields that `perch mem` lists, each with the keys of its variable, busiest first.

    At this rate a loop of hammer.h gets some 20 samples. All samples of a run fit into the ring, so
    none is lost if perch is kept waiting.
    """
    report = json.loads(perch("mem", "--source", "timer", "-F", rate, "-m", "512K", "--json", "-",
                              *command).stdout)
    assert report["lost"] == 0
    rows = [{**variable, **field} for variable in report["variables"]
            for field in variable["fields"] or [{}]]
    return sorted(rows, key=lambda row: -row["samples"])


def busiest_by(key, rows):
    return {row[key]: row for row in reversed(rows)}


def row_of_each_line(rows):
    """The busiest, but for glibc's own accesses, which have the line of their caller too."""
    mutex_flags = ("__libc_single_threaded", "__pthread_force_elision")
    return busiest_by("source", [row for row in rows if row["symbol"] != "__tls_get_addr"
                                 and row["object"] not in mutex_flags])


def label(row):
    """A row's name and its region, with no thread id or folder in them."""
    text = row["object"]
    if row["memory"] not in (None, text):
        text += f" in {row['memory']}"
    return re.sub(r"-\d+\]", "-TID]", text).replace(os.getcwd(), "FOLDER")

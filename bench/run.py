"""Usage: run.py [GROUP...]

Runs perch and the installed perf in turn, and prints their ratios as a Markdown table.
Inputs are made once, and kept in build/bench.
"""
import multiprocessing
import pathlib
import shutil
import statistics
import subprocess
import sys
from typing import Callable

from layouts import before_and_after
from timing import ENVIRONMENT, first_screen, in_slices, in_turn, measure

ROOT = pathlib.Path(__file__).resolve().parent.parent
INPUTS = ROOT / "build" / "bench"
PERCH = str(ROOT / "build" / "perch")
TOOLS = ("perf", PERCH)
MILLION = 1_000_000


def row(work: str, reference: str, perch: str, ratio: str, goal: str = "") -> None:
    print(f"| {work} | {reference} | {perch} | {ratio} | {goal} |", flush=True)


def program(source: str) -> str:
    path = INPUTS / pathlib.Path(source).stem
    compiler = "c++" if source.endswith(".cpp") else "cc"
    subprocess.run([compiler, "-O2", "-g", "-pthread", "-o", path, ROOT / source], check=True)
    return str(path)


def recording(samples: int, lines: int, *options: str) -> str:
    path = INPUTS / "".join([f"n{samples}-l{lines}", *options, ".data"])
    if not path.exists():
        partial = path.with_suffix(".partial")
        subprocess.run([sys.executable, ROOT / "tests/tools/mkc2c.py", "-o", partial,
                        f"--samples={samples}", f"--lines={lines}", *options],
                       stdout=subprocess.DEVNULL, check=True)
        partial.rename(path)
    return str(path)


def start_up() -> None:
    perf, perch = in_turn(300, *([tool, "stat", "true"] for tool in TOOLS))
    row("`stat true`", f"{perf.wall * 1e3:.2f} ms", f"{perch.wall * 1e3:.2f} ms",
        f"{perf.wall / perch.wall:.1f} times faster", "2.5")


def interval_cost(tool: str, pid: str) -> tuple[float, float]:
    """CPU time and length of an interval, in ms. A run of one interval takes out the set-up."""
    intervals = 30
    command = [tool, "stat", "--per-thread", "-p", pid, "-I", "100", "--interval-count"]
    one, many = in_turn(3, [*command, "1"], [*command, str(1 + intervals)])
    rows = subprocess.run([*command, str(1 + intervals)], env=ENVIRONMENT, check=True,
                          stderr=subprocess.PIPE, text=True).stderr.splitlines()
    times = [float(line.split()[0]) for line in rows if line.strip()[:1].isdigit()]
    return (many.cpu - one.cpu) / intervals * 1e3, (times[-1] - times[0]) / intervals * 1e3


def intervals() -> None:
    with subprocess.Popen([program("tests/tools/threads.c"), "1000"], stdout=subprocess.PIPE,
                          text=True) as target:
        try:
            pid = next(iter(target.stdout or [])).strip()
            (perf, perf_period), (perch, period) = (interval_cost(tool, pid) for tool in TOOLS)
        finally:
            target.kill()
    row("`stat --per-thread -p PID -I 100`, 1,000 threads: CPU for an interval",
        f"{perf:.1f} ms", f"{perch:.1f} ms", f"{perch / perf:.2f} of perf's", "0.25")
    row("the same: length of an interval", f"{perf_period:.1f} ms", f"{period:.1f} ms", "",
        "100 ms")


def reports() -> None:
    for kind, lines, goal in (("c2c", 64, "10"), ("c2c", MILLION, "30"), ("mem", 64, "10"),
                              ("mem", MILLION, "10")):
        data = recording(MILLION, lines)
        perf, perch = in_turn(5, *([tool, kind, "report", "--stdio", "-i", data] for tool in TOOLS))
        row(f"`{kind} report --stdio`, 1M samples, {lines:,} lines", f"{perf.wall:.2f} s",
            f"{perch.wall:.3f} s", f"{perf.wall / perch.wall:.1f} times faster", goal)
        if lines == MILLION:
            row("the same: peak memory", f"{perf.memory:.0f} MB", f"{perch.memory:.0f} MB",
                f"{perch.memory / perf.memory:.3f} of perf's", "0.1" if kind == "c2c" else "")


def scaling() -> None:
    report = ["c2c", "report", "--stdio", "-i"]
    small, large = in_turn(5, *([PERCH, *report, recording(samples, 64)]
                                for samples in (MILLION, 10 * MILLION)))
    row("`c2c report`, 10M samples against perch's own 1M", f"{small.wall:.3f} s",
        f"{large.wall:.3f} s", f"{large.wall / small.wall:.1f} times as long", "11")
    row("the same: peak memory", f"{small.memory:.0f} MB", f"{large.memory:.0f} MB",
        f"{large.memory / small.memory:.1f} times as much")
    data = recording(MILLION, 64, "--cpus=256", "--threads=10000")
    perf, perch = in_turn(3, *([tool, *report, data] for tool in TOOLS))
    row("`c2c report`, 1M samples, 256 CPUs, 10,000 threads", f"{perf.wall:.2f} s",
        f"{perch.wall:.3f} s", f"{perf.wall / perch.wall:.1f} times faster", "10")
    row("the same: peak memory", f"{perf.memory:.0f} MB", f"{perch.memory:.0f} MB",
        f"{perch.memory / perf.memory:.2f} of perf's", "0.5")


def trace(records: int) -> str:
    path = INPUTS / f"spe-{records}.data"
    if not path.exists():
        partial = path.with_suffix(".partial")
        subprocess.run([sys.executable, "-B", ROOT / "tests/cli/spe.py", str(records), partial],
                       check=True)
        partial.rename(path)
    return str(path)


def spe() -> None:
    report = ["c2c", "report", "--stdio", "-i"]
    perf, small, large = in_turn(3, *([tool, *report, trace(MILLION)] for tool in TOOLS),
                                 [PERCH, *report, trace(4 * MILLION)])
    row("`c2c report --stdio`, 1M records of Arm SPE", f"{perf.wall:.2f} s", f"{small.wall:.3f} s",
        f"{perf.wall / small.wall:.1f} times faster")
    row("the same: 4M records against perch's own 1M", f"{small.wall:.3f} s", f"{large.wall:.3f} s",
        f"{large.wall / small.wall:.1f} times as long")
    row("the same: peak memory", f"{small.memory:.0f} MB", f"{large.memory:.0f} MB",
        f"{large.memory / small.memory:.1f} times as much")


def unwinding() -> None:
    data = INPUTS / "dwarf.data"
    tiny = program("tests/programs/deep_stacks.c")
    cache = INPUTS / "build-ids"
    ENVIRONMENT["PERF_BUILDID_DIR"] = str(cache)
    for name, *work in (("a C++ program", program("bench/allocations.cpp"), "trees"),
                        ("a tiny C program, for 14 s", tiny, "200"),
                        ("a tiny C program, for 3.5 s", tiny, "50"),
                        ("the same, recorded with `-N`", "-N", tiny, "50"),
                        ("the same, for 0.1 s", "-N", tiny, "2")):
        shutil.rmtree(cache, ignore_errors=True)
        data.unlink(missing_ok=True)
        measure(["perf", "--buildid-dir", str(cache), "record", "-e", "cpu-clock", "-F", "10000",
                 "--call-graph", "dwarf", "-o", str(data), *work])
        for command in (["script", "-F", "ip", "--no-inline"], ["script"], ["report", "--stdio"]):
            perf, perch = in_turn(7, *([tool, *command, "-i", str(data)] for tool in TOOLS))
            row(f"`{' '.join(command)}`, `--call-graph dwarf` of {name}", f"{perf.wall:.2f} s",
                f"{perch.wall:.3f} s", f"{perf.wall / perch.wall:.1f} times faster", "10")
    script = ["script", "-i", str(data)]
    perf, perch = in_turn(7, ["perf", *script], ["env", "PERCH_CACHE_DIR=", PERCH, *script])
    row("`script` of that one, without perch's cache", f"{perf.wall:.2f} s", f"{perch.wall:.3f} s",
        f"{perf.wall / perch.wall:.1f} times faster", "10")
    data.unlink()


def terminal() -> None:
    for command in ("c2c report", "mem report", "mem report --variables", "report"):
        for lines in (64, MILLION):
            words = [PERCH, *command.split(), "--tui", "-i", recording(MILLION, lines)]
            seconds = statistics.median(first_screen(words) for _ in range(5))
            row(f"`{command} --tui`, 1M samples, {lines:,} lines: the first screen", "",
                f"{seconds:.2f} s", "", "1 s")


def timer() -> None:
    command = [program("bench/compute.c")]
    bare, traced = in_turn(9, command, [PERCH, "c2c", "--source=timer", "--", *command])
    row("`c2c -- compute`, two busy threads, against the bare run", f"{bare.wall:.2f} s",
        f"{traced.wall:.2f} s", f"{traced.wall / bare.wall - 1:+.1%}", "+5%")


def large_binary() -> None:
    """rustc has hundreds of thousands of symbols. Its own path avoids rustup's proxy."""
    if not shutil.which("rustc"):
        return
    root = subprocess.run(["rustc", "--print", "sysroot"], check=True, stdout=subprocess.PIPE,
                          text=True).stdout.strip()
    source = INPUTS / "empty.rs"
    source.write_text("fn main() {}\n")
    command = [f"{root}/bin/rustc", "-O", "-o", str(INPUTS / "empty"), str(source)]
    bare, traced = in_turn(15, command, [PERCH, "c2c", "--source=timer", "--", *command])
    row("`c2c -- rustc -O` of an empty program, against the bare run", f"{bare.wall:.2f} s",
        f"{traced.wall:.2f} s", f"{traced.wall / bare.wall:.1f} times as long", "3")
    row("the same: peak memory", f"{bare.memory:.0f} MB", f"{traced.memory:.0f} MB",
        f"{traced.memory - bare.memory:+.0f} MB", "+100 MB")


def compare_in_slices(work: str, bare: list[str], other: list[str], goal: str) -> None:
    pairs = sorted((in_slices(bare, other) for _ in range(7)), key=lambda pair: pair[1] / pair[0])
    least, middle, most = (f"{b / a - 1:+.0%}" for a, b in pairs[::3])
    row(f"{work}, against the bare run", f"{pairs[3][0]:.2f} s", f"{pairs[3][1]:.2f} s",
        f"{middle} ({least} to {most})", goal)


def heap() -> None:
    def overhead(work: str, command: list[str], goal: str) -> None:
        compare_in_slices(f"`c2c --heap -- {work}`", command,
                          [PERCH, "c2c", "--source=timer", "--heap", "--", *command], goal)

    allocations = program("bench/allocations.cpp")
    control = [allocations, "strings"]
    compare_in_slices("`allocations strings` without perch", control, control, "")
    for part in ("strings", "trees"):
        overhead(f"allocations {part}", [allocations, part], "+25%")
    python = ["env", "PYTHONMALLOC=malloc", sys.executable, str(ROOT / "bench/documents.py")]
    overhead("python3 documents.py", python, "+25%")
    overhead("neg_private_maps", [program("tests/workloads/neg_private_maps.cpp"), "20000"], "+25%")
    patterns = program("bench/heap_patterns.cpp")
    for pattern in ("small", "huge", "deep", "sites", "threads", "handover", "resize", "growth",
                    "forks"):
        overhead(f"heap_patterns {pattern}", [patterns, pattern], "+100%")


def layout() -> None:
    for source in sorted((ROOT / "bench" / "layouts").iterdir()):
        programs = before_and_after(PERCH, source, INPUTS)
        before, after = in_turn(5, *([name] for name in programs))
        row(f"`{source.name}` in the order that `mem --layout` proposes, against its own",
            f"{before.wall:.2f} s", f"{after.wall:.2f} s",
            f"{before.wall / after.wall:.2f} times as fast")


GROUPS: dict[str, Callable[[], None]] = {
    group.__name__: group for group in (
        start_up,
        intervals,
        reports,
        scaling,
        spe,
        unwinding,
        terminal,
        timer,
        large_binary,
        heap,
        layout,
    )
}


def main(names: list[str]) -> None:
    if not shutil.which("perf"):
        raise SystemExit("bench: perf is not installed")
    if not set(names) <= set(GROUPS):
        raise SystemExit(f"bench: the groups are {', '.join(GROUPS)}")
    INPUTS.mkdir(parents=True, exist_ok=True)
    ENVIRONMENT["PERCH_CACHE_DIR"] = str(INPUTS / "cache")
    print("| work | perf, or as stated | perch | ratio | goal |\n|---|---|---|---|---|",
          flush=True)
    for name in names or GROUPS:
        # A child's peak memory starts from its parent's, so no group may swell the next one's.
        group = multiprocessing.Process(target=GROUPS[name])
        group.start()
        group.join()
        if group.exitcode:
            raise SystemExit(1)


if __name__ == "__main__":
    main(sys.argv[1:])

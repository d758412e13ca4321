"""Runs commands in turn, and measures each run."""
import dataclasses
import itertools
import os
import select
import signal
import statistics
import subprocess
import time
from typing import Iterator, Sequence

Command = Sequence[str]

ENVIRONMENT = {**os.environ, "DEBUGINFOD_URLS": "", "LC_ALL": "C"}
SILENCE = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
SLICE_SECONDS = 0.05


@dataclasses.dataclass(frozen=True)
class Cost:
    wall: float  # seconds
    cpu: float  # seconds
    memory: float  # MB at the peak


def measure(command: Command) -> Cost:
    start = time.perf_counter()
    pid = os.posix_spawnp(command[0], list(command), ENVIRONMENT, file_actions=SILENCE)
    _, status, usage = os.wait4(pid, 0)
    wall = time.perf_counter() - start
    if status:
        raise SystemExit(f"bench: this failed: {' '.join(command)}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def in_turn(rounds: int, *commands: Command) -> list[Cost]:
    """Each command's median cost. Taking turns spreads the machine's moods over all of them."""
    runs = [[measure(command) for command in commands] for _ in range(rounds)]
    return [
        Cost(*(statistics.median(values) for values in zip(*map(dataclasses.astuple, costs))))
        for costs in zip(*runs)
    ]


def slices_of(command: Command) -> Iterator[float]:
    """Lets a command and its children run for a slice at each step, and yields its seconds."""
    start = time.perf_counter()
    pid = os.posix_spawnp(command[0], list(command), ENVIRONMENT, file_actions=SILENCE, setpgroup=0)
    with open(os.pidfd_open(pid), "rb") as ended:
        try:
            while not select.select([ended], [], [], SLICE_SECONDS)[0]:
                os.killpg(pid, signal.SIGSTOP)
                yield time.perf_counter() - start
                start = time.perf_counter()
                os.killpg(pid, signal.SIGCONT)
        except BaseException:
            os.killpg(pid, signal.SIGKILL)
            raise
    if os.waitpid(pid, 0)[1]:
        raise SystemExit(f"bench: this failed: {' '.join(command)}")
    yield time.perf_counter() - start


def in_slices(*commands: Command) -> list[float]:
    """Each command's seconds, where they take turns so often that all meet the same moods."""
    turns = list(itertools.zip_longest(*map(slices_of, commands), fillvalue=0.0))
    return [sum(slices) for slices in zip(*turns)]


def first_screen(command: Command) -> float:
    """The seconds until a terminal view has drawn its last row, on a terminal of 80 by 24."""
    keyboard, terminal = os.openpty()
    environment = {**ENVIRONMENT, "TERM": "xterm", "COLUMNS": "80", "LINES": "24"}
    start = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdin=terminal, stdout=terminal,
                          stderr=subprocess.DEVNULL):
        os.close(terminal)
        drawn = b""
        while b"? keys" not in drawn:
            drawn += os.read(keyboard, 4096)
        seconds = time.perf_counter() - start
        os.write(keyboard, b"q")
    os.close(keyboard)
    return seconds

"""Samples a run of model.py as the timer source or as hardware would, and writes perf.data.

The same run and seed give the same bytes. docs/timer-source.md has the form of a timer sample.
"""
import functools
import heapq
import itertools
import json
import pathlib
import random
import struct

import perfdata
from model import PID, STACK_SIZE, TRANSFER
from perfdata import padded, record, string, u32, u64
from scenario import mkc2c

START = 10**12
JITTER = 0.2  # of a period, each way
EXIT, SWITCH = 4, 14
USER, MMAP_DATA, COMM_EXEC, SWITCH_OUT, PREEMPTED = 2, 1 << 13, 1 << 13, 1 << 13, 1 << 14
CACHES = 20
WATCH_PROBE, HEAP_BLOCKS = 8, 16
HIT_NS = 3000  # what a watchpoint takes
# Flags of an event's attribute: inherit, mmap, comm, freq, task, mmap_data, sample_id_all, mmap2.
USUAL_FLAGS = sum(1 << bit for bit in (1, 8, 9, 10, 13, 17, 18, 23))
USER_ONLY, PRECISE, FOLLOWS_SWITCHES = 3 << 5, 3 << 15, 1 << 26


class Event:
    def __init__(self, id, name, kind, config, fields, flags, config1=0, config2=0):
        self.id, self.name = id, name
        fields = f"identifier ip tid time addr cpu period data_src {fields}".split()
        sample_type = sum(1 << perfdata.FIELDS.index(field) for field in fields)
        self._attr = u32(kind, 128) + u64(config, 4000, sample_type, 0,
                                          USUAL_FLAGS | FOLLOWS_SWITCHES | flags, 0, config1,
                                          config2)

    def attr(self, size):
        return self._attr.ljust(size, b"\0")


class Timer:
    """Samples time. Unless `rate` fixes it, the rate falls as that of perch does."""
    UNDECODED, NO_ACCESS, ACCESS = range(3)
    AWAITED, MOST_ACCESSES = 8, 12
    # The level, snoop, TLB and level number are "not available".
    NO_CACHES = mkc2c.LVL_NA | mkc2c.SNOOP_NA | 1 << 26 | 0xf << 33

    def __init__(self, rate=None):
        self.rate = rate
        self.events = [Event(1, "cpu-clock:u", 1, 0, "raw", USER_ONLY,
                             int.from_bytes(b"perchtmr", "little"), 1)]

    def period(self, taken):
        return 10**9 // (self.rate or (16000 if taken < 600 else 4000 if taken < 2500 else 499))

    @staticmethod
    @functools.lru_cache(maxsize=1024)
    def _ends(pace):
        return list(itertools.accumulate([*pace.stalls, pace.loop.work, pace.loop.kernel]))

    def sample(self, chance, event, thread, pace, code, period):
        """The ip, address, period and last fields of a sample; None for a tick that gives none."""
        accesses = pace.loop.accesses
        index, = chance.choices(range(len(accesses) + 2), cum_weights=self._ends(pace))
        if index > len(accesses):
            return None
        finding = (self.NO_ACCESS if index == len(accesses) else
                   self.ACCESS if accesses[index].decodable else self.UNDECODED)
        seen = self._nearby(chance, pace.loop, index)
        raw = struct.pack("<HHQQQ", finding, len(seen), thread.stack + STACK_SIZE - 4096, 0, 0)
        raw += b"".join(struct.pack("<QQiHBB", address, 0, distance, flags, size, 0)
                        for address, distance, flags, size in seen)
        address, source = 0, mkc2c.OP_NA
        if finding == self.ACCESS:
            address, access = seen[0][0], accesses[index]
            source = (access.reads * mkc2c.LOAD | access.writes * mkc2c.STORE
                      | access.is_atomic * mkc2c.LOCKED)
        return code + index, address, period, u32(len(raw)) + raw + u64(source | self.NO_CACHES)

    def _nearby(self, chance, loop, charged):
        """What the decoder keeps: the charged access, then stores, then loads, with no repeats."""
        seen = []
        order = sorted(enumerate(loop.accesses),
                       key=lambda item: (item[0] != charged, not item[1].writes))
        for index, access in order:
            if not access.decodable or (index != charged and chance.random() >= access.chance):
                continue
            address = chance.choice(access.addresses)
            flags = access.reads | access.writes << 1 | access.is_atomic << 2 | access.repeated << 6
            if any(address == kept[0] and not flags & 3 & ~kept[2] for kept in seen):
                continue
            fenced = charged < len(loop.accesses) and loop.accesses[charged].is_atomic
            if fenced and access.writes and not access.is_atomic:
                flags |= self.AWAITED
            seen.append((address, index - charged, flags, access.size))
        return seen[:self.MOST_ACCESSES]


class Hardware:
    """Samples loads and stores by their count, as Intel's PEBS does, each `rate` times a second."""
    SLOW_HITS = 0.05  # the part of the hits that are slow enough for the event of loads

    def __init__(self, rate=2000, stores=True):
        self.rate = rate
        self.events = [Event(id, name, 4, config, "weight", PRECISE, config1)
                       for id, (name, config, config1) in enumerate(mkc2c.EVENTS[:1 + stores], 1)]

    def period(self, taken):
        return 10**9 // self.rate

    def sample(self, chance, event, thread, pace, code, period):
        of_loads, accesses = event.id == 1, pace.loop.accesses
        # How often in a turn each access counts for the event, when it fetches and when it hits.
        counts = [access.chance * (access.reads if of_loads else access.writes) * part
                  for access, fetching in zip(accesses, pace.fetching)
                  for part in (fetching, (1 - fetching) * (self.SLOW_HITS if of_loads else 1))]
        if not any(counts):
            return None
        index, hits = divmod(chance.choices(range(len(counts)), counts)[0], 2)
        kind = mkc2c.KINDS[[["st-miss", "st-hit"], ["lcl-hitm", "l1"]][of_loads][hits]]
        cycles = kind.latency if hits or not of_loads else 2 * TRANSFER
        source = kind.source | accesses[index].is_atomic * mkc2c.LOCKED
        return (code + index, chance.choice(accesses[index].addresses),
                max(1, round(sum(counts) * period / pace.turn)),
                u64(round(cycles * (1 + chance.random() / 2)), source))


class Recorder:
    """Gathers the records of a run. `lost` is the part of the samples that the kernel drops."""

    def __init__(self, run, source, seed, lost):
        self.run, self.source, self.lost = run, source, lost
        self.chance = random.Random(seed)
        self.records = []  # each with its time
        self.cpus = {}  # of the running threads
        self.clocks = {}  # the time that a thread must run until its next sample of an event
        self.taken = self.dropped = 0

    def add(self, time, kind, thread, body=b"", misc=USER):
        trailer = u32(thread.pid, thread.tid) + u64(START + time, self.cpus.get(thread, 0), 1)
        self.records.append((time, record(kind, body + trailer, misc)))

    def add_mapping(self, time, start, size, offset, protection, path):
        body = u32(PID, PID) + u64(start, size, offset, 0, 0, 0) + u32(protection, 2)
        self.add(time, perfdata.MMAP2, self.run.main, body + padded(path),
                 USER | (0 if protection & 4 else MMAP_DATA))

    def add_task(self, time, kind, thread):
        body = u32(thread.pid, PID, thread.tid, PID) + u64(START + time)
        self.add(time, kind, thread if kind == EXIT else self.run.main, body, 0)

    def add_extension(self, time, kind, payload):
        head = b"PERCHEXT" + struct.pack("<QHHI", START + time, kind, 1, len(payload))
        self.records.append((time, record(perfdata.EVENT_TYPE, head + payload)))

    def add_heap(self):
        live = []
        for new in self.run.blocks:
            live = [old for old in live if old.start >= new.start + new.size
                    or new.start >= old.start + old.size] + [new]
            for line in range(new.start & -64, new.start + new.size, 64):
                blocks = [u64(block.start, block.size, 1, self.run[block.site] + 1)
                          for block in live if line - block.size < block.start < line + 64]
                payload = u64(line) + u32(PID, len(blocks)) + b"".join(blocks)
                self.add_extension(new.time, HEAP_BLOCKS, payload)

    def add_probe(self, probe):
        times = [HIT_NS * (2 + number) for number in range(len(probe.hits))]
        parts = [struct.pack("<IIHHI", HIT_NS, times[-1], 15, len(probe.threads), len(times)),
                 *(u32(thread.pid, thread.tid) + u64(probe.line) for thread in probe.threads),
                 *(u64(self.run["work"] + 1) + u32(*hit) for hit in zip(times, probe.hits))]
        self.add_extension(probe.time, WATCH_PROBE, b"".join(parts))

    def start_thread(self, time, thread):
        self.add_mapping(time, thread.stack, STACK_SIZE, thread.stack, 3, "//anon")
        self.add_task(time, perfdata.FORK, thread)
        self.add(time, perfdata.COMM, thread, u32(thread.pid, thread.tid) + padded(thread.name))

    def leave_cpus(self, piece, following, last):
        for thread in piece.running:
            if last[thread] is piece and thread is not self.run.main:
                self.add_task(piece.end, EXIT, thread)
            elif following and thread in following.running:
                continue
            else:
                preempted = following is not None and thread in following.waiting
                self.add(piece.end, SWITCH, thread, misc=SWITCH_OUT | preempted * PREEMPTED)
            del self.cpus[thread]

    def enter_cpus(self, piece):
        free = sorted(set(range(self.run.cpus)) - set(self.cpus.values()), reverse=True)
        for thread in piece.running:
            if thread not in self.cpus:
                self.cpus[thread] = free.pop()
                self.add(piece.start, SWITCH, thread, misc=0)

    def next_tick(self):
        return round(self.source.period(self.taken) * self.chance.uniform(1 - JITTER, 1 + JITTER))

    def sample_slice(self, piece):
        """Each thread has clocks of its own. They start with a full period, and stop off a CPU."""
        clocks = list(itertools.product(piece.running, self.source.events))
        ticks = [(piece.start + (self.clocks.get(clock) or self.next_tick()), number)
                 for number, clock in enumerate(clocks)]
        heapq.heapify(ticks)
        while ticks and ticks[0][0] <= piece.end:
            time, number = ticks[0]
            thread, event = clocks[number]
            self.add_sample(time, event, thread, piece.running[thread])
            heapq.heapreplace(ticks, (time + self.next_tick(), number))
        self.clocks.update((clocks[number], time - piece.end) for time, number in ticks)

    def add_sample(self, time, event, thread, pace):
        sample = self.source.sample(self.chance, event, thread, pace, self.run[pace.loop.function],
                                    self.source.period(self.taken))
        if not sample:
            return
        if self.lost and self.chance.random() < self.lost:
            self.dropped += 1
            return
        if self.dropped:
            self.add(time, perfdata.LOST, thread, u64(event.id, self.dropped))
        self.taken, self.dropped = self.taken + 1, 0
        ip, address, period, rest = sample
        head = struct.pack("<QQIIQQQQ", event.id, ip, thread.pid, thread.tid, START + time, address,
                           self.cpus[thread], period)
        self.records.append((time, record(perfdata.SAMPLE, head + rest)))

    def file(self):
        run = self.run
        self.add(0, perfdata.COMM, run.main, u32(PID, PID) + padded(run.main.name), COMM_EXEC)
        for mapping in run.mappings:
            self.add_mapping(*mapping)
        self.add_heap()
        for probe in run.probes:
            self.add_probe(probe)
        last = {thread: piece for piece in run.slices
                for thread in [*piece.running, *piece.waiting]}
        started = {run.main}
        for piece, following in zip(run.slices, [*run.slices[1:], None]):
            for thread in [*piece.running, *piece.waiting]:
                if thread not in started:
                    started.add(thread)
                    self.start_thread(piece.start, thread)
            self.enter_cpus(piece)
            self.sample_slice(piece)
            self.leave_cpus(piece, following, last)
            for thread in piece.waiting:
                if last[thread] is piece and thread is not run.main:
                    self.add_task(piece.end, EXIT, thread)
        self.add_task(run.now, EXIT, run.main)
        self.records.sort(key=lambda timed: timed[0])
        names = [record(perfdata.EVENT_UPDATE, u64(2, event.id) + padded(event.name))
                 for event in self.source.events]
        return perfdata.file(self.source.events, [*names, *(data for _, data in self.records)],
                             features(run))


def features(run):
    """The CPUs, and in the version 1 of perf's feature one first-level data cache for each."""
    caches = (u32(1, run.line_size, 64, 8) + string("Data") + string("32K") + string(str(cpu))
              for cpu in range(run.cpus))
    return {perfdata.CPU_COUNT: u32(run.cpus, run.cpus),
            CACHES: u32(1, run.cpus) + b"".join(caches)}


def write(run, source, seed=1, lost=0):
    pathlib.Path("perf.data").write_bytes(Recorder(run, source, seed, lost).file())


def report(perch, *options, command="c2c"):
    return json.loads(perch(command, "report", "--json", "-", *options).stdout)


def judge(perch, run, source, **options):
    """What `perch c2c` finds in a recording of the run."""
    write(run, source, **options)
    return report(perch)


def objects(line):
    return {access["object"] for access in line["accesses"]}


def threads_by_offset(line):
    found = {}
    for access in line["accesses"]:
        found.setdefault(access["offset"], set()).update(access["tids"])
    return found

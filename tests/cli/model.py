"""A model of a running program: which thread runs which loop when, and what each access costs.

    run = Run(program, cpus=2)
    first, second = run.threads(2)
    run.phase(0.5, {first: Loop(atomic(run["stats"])), second: Loop(atomic(run["stats"] + 8))})

model_recording.py samples such a run. The model takes the uses of a line to come at random times,
each at the rate of its loop. An access must then fetch its line from another core with the chance

    rival uses / (rival uses + own uses)

where the rivals of a read are the writes of other running threads, and those of a write are all
their uses. Fetching slows the loop, which changes the rates, so the two are solved together.
"""
import bisect
import collections
import dataclasses
import functools

from scenario import addresses, mkc2c

# What an access costs, in nanoseconds.
HIT = 1
ATOMIC = 5  # more, for an atomic one
MISS = 10  # more, for one that ranges over more lines than the first cache holds
TRANSFER = 80  # more, when it fetches its line from another core
CACHED_LINES = 512

TIME_SLICE = 3_000_000
PID = 4000
HEAP, HEAP_SIZE = 0x7e0000000000, 1 << 30
STACKS, STACK_SIZE = 0x7d0000000000, 1 << 20


@dataclasses.dataclass(frozen=True, eq=False)
class Access:
    """An instruction that uses memory. `where` is an address, or a sorted sequence to draw from."""
    where: object
    reads: bool
    writes: bool
    is_atomic: bool = False
    size: int = 8
    chance: float = 1  # that a turn of the loop runs it
    decodable: bool = True  # whether a timer sample can tell its address
    handed_over: float = 0  # the part of its uses that fetch a line which was written earlier
    fills_buffer: bool = False  # it stands for more stores than the store buffer holds
    repeated: bool = False  # an inner loop stays at the address that was drawn

    @property
    def drains(self):
        return self.is_atomic or self.fills_buffer

    @functools.cached_property
    def addresses(self):
        return [self.where] if isinstance(self.where, int) else self.where

    def part_within(self, start, end):
        among = self.addresses
        if among[0] >= end or among[-1] < start:
            return 0
        return (bisect.bisect_left(among, end) - bisect.bisect_left(among, start)) / len(among)


load = functools.partial(Access, reads=True, writes=False)
store = functools.partial(Access, reads=False, writes=True)
update = functools.partial(Access, reads=True, writes=True)
atomic = functools.partial(Access, reads=True, writes=True, is_atomic=True)


class Loop:
    """Accesses in their order. Each turn also computes for `work` ns, and is in the kernel for
    `kernel` ns. The Nth access is the Nth byte of `function`."""

    def __init__(self, *accesses, work=2, kernel=0, function="work"):
        self.accesses, self.work, self.kernel, self.function = accesses, work, kernel, function

    def awaiting(self, index):
        """Where an access's wait for its line shows. A plain store's shows at the next access that
        drains the store buffer."""
        count = len(self.accesses)
        later = (turn % count for turn in range(index, index + count))
        if self.accesses[index].reads:
            return index
        return next((other for other in later if self.accesses[other].drains), index)


@dataclasses.dataclass(frozen=True, eq=False)
class Thread:
    pid: int
    tid: int
    name: str

    @property
    def stack(self):
        return STACKS + (self.tid - PID) * STACK_SIZE

    @property
    def own(self):
        """A line that no other thread uses."""
        return HEAP + HEAP_SIZE // 2 + (self.tid - PID) * 4096


class Pace:
    """How a loop runs beside certain others. The lists have an entry for each access."""

    def __init__(self, loop, line_size):
        self.loop = loop
        self.alone = [HIT + ATOMIC * access.is_atomic + MISS * is_large(access, line_size)
                      for access in loop.accesses]
        self.set_fetching([access.handed_over for access in loop.accesses])

    def set_fetching(self, chances):
        self.fetching = chances
        self.times = [access.chance * (alone + TRANSFER * chance)
                      for access, alone, chance in zip(self.loop.accesses, self.alone, chances)]
        self.turn = sum(self.times) + self.loop.work + self.loop.kernel

    @functools.cached_property
    def stalls(self):
        """The time of a turn at each instruction, as a timer sees it."""
        stalls = list(self.times)
        for index, access in enumerate(self.loop.accesses):
            wait = access.chance * TRANSFER * self.fetching[index]
            stalls[index] -= wait
            stalls[self.loop.awaiting(index)] += wait
        return stalls


def is_large(access, line_size):
    among = access.addresses
    return min(len(among), (among[-1] - among[0]) // line_size) > CACHED_LINES


def paces_of(loops, line_size):
    """The pace of each of these loops, when threads of one process run them at once."""
    paces = [Pace(loop, line_size) for loop in loops]
    everything = [(pace, access) for pace in paces for access in pace.loop.accesses]

    def users(pace, access):
        """The own and the rival uses in each turn, of the line in the middle of its range."""
        line = access.addresses[len(access.addresses) // 2] // line_size * line_size
        own, rivals = 0, []
        for other_pace, other in everything:
            uses = other.part_within(line, line + line_size) * other.chance
            if other_pace is pace:
                own += uses if other.writes or not access.writes else 0
            elif uses and (other.writes or access.writes):
                rivals.append((other_pace, uses))
        return own, rivals

    def fetching(pace, access, own, rivals):
        rival_rate = sum(uses / other.turn for other, uses in rivals)
        return max(access.handed_over, rival_rate / (rival_rate + own / pace.turn))

    found = [[(access, *users(pace, access)) for access in pace.loop.accesses] for pace in paces]
    for _ in range(10):
        for pace, accesses in zip(paces, found):
            pace.set_fetching([fetching(pace, *access) for access in accesses])
    return paces


# `running` has the Pace of each thread that is on a CPU. The threads in `waiting` want one.
Slice = collections.namedtuple("Slice", "start end running waiting")
Mapping = collections.namedtuple("Mapping", "time start size offset protection path")
# `site` is the function that allocated it.
Block = collections.namedtuple("Block", "time start size site")
# `hits` has the index in `threads` of each access that the watchpoints saw.
Probe = collections.namedtuple("Probe", "time line threads hits")


class Run:
    """A run of a compiled program, which lends it names. run["stats"] is a symbol's address."""

    def __init__(self, program, cpus=2, line_size=64):
        self.cpus, self.line_size, self.now = cpus, line_size, 0
        self.symbols = addresses(program)
        self.main = Thread(PID, PID, "main")
        self.slices, self.blocks, self.probes = [], [], []
        elf = mkc2c.Elf(program)
        self.mappings = [Mapping(0, *segment, elf.path) for segment in elf.segments]
        self.map(HEAP, HEAP_SIZE)
        self._last_tid = PID
        self._paces = {}

    def __getitem__(self, symbol):
        return self.symbols[symbol]

    def threads(self, count, as_processes=False):
        """Each starts with its first phase and ends with its last. Processes share no memory."""
        tids = range(self._last_tid + 1, self._last_tid + 1 + count)
        self._last_tid += count
        return [Thread(tid if as_processes else PID, tid, "worker") for tid in tids]

    def map(self, start, size, path="//anon"):
        """Maps private memory from now on, in place of whatever was there."""
        self.mappings.append(Mapping(self.now, start, size, start * (path == "//anon"), 3, path))

    def allocate(self, start, size, site):
        """Allocates a heap block now, as --heap sees it. Any block in its way has been freed."""
        self.blocks.append(Block(self.now, start, size, site))

    def probe(self, line, threads, hits):
        """Watches the first four words of a line now."""
        self.probes.append(Probe(self.now, line, threads, hits))

    def phase(self, seconds, loops, waiting=()):
        """The threads in `loops` run theirs, in turns if the CPUs are too few. Others sleep."""
        queue, end = collections.deque(loops), self.now + round(seconds * 1e9)
        while self.now < end:
            until = min(end, self.now + TIME_SLICE) if len(queue) > self.cpus else end
            order = list(queue)
            running = self._run_at_once({thread: loops[thread] for thread in order[:self.cpus]})
            self.slices.append(Slice(self.now, until, running, [*order[self.cpus:], *waiting]))
            queue.rotate(-self.cpus)
            self.now = until

    def _run_at_once(self, loops):
        running = {}
        for pid in sorted({thread.pid for thread in loops}):
            threads = [thread for thread in loops if thread.pid == pid]
            together = tuple(loops[thread] for thread in threads)
            if together not in self._paces:
                self._paces[together] = paces_of(together, self.line_size)
            running.update(zip(threads, self._paces[together]))
        return running

    def share(self, start, size=64):
        """The true part of all time in user mode that goes to accesses to these bytes."""
        there = total = 0
        for piece in self.slices:
            for pace in piece.running.values():
                turns = (piece.end - piece.start) / pace.turn
                total += turns * (pace.turn - pace.loop.kernel)
                there += turns * sum(time * access.part_within(start, start + size)
                                     for time, access in zip(pace.times, pace.loop.accesses))
        return there / total

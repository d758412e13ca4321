"""The names of code: where perch finds symbols and source lines, and which files it refuses."""
import os
import pathlib
import random
import re
import shutil
import subprocess

import pytest

from harness import NOBODY
from naming import comments, compile_with, run
from stream import KERNEL, Stream

SPINS = {"in_program", "in_library", "private_to_library"}
BASE = 0x7F0000000000


def spin(flags="", compiler="gcc"):
    compile_with(f"{compiler} {flags} -DLIBRARY -shared -fPIC", "spin.c", output="libspin.so")
    return compile_with(f"{compiler} {flags} -L. -lspin -Wl,-rpath,$ORIGIN", "spin.c")


def record(perch, *command):
    perch("record", "-e", "cpu-clock:u", "-c", "200000", *command)


def script(perch, *options):
    """The function of each sample, and the warnings."""
    result = perch("script", "-F", "ip,sym", *options)
    return [line.split(None, 1)[1] for line in result.stdout.splitlines()], result.stderr


def spins(perch, *options):
    return SPINS & set(script(perch, *options)[0])


def lines(perch, *options):
    """The functions that have samples at the source line which a comment gives them."""
    output = perch("script", "-F", "ip,sym,srcline", *options).stdout
    marks = comments("spin.c")
    return {name for name, line in re.findall(r"(\w+)\n +(\S+)", output) if marks.get(line) == name}


def build_id(file):
    return re.search(r"Build ID: (\w+)", run("readelf", "-n", file))[1]


def debug_place(file):
    digits = build_id(file)
    return f"root/usr/lib/debug/.build-id/{digits[:2]}/{digits[2:]}.debug"


def move(file, to):
    pathlib.Path(to).parent.mkdir(parents=True, exist_ok=True)
    shutil.move(file, to)


def split_off_debug_file(file, to, link=True):
    run("objcopy", "--only-keep-debug", file, f"{file}.debug")
    run("objcopy", "--strip-all", *[f"--add-gnu-debuglink={file}.debug"] * link, file)
    move(f"{file}.debug", to)


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", ""),
    ("gcc", "-gdwarf-4 -fuse-ld=gold"),
    ("clang", "-gz"),
])
def test_functions_and_lines_of_a_program_and_its_library(user_perch, compiler, flags):
    if "gold" in flags:
        run("ld.gold", "--version")
    record(user_perch, spin(flags, compiler))
    assert lines(user_perch) == SPINS


def test_a_stripped_file_names_what_it_exports_and_nothing_else(perch):
    record(perch, spin("-s"))
    names, warnings = script(perch)
    assert SPINS & set(names) == {"in_library"}
    assert names.count("[unknown]") > names.count("in_library") / 4
    assert warnings == ""


@pytest.mark.parametrize("flags, place", [("", "libspin.so.debug"),
                                          ("-Wl,--build-id=none", ".debug/libspin.so.debug")])
def test_a_debug_file_is_found_by_its_link(perch, flags, place):
    program = spin(flags)
    split_off_debug_file("libspin.so", place)
    record(perch, program)
    assert lines(perch) == SPINS

    compile_with(f"gcc {flags} -O1 -DLIBRARY -shared -fPIC", "spin.c", output=place)
    names, warnings = script(perch)
    assert "private_to_library" not in names
    assert f"{place} is not used: it belongs to another build of libspin.so" in warnings


def test_symfs_has_the_files_and_their_debug_files(perch):
    record(perch, spin())
    split_off_debug_file("libspin.so", debug_place("libspin.so"), link=False)
    for file in "program", "libspin.so":
        move(file, f"root{os.getcwd()}/{file}")
    names, warnings = script(perch)
    assert not SPINS & set(names)
    assert warnings.count("are missing; --symfs") == 1
    assert lines(perch, "--symfs", "root") == lines(perch, "--symfs", "root/") == SPINS


def test_debug_information_that_dwz_has_pooled(perch):
    program = spin()
    shutil.copy("libspin.so", "twin.so")
    run("dwz", "-m", "pool.debug", "libspin.so", "twin.so")
    record(perch, program)
    assert lines(perch) == SPINS
    os.remove("pool.debug")
    assert lines(perch) == {"in_program"}
    assert ".gnu_debugaltlink" in perch("script", "-F", "ip,srcline").stderr


def test_a_file_of_another_build_is_never_used(perch):
    record(perch, spin())
    recorded = build_id("libspin.so")
    shutil.copy("libspin.so", "kept")
    compile_with("gcc -O1 -DLIBRARY -shared -fPIC", "spin.c", output="libspin.so")
    names, warnings = script(perch)
    assert SPINS & set(names) == {"in_program"}
    assert f"libspin.so is not used: its build id is not the recording's ({recorded})" in warnings

    move("kept", f"cache/.build-id/{recorded[:2]}/{recorded[2:]}/elf")
    assert spins(perch.under(env={"PERF_BUILDID_DIR": "cache"})) == SPINS


@pytest.fixture
def container(perch):
    """Records one path as two files: first the host's, then a container's, which stays alive."""
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("this user cannot create namespaces")
    for folder, flags in ("inside", ""), ("outside", "-Din_program=on_host -Din_library=also_host"):
        spin(flags)
        for file in "program", "libspin.so":
            move(file, f"{folder}/{file}")
    inner = "mount --bind inside outside && exec outside/program ready"
    outer = f"read go; outside/program; exec unshare -rm sh -c '{inner}'"
    with subprocess.Popen(["sh", "-c", outer],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        os.mkfifo("control")
        os.mkfifo("ack")
        recorder = perch.start("record", "-e", "cpu-clock:u", "-p", process.pid,
                               "--control", "fifo:control,ack")
        with open("control", "w", buffering=1) as control, open("ack") as ack:
            control.write("enable\n")
            ack.readline()
            process.stdin.write(b"go\n")
            process.stdout.readline()
            control.write("stop\n")
            recorder.communicate()
        yield process


def test_a_container_has_its_own_files(perch, container):
    assert SPINS | {"on_host", "also_host"} <= set(script(perch)[0])
    on_host = script(perch)[0].count("on_host")
    container.communicate()
    names, warnings = script(perch)
    assert "in_program" not in names and names.count("on_host") == on_host
    assert "outside/program is not used" in warnings


def sample_symbols(program, wanted):
    """Writes a recording with a sample inside each function whose mangled name matches."""
    stream = Stream()
    segment = re.search(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R E", run("readelf", "-lW", program))
    offset, start, size = (int(number, 16) for number in segment.groups())
    stream.map(1, BASE + start, size, program, offset)
    for address, name in re.findall(r"(\w+) \w+ [tTW] (.*)", run("nm", "-S", program)):
        if re.search(wanted, name):
            stream.sample(1, BASE + int(address, 16))
    stream.save()


def test_cxx_names(perch, build):
    sample_symbols(build("programs/names_elsewhere.cpp", "-shared", "-fPIC"), "accept")
    assert script(perch)[0] == ["store::Listener::accept"]
    assert script(perch, "--no-demangle")[0] == ["_ZN5store8Listener6acceptEv"]


@pytest.mark.parametrize("flags", ["", "-Csymbol-mangling-version=v0"])
def test_rust_names(perch, flags):
    sample_symbols(compile_with(f"rustc {flags}", "names.rs"), "5names7globals")
    assert script(perch)[0] == ["names::globals"]


def test_names_equal_those_of_perf(perch, perf):
    program = compile_with("g++ -std=c++17 -O0 -g0", "heap_containers.cpp")
    sample_symbols(program, "")
    ours, theirs = (tool("script", "-F", "ip,sym,symoff,dso").stdout for tool in (perch, perf))
    assert ours.count("\n") > 100
    assert ours == theirs


def test_a_plt_entry_is_named_after_its_target(perch):
    program = spin()
    entries = re.findall(r"(\w+) <(\w+@plt)>:", run("objdump", "-d", program))
    if os.uname().machine != "x86_64":
        pytest.skip("only the entries of x86-64 are named")
    stream = Stream()
    stream.map(1, BASE, 1 << 20, program)
    for address, _ in entries:
        stream.sample(1, BASE + int(address, 16))
    stream.save()
    assert script(perch)[0] == [name for _, name in entries] and len(entries) > 3


@pytest.fixture
def jit_map():
    """The map of a process that has samples at 0x1000, 0x1010 and 0x1020."""
    pid = 5000000 + os.getpid()
    stream = Stream()
    stream.map(pid, 0x1000, 0x1000, "//anon")
    for address in 0x1000, 0x1010, 0x1020:
        stream.sample(pid, address)
    stream.save()
    path = pathlib.Path(f"/tmp/perf-{pid}.map")
    yield path
    path.unlink(missing_ok=True)


@pytest.mark.parametrize("text", [
    "1000 10 old\n1010 8 Lcom/Queue;::push (int)\n1000 10 JS:*run a.js:1\n",
    "\ufeff0x1010 0x8 Lcom/Queue;::push (int)\r\n\r\nnonsense\r\n1000\t10  JS:*run a.js:1 ",
])
def test_a_jit_map_names_generated_code(perch, jit_map, text):
    jit_map.write_bytes(text.encode())
    expected = ["JS:*run a.js:1", "Lcom/Queue;::push (int)", "[unknown]"]
    assert script(perch) == (expected, "")
    move(jit_map, f"root{jit_map}")
    assert script(perch, "--symfs", "root")[0] == expected


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_jit_map_of_another_user_needs_force(perch, jit_map):
    jit_map.write_text("1000 10 run\n")
    os.chown(jit_map, NOBODY, NOBODY)
    names, warnings = script(perch)
    assert names[0] == "[unknown]" and "belongs to another user" in warnings
    assert script(perch, "-f")[0][0] == "run"


TEXT, MODULE = 0xFFFFFFFF81000000, 0xFFFFFFFFC0000000


def sample_kernel(text, *addresses, digits="ab" * 20):
    stream = Stream()
    stream.build_id("[kernel.kallsyms]", digits, KERNEL)
    stream.map(-1, text, 1 << 24, "[kernel.kallsyms]_text", text, KERNEL)
    stream.map(-1, MODULE, 1 << 12, "/lib/modules/snd-pcm.ko.xz", 0, KERNEL)
    for address in addresses:
        stream.sample(1, address, misc=KERNEL)
    stream.save()


@pytest.mark.parametrize("start, line_end", [("", "\n"), ("\ufeff", " \r\n")])
def test_kallsyms_names_a_kernel_that_has_moved_since(perch, start, line_end):
    pathlib.Path("kallsyms").write_bytes((start + line_end.join([
        f"{TEXT:x} T _text", f"{TEXT + 0x100:x} t __schedule_alias", f"{TEXT + 0x100:x} T schedule",
        f"{TEXT + 0x200:x} t idle", f"{MODULE:x} t play\t[snd_pcm]", ""])).encode())
    moved = TEXT + (2 << 20)
    sample_kernel(moved, moved + 0x1FF, moved + 0x200, MODULE + 4)
    assert script(perch, "--kallsyms", "kallsyms") == (["schedule", "idle", "play"], "")
    names, warnings = script(perch)
    assert set(names) == {"[unknown]"} and "the recording is of another kernel" in warnings

    move("kallsyms", f"cache/.build-id/ab/{'ab' * 19}/kallsyms")
    assert script(perch.under(env={"PERF_BUILDID_DIR": "cache"}))[0][0] == "schedule"


@pytest.mark.parametrize("order", ["by address", "by name", "with the last two swapped"])
def test_every_address_of_a_long_kallsyms_has_its_symbol(perch, order):
    choice = random.Random(14)
    lines, expected, address = [f"{0:016x} A fixed", f"{TEXT:016x} T _text"], {}, TEXT
    for number in range(2000):
        address += 16
        lines += [f"{address:016x} t __alias{number}"] * choice.randrange(2)
        lines += [f"{address:016x} T name{number}"]
        lines += [f"{address + 4:016x} {choice.choice(['t $x', 'a absolute'])}"] * (number % 2)
        expected.update({address: f"name{number}", address + 15: f"name{number}"})
    lines[-2:] = lines[:-3:-1] if "swapped" in order else lines[-2:]
    lines += [f"{MODULE:016x} t play\t[snd_pcm]"]
    expected[MODULE + 4] = "play"
    if order == "by name":
        lines.sort(key=lambda line: line.split()[2][::-1])
    pathlib.Path("kallsyms").write_text("\n".join(lines))
    sample_kernel(TEXT, *expected)
    assert script(perch, "--kallsyms", "kallsyms") == (list(expected.values()), "")


def test_vmlinux_must_be_the_recorded_one(perch):
    image = compile_with(f"gcc -DLIBRARY -nostdlib -static -fPIC -Wl,-Ttext={TEXT:#x},-e0,"
                         f"--defsym=_text=in_library", "spin.c")
    address = int(re.search(r"(\w+) T in_library", run("nm", image))[1], 16)
    sample_kernel(address + (2 << 20), address + (2 << 20) + 1, digits=build_id(image))
    assert script(perch, "-k", image) == (["in_library"], "")
    move(shutil.copy(image, "copy"), debug_place(image))
    assert script(perch, "--symfs", "root") == (["in_library"], "")

    sample_kernel(address, address)
    names, warnings = script(perch, "-k", image)
    assert names == ["[unknown]"] and "its build id is not the recording's" in warnings


def test_the_running_kernel_is_named(perch):
    with open("/proc/kallsyms") as table:
        if os.geteuid() != 0 or int(table.readlines(1 << 16)[-1].split()[0], 16) == 0:
            pytest.skip("this user cannot see the kernel's addresses")
    command = "dd", "if=/dev/zero", "of=/dev/null", "bs=1", "count=100k"
    perch("record", "-e", "cpu-clock:k", *command)
    names, warnings = script(perch)
    assert any(name.endswith(("_read", "_write")) or "syscall" in name for name in names)
    assert warnings == ""

    perch("record", "-e", "cpu-clock", "-g", *command)
    chains = perch("script", "-i", "perf.data").stdout
    assert re.search(r"\n\t *\w+ \w+\+0x\w+ \(\[kernel", chains)


def sample_in_running_kernel():
    """Writes a recording with a sample in `schedule`. Returns kallsyms and the build id."""
    with open("/proc/kallsyms") as table:
        live = {words[2]: int(words[0], 16) for words in map(str.split, table)}
    if not live["schedule"]:
        pytest.skip("this user cannot see the kernel's addresses")
    notes = pathlib.Path("/sys/kernel/notes").read_bytes()
    digits = re.search(rb"(?s)\x14\0\0\0\x03\0\0\0GNU\0(.{20})", notes)[1].hex()
    stream = Stream()
    stream.build_id("[kernel.kallsyms]", digits, KERNEL)
    stream.map(-1, live["_stext"], 1 << 30, "[kernel.kallsyms]_stext", live["_stext"], KERNEL)
    stream.sample(1, live["schedule"] + 1, misc=KERNEL)
    stream.save()
    return live, digits


@pytest.mark.parametrize("moved, name", [(0, "copied"), (2 << 20, "schedule"), (None, "schedule")])
def test_perfs_copy_of_kallsyms_is_used_only_if_it_is_of_the_recorded_boot(perch, moved, name):
    live, digits = sample_in_running_kernel()
    pathlib.Path("kallsyms").write_text("".join(
        f"{0 if moved is None else live[real] + moved:016x} T {shown}\n"
        for real, shown in (("_stext", "_stext"), ("schedule", "copied"))))
    move("kallsyms", f"cache/.build-id/{digits[:2]}/{digits[2:]}/kallsyms")
    assert script(perch.under(env={"PERF_BUILDID_DIR": "cache"})) == ([name], "")


def test_fork_copies_the_mappings_and_exec_drops_them(perch):
    stream = Stream()
    stream.map(1, BASE, 0x3000, "/parent")
    stream.fork(2, 2, parent=1)
    stream.fork(1, 3, parent=1)
    stream.map(1, BASE + 0x1000, 0x1000, "/later")
    for pid, tid, page in (1, 1, 0), (1, 3, 1), (1, 1, 2), (2, 2, 1):
        stream.sample(pid, BASE + page * 0x1000, tid)
    stream.name(2, "other", by_exec=True)
    stream.sample(2, BASE)
    stream.save()
    assert re.findall(r"\((.*)\)", perch("script", "-F", "ip,dso").stdout) == [
        "/parent", "/later", "/parent", "/parent", "[unknown]"]


def test_a_path_that_is_no_elf_file_gives_no_names(perch):
    os.mkfifo("fifo")
    whole = pathlib.Path(spin()).read_bytes()
    pathlib.Path("cut").write_bytes(whole[:200])
    pathlib.Path("text").write_text("hello\n")
    stream = Stream()
    for name in "fifo", "cut", "text", ".":
        stream.map(1, BASE, 1 << 20, os.path.abspath(name))
        stream.sample(1, BASE + 0x1100)
    stream.save()
    assert script(perch)[0] == ["[unknown]"] * 4

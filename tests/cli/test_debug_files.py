"""The debug information of distributions: debuginfod, .gnu_debugdata and .dwp packages."""
import ctypes.util
import http.server
import os
import pathlib
import threading

import pytest

from naming import comments, compile_with, label, needs_timer, row_of_each_line, run, sampled
from test_symbols import SPINS, build_id, lines, move, record, script, spin, split_off_debug_file


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.server.stalls:
            self.server.ended.wait()
            return
        content = self.server.files.get(self.path)
        self.send_response(200 if content else 404)
        self.send_header("Content-Length", len(content or b""))
        self.end_headers()
        self.wfile.write(content or b"")

    def log_message(self, *_):
        pass


class Server(http.server.ThreadingHTTPServer):
    """A debuginfod server on loopback."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.requests, self.stalls, self.ended = {}, [], False, threading.Event()

    def offer(self, kind, file, content=None):
        self.files[f"/buildid/{build_id(file)}/{kind}"] = content or pathlib.Path(file).read_bytes()

    def client(self, perch, **env):
        return perch.under(env={"DEBUGINFOD_URLS": f"http://127.0.0.1:{self.server_port}",
                                "XDG_CACHE_HOME": os.path.abspath("cache"), "HOME": os.getcwd(),
                                "no_proxy": "127.0.0.1", **env})


@pytest.fixture
def server():
    if not ctypes.util.find_library("debuginfod"):
        pytest.skip("libdebuginfod is not installed")
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.ended.set()
        server.shutdown()


@pytest.fixture
def stripped(perch):
    """A recording of a program whose library has lost its debug information to `elsewhere`."""
    program = spin()
    split_off_debug_file("libspin.so", "elsewhere", link=False)
    record(perch, program)


def test_a_debug_file_is_fetched_once(perch, server, stripped):
    server.offer("debuginfo", "elsewhere")
    assert lines(perch) == {"in_program"}
    assert lines(server.client(perch)) == SPINS
    assert pathlib.Path(f"cache/debuginfod_client/{build_id('elsewhere')}/debuginfo").exists()
    assert f"/buildid/{build_id('program')}/debuginfo" not in server.requests

    server.files.clear()
    assert lines(server.client(perch)) == SPINS
    assert script(server.client(perch))[1] == ""


def test_a_missing_library_is_fetched(perch, server, stripped):
    server.offer("debuginfo", "elsewhere")
    server.offer("executable", "libspin.so")
    os.remove("libspin.so")
    assert lines(server.client(perch)) == SPINS


def test_a_served_file_of_another_build_is_not_used(perch, server, stripped):
    server.offer("debuginfo", "elsewhere", pathlib.Path("program").read_bytes())
    names, warnings = script(server.client(perch))
    assert "private_to_library" not in names
    assert "debuginfod sent a file that is not that of libspin.so" in warnings


def test_a_server_that_hangs_is_asked_once(perch, server):
    record(perch, spin("-s"))
    server.stalls = True
    names, warnings = script(server.client(perch, DEBUGINFOD_TIMEOUT=1))
    assert "in_library" in names
    assert warnings.count("debuginfod took too long") == 1
    assert len(server.requests) <= 1


@needs_timer
def test_recording_asks_no_server(perch, server):
    server.client(perch)("c2c", "record", "--source", "timer", spin("-s"))
    assert server.requests == []


def test_gnu_debugdata_has_the_symbols_that_are_not_exported(perch):
    program = spin()
    run("objcopy", "--only-keep-debug", "libspin.so", "mini")
    run("objcopy", "--strip-all", "--keep-symbol=private_to_library", "mini")
    run("xz", "mini")
    run("objcopy", "--strip-all", "--add-section", ".gnu_debugdata=mini.xz", "libspin.so")
    record(perch, program)
    assert SPINS <= set(script(perch)[0])

    pathlib.Path("cut").write_bytes(pathlib.Path("mini.xz").read_bytes()[:-40])
    run("objcopy", "--update-section", ".gnu_debugdata=cut", "libspin.so")
    assert SPINS - set(script(perch)[0]) == {"private_to_library"}


def pack(packer):
    run(packer, "first.dwo", "second.dwo", "-o", "names.dwp")
    for file in pathlib.Path().glob("*.dwo"):
        file.unlink()


def packaged(compiler, packer, source):
    """The unit of `source` comes second, so that none of its parts starts a section."""
    pathlib.Path("first.c").write_text("struct other { long a, b; } other;\n"
                                       "long sum(long n) { return n ? other.a + sum(n - 1) : 0; }")
    run(*compiler.split(), "-g", "-gsplit-dwarf", "-c", "first.c")
    compile_with(f"{compiler} -gsplit-dwarf -c", source, output="second.o")
    run(compiler.split()[0], "-pthread", "first.o", "second.o", "-o", "names")
    pack(packer)
    return os.path.abspath("names")


@needs_timer
@pytest.mark.parametrize("compiler, packer, source", [("gcc -gdwarf-4", "dwp", "names.c"),
                                                      ("clang", "llvm-dwp", "pointers.c")])
def test_a_package_has_the_split_units(perch, compiler, packer, source):
    expected = comments(source)
    rows = row_of_each_line(sampled(perch, packaged(compiler, packer, source)))
    assert {line: label(rows[line]) for line in expected if line in rows} == expected


@needs_timer
@pytest.mark.parametrize("compiler, packer", [("g++ -gdwarf-4", "dwp"), ("clang++", "llvm-dwp"),
                                              ("clang++ -gdwarf-4", "llvm-dwp"), ("g++ -gz", None),
                                              ("g++ -gdwarf-4", None), ("clang++", None)])
def test_split_type_units(perch, compiler, packer):
    """A packer keeps the first of equal types, so names.cpp then uses some of the other's."""
    flags = "-std=c++17 -gsplit-dwarf -fdebug-types-section -c"
    compile_with(f"{compiler} {flags}", "names_elsewhere.cpp", output="first.o")
    compile_with(f"{compiler} {flags}", "names.cpp", output="second.o")
    run(compiler.split()[0], "-pthread", "first.o", "second.o", "-o", "names")
    if packer:
        pack(packer)
    expected = comments("names.cpp")
    rows = row_of_each_line(sampled(perch, "./names"))
    assert {line: label(rows[line]) for line in expected if line in rows} == expected
    assert "store::Listener" in {row["type"] for row in rows.values()}


@needs_timer
def test_a_package_of_another_build_is_not_used(perch):
    packaged("gcc -gdwarf-4", "dwp", "pointers.c")
    move("names.dwp", "old.dwp")
    program = packaged("gcc -gdwarf-4", "dwp", "names.c")
    move("old.dwp", "names.dwp")
    result = perch("mem", "--source", "timer", "-F", 2000, program)
    assert "no .dwp package beside it has them" in result.stderr
    assert "server.writes" not in result.stdout

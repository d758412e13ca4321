"""perch's own cache: it changes no answer, whatever is in it, and stays within its limit."""
import os
import pathlib

import pytest

from harness import NOBODY, needs_root
from naming import run
from test_symbols import (SPINS, lines, record, sample_in_running_kernel, script, spin,
                          split_off_debug_file)

CACHE = pathlib.Path("cache")


def kept(kind):
    return sorted(CACHE.glob(f"{kind}-*.perch-cache"))


@pytest.fixture
def cached(perch):
    """perch with a cache, and a recording of a library with a large, compressed debug file."""
    pathlib.Path("types.h").write_text("".join(f"struct t{i} {{ int m; }};\n" for i in range(4000)))
    program = spin("-include types.h -fno-eliminate-unused-debug-types -gz")
    split_off_debug_file("libspin.so", "libspin.so.debug")
    record(perch, program)
    return perch.under(env={"PERCH_CACHE_DIR": CACHE})


def test_a_debug_file_is_inflated_once_and_a_program_is_not_kept(cached):
    assert lines(cached) == SPINS
    first = {file: file.stat().st_ino for file in kept("dwarf")}
    assert lines(cached) == SPINS
    assert {file: file.stat().st_ino for file in kept("dwarf")} == first

    def is_kept(file):
        run("objcopy", "--decompress-debug-sections", file, "plain")
        run("objcopy", "--dump-section", ".debug_info=info", "plain")
        return pathlib.Path("info").read_bytes() in map(pathlib.Path.read_bytes, first)

    assert is_kept("libspin.so.debug") and not is_kept("program")


@pytest.mark.parametrize("damage", [lambda whole: whole[:100], lambda whole: bytes(len(whole))])
def test_a_damaged_file_is_made_again(cached, damage):
    lines(cached)
    whole = {file: file.read_bytes() for file in kept("dwarf")}
    for file, content in whole.items():
        file.write_bytes(damage(content))
    assert lines(cached) == SPINS
    assert whole and whole == {file: file.read_bytes() for file in kept("dwarf")}


def test_the_longest_unused_files_make_room_and_no_others(cached):
    CACHE.mkdir()
    for age, name in enumerate(["new.perch-cache", "old.perch-cache", "mine"], start=1):
        with open(CACHE / name, "wb") as file:
            file.truncate(200 << 20)
        os.utime(CACHE / name, (1e9 - age, 1e9 - age))
    assert lines(cached) == SPINS
    assert set(CACHE.iterdir()) - set(kept("dwarf")) == {CACHE / "new.perch-cache", CACHE / "mine"}


def test_a_file_that_cannot_be_written_leaves_nothing(cached):
    assert lines(cached.under("prlimit", "--fsize=1000")) == SPINS
    assert not list(CACHE.iterdir())


@pytest.mark.parametrize("variable, folder",
                         [("HOME", ".cache/perch"), ("XDG_CACHE_HOME", "perch")])
def test_it_lies_in_the_users_cache_folder(cached, variable, folder):
    CACHE.mkdir()
    lines(cached.under("env", "-i", f"{variable}={CACHE.resolve()}"))
    assert list((CACHE / folder).iterdir())
    assert not any(path.stat().st_mode & 0o077 for path in CACHE.rglob("*"))


def test_another_users_home_is_left_alone(cached):
    needs_root()
    CACHE.mkdir()
    os.chown(CACHE, NOBODY, NOBODY)
    assert lines(cached.under("env", "-i", f"HOME={CACHE.resolve()}")) == SPINS
    assert not list(CACHE.iterdir())


def test_kallsyms_is_kept_for_its_boot(perch):
    sample_in_running_kernel()
    cached = perch.under(env={"PERCH_CACHE_DIR": CACHE})
    assert script(cached) == (["schedule"], "")

    [copy] = kept("kallsyms")
    copy.write_text(copy.read_text().replace(" schedule\n", " copied\n"))
    assert script(cached) == (["copied"], "")
    copy.rename(CACHE / "kallsyms-of-another-boot.perch-cache")
    assert script(cached) == (["schedule"], "")

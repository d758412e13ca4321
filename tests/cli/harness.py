"""Runs perch and perf for the command-line tests."""
import atexit
import functools
import os
import pathlib
import shutil
import subprocess
import tempfile

import pytest

TESTS = pathlib.Path(__file__).resolve().parent.parent
ROOT = TESTS.parent
SHARED = ROOT.parent / "shared"
PERCH = pathlib.Path(os.environ.get("PERCH", ROOT / "build" / "perch")).resolve()
NOBODY = 65534
SANITIZER_STATUS = 86

ENVIRONMENT = {
    "LC_ALL": "C",
    "DEBUGINFOD_URLS": "",
    "PERF_CONFIG": "/dev/null",
    "PERF_BUILDID_DIR": "/dev/null",
    "PERCH_CACHE_DIR": "",
    # The simulated PMU is preloaded, so it comes before the sanitizer's library.
    "ASAN_OPTIONS": f"verify_asan_link_order=0:exitcode={SANITIZER_STATUS}",
    "UBSAN_OPTIONS": f"print_stacktrace=1:exitcode={SANITIZER_STATUS}",
}


def needs_root():
    if os.geteuid() != 0:
        pytest.skip("counting in the kernel or on whole CPUs needs root")


@functools.cache
def simulated_pmu():
    """What simpmu-run puts into the environment, built once for all tests."""
    source = TESTS / "tools" / "simpmu"
    folder = tempfile.mkdtemp(prefix="perch-simpmu-")
    atexit.register(shutil.rmtree, folder)
    os.chmod(folder, 0o755)
    subprocess.run(["cc", "-O1", "-U_FORTIFY_SOURCE", "-shared", "-fPIC", "-pthread",
                    "-o", f"{folder}/simpmu.so", *source.glob("*.c"), "-ldl"], check=True)
    subprocess.run([source / "mksysfs", f"{folder}/sys"], check=True)
    return {
        "SYSFS_PATH": f"{folder}/sys",
        "PERF_CPUID": "GenuineIntel-6-55-4",
        "SIMPMU_TABLE": shutil.copy(source / "skx.table", folder),
        "LD_PRELOAD": f"{folder}/simpmu.so",
    }


class Tool:
    """A program, called with its arguments: tool("stat", "true", status=0)."""

    def __init__(self, argv, env=None, **options):
        self.argv = list(argv)
        self.env = env or {}
        self.options = options

    def under(self, *prefix, env=None):
        """The same tool, started through another program or with more variables."""
        return Tool([*prefix, *self.argv], {**self.env, **(env or {})}, **self.options)

    def simulated(self, **env):
        """The same tool on the simulated PMU. tools/simpmu/simpmu.c lists the variables."""
        return self.under(env={**simulated_pmu(), **env})

    def _arguments(self, args, env, options):
        variables = {**os.environ, **ENVIRONMENT, **self.env, **(env or {})}
        return {
            "args": [str(word) for word in (*self.argv, *args)],
            "env": {name: str(value) for name, value in variables.items()},
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "text": True,
            **self.options,
            **options,
        }

    def start(self, *args, env=None, **options):
        return subprocess.Popen(**self._arguments(args, env, options))

    def __call__(self, *args, status=0, env=None, timeout=300, **options):
        """Runs to the end, and checks the exit status unless it is None."""
        result = subprocess.run(timeout=timeout, **self._arguments(args, env, options))
        assert result.returncode != SANITIZER_STATUS, result.stderr
        assert status in (None, result.returncode), f"exit {result.returncode}: {result.stderr}"
        return result

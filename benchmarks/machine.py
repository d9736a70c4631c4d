"""Give every library the same CPUs and allocator, and describe what they ran on."""

import contextlib
import ctypes
import os
import platform
import time
from pathlib import Path

import restride as rs

# malloc takes a block this large from the system every time.
FRESH_PAGES_FROM = 32 << 20

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def use_threads(threads: int) -> None:
    """Call this before importing a peer: most size their pools once, from the environment."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-threads:])
    for variable in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "POLARS_MAX_THREADS", "NPROC"):
        os.environ[variable] = str(threads)
    rs.set_num_threads(threads)


def reset_allocator() -> None:
    """Make page faults depend on a result's size, and not on what ran before it.

    glibc raises its threshold for fresh pages as it sees large blocks freed, up to 32 MiB, and
    returns the top of the heap to the system at times that depend on every earlier allocation.
    """
    if _GLIBC:
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, FRESH_PAGES_FROM)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 1 << 30)
        _GLIBC.malloc_trim(0)


def wait_for_idle_workers() -> None:
    """Let the last contender's threads stop spinning, so that the next has every core."""
    for _ in range(50):
        before = time.process_time()
        time.sleep(0.002)
        if time.process_time() - before < 0.0005:
            return


def describe() -> dict[str, str]:
    caches = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*")
    sizes = [
        f"L{_read(cache / 'level')} {_read(cache / 'size')}"
        for cache in sorted(caches)
        if _read(cache / "type") != "Instruction"
    ]
    return {
        "Processor": _processor(),
        "CPUs": str(os.cpu_count()),
        "Caches": ", ".join(sizes) or "unknown",
        "System": " ".join([platform.system(), platform.machine(), *platform.libc_ver()]).strip(),
        "Transparent huge pages": _read(Path("/sys/kernel/mm/transparent_hugepage/enabled"))
        .partition("[")[2]
        .partition("]")[0]
        or "unknown",
        "Python": platform.python_version(),
    }


def _processor() -> str:
    lines = (line.partition(":") for line in _read(Path("/proc/cpuinfo")).splitlines())
    fields = {key.strip(): value.strip() for key, _, value in lines}
    if "model name" not in fields or "cpu family" not in fields:
        return platform.processor() or platform.machine()
    return f"{fields['model name']} (family {fields['cpu family']}, model {fields['model']})"


def _read(path: Path) -> str:
    with contextlib.suppress(OSError):
        return path.read_text().strip()
    return ""

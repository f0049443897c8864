"""Measure the memory that is available and in use, and tune the allocator."""

import ctypes
import mmap
import re
import sys
import weakref
from contextlib import suppress
from pathlib import Path

from kolokat.errors import UsageError

LEAST_BUDGET = 500_000_000
_SIZE = re.compile(r"\s*([0-9]+(?:[.,][0-9]+)?)\s*(?:([kmgt])(i?))?b?\s*", re.IGNORECASE)
_CGROUPS, _OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# Options of glibc's allocator.
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENAS = -1, -3, -8
_mapped: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()


def parse_budget(budget: int | str) -> int:
    """Parse a number of bytes, or a size such as 4GB or 512MiB."""
    found = _SIZE.fullmatch(str(budget))
    if not found:
        raise UsageError("runtime.not-a-size", value=budget)
    power = " kmgt".index((found[2] or " ").lower())
    size = int(float(found[1].replace(",", ".")) * (1024 if found[3] else 1000) ** power)
    if size < LEAST_BUDGET:
        raise UsageError("runtime.too-little-memory", value=budget, megabytes=LEAST_BUDGET // 10**6)
    return size


def in_use() -> int:
    import psutil

    return int(psutil.Process().memory_info().rss)


def default_budget() -> int:
    """Most of what this process could have without swapping, or being killed by its container."""
    import psutil

    return int(0.8 * (in_use() + min([psutil.virtual_memory().available, *_left_in_containers()])))


def _left_in_containers() -> list[int]:
    left = []
    with suppress(OSError):
        for line in _OWN_GROUPS.read_text("utf-8", "surrogateescape").splitlines():
            _, controllers, group = line.split(":", 2)
            own = Path(group.lstrip("/"))
            limit, used = ("memory.limit_in_bytes", "total_rss") if controllers else ("memory.max", "anon")
            for folder in (own, *own.parents) if controllers in ("", "memory") else ():
                # A group without a limit has no such file, or says "max".
                with suppress(OSError, ValueError, KeyError):
                    place = _CGROUPS / controllers / folder
                    figures = dict(map(str.split, (place / "memory.stat").read_text("ascii").splitlines()))
                    left.append(int((place / limit).read_text("ascii")) - int(figures[used]))
    return left


def mapped(path: Path) -> mmap.mmap:
    """Map a file. Its pages take memory only from their use until the next `release`."""
    with path.open("rb") as file:
        _mapped.add(found := mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    return found


def reuse_freed() -> None:
    """Keep large temporaries in one heap for all threads: fetching each anew from the system takes a tenth of a job.

    This holds for the whole process, so it is for the command and for a cluster's workers, not for the library.
    """
    if sys.platform == "linux":
        with suppress(AttributeError):
            for option, size in ((_TRIM_THRESHOLD, 1 << 28), (_MMAP_THRESHOLD, 1 << 25), (_ARENAS, 1)):
                ctypes.CDLL(None).mallopt(option, size)


def release() -> None:
    """Return freed memory to the system. NumPy and Polars each have a heap, and neither can use the other's."""
    if sys.platform == "linux":
        for each in list(_mapped):
            each.madvise(mmap.MADV_DONTNEED)
        # Only glibc has it, and only glibc needs it.
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)

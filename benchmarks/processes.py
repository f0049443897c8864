"""Time whole processes, and measure their peak memory. For Linux and macOS."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

KOLOKAT = str(Path(sys.executable).with_name("kolokat"))


def measure(command, *, quiet=False):
    """Seconds, and the peak of resident memory in MB."""
    start = time.perf_counter()
    notes = subprocess.DEVNULL if quiet else None
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=notes)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def compare(jobs, repeats):
    """Print each job's medians, and their ratios to the first job's. The jobs take turns, so noise hits all alike."""
    rounds = [[measure(command) for command in jobs.values()] for _ in range(repeats)]
    medians = [[statistics.median(each) for each in zip(*runs, strict=True)] for runs in zip(*rounds, strict=True)]
    for name, (seconds, peak) in zip(jobs, medians, strict=True):
        ratios = f"{seconds / medians[0][0]:6.2f}x time {peak / medians[0][1]:5.2f}x memory"
        print(f"{name:28} {seconds:7.2f} s {peak:6.0f} MB {ratios}", flush=True)

"""Timing and printing, for all the benchmarks."""

import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ONOMA = Path(sys.executable).with_name("onoma")

# A child inherits its parent's peak memory, so a small process stands between the benchmark and the command.
_GO_BETWEEN = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, usage.ru_maxrss, usage.ru_utime + usage.ru_stime)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    cpu_seconds: float

    def __str__(self):
        """Show the CPU time, which depends least on what else the machine is doing, and the memory."""
        return f"{self.cpu_seconds:.{self.cpu_seconds < 10:d}f} s, {self.megabytes:,.0f} MB"


def run_measured(*command):
    """Give the wall time, the peak memory and the CPU time of a command."""
    done = subprocess.run([sys.executable, "-c", _GO_BETWEEN, *command], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    seconds, peak, cpu = map(float, done.stdout.split())
    return Cost(seconds, peak / (1e6 if sys.platform == "darwin" else 1e3), cpu)


def cpu_seconds(function, *arguments):
    """Of all threads together."""
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


def print_table(header, rows):
    for cells in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, [*cells, *[""] * (len(header) - len(cells))])) + " |")
    print(flush=True)

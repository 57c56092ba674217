"""Speed and memory of `onoma harvest` on generated dumps, against a plain `json.loads` loop.

python benchmarks/harvest.py [--megabytes 2000] [--folder DIR]
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
import psutil
from harvest_dump import CLASS_WEIGHTS, write_dump
from isal import igzip
from measuring import ONOMA, print_table

# What the projection assumes of the full dump.
FULL_ENTITIES = 120_000_000
FULL_EDGES = 5_000_000
PLAIN_LOOP = """
import gzip, json, sys
for line in (gzip.open if sys.argv[1].endswith(".gz") else open)(sys.argv[1], "rb"):
    if len(line) > 2:
        json.loads(line.rstrip(b",\\n"))
"""


def children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(*command):
    """Wall seconds, CPU seconds, and the peak of the resident megabytes of all its processes together."""
    cpu_before, started, peak = children_cpu_seconds(), time.perf_counter(), 0
    process = psutil.Popen(command, stderr=subprocess.PIPE, text=True)
    while process.poll() is None:
        try:
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.05)
    if process.returncode:
        sys.exit(process.stderr.read())
    return time.perf_counter() - started, children_cpu_seconds() - cpu_before, peak / 1e6


def write_full_graph(path):
    """The worst case for memory: every class is two steps under a listed one."""
    classes = np.arange(FULL_EDGES) + 10**8
    superclasses = classes % 1000 + 10**8
    superclasses[:1000] = np.resize(list(CLASS_WEIGHTS)[:-1], 1000)
    edges = pl.DataFrame({"class": classes, "superclass": superclasses})
    edges.select(pl.format("Q{}", heading).alias(heading) for heading in edges.columns).write_parquet(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=2000, help="the larger dump; the other is a tenth")
    parser.add_argument("--folder", help="where to write the dumps for the time of the run")
    arguments = parser.parse_args()
    rows, costs = [], {}
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        for megabytes in (arguments.megabytes // 10, arguments.megabytes):
            plain, packed = Path(folder, "dump.json"), Path(folder, "dump.json.gz")
            entities = write_dump(plain, megabytes * 10**6)
            with plain.open("rb") as source, igzip.open(packed, "wb") as target:
                target.writelines(iter(lambda: source.read(1 << 20), b""))
            for form, dump in (("plain", plain), ("gzip", packed)):
                loop_wall, loop_cpu, _ = measure(sys.executable, "-c", PLAIN_LOOP, dump)
                wall, cpu, memory = measure(ONOMA, "harvest", dump, "-o", Path(folder, "names.parquet"))
                costs.setdefault(form, []).append((entities, wall, cpu))
                seconds = (f"{figure:.1f}" for figure in (loop_wall, loop_cpu, wall, cpu))
                ratios = (f"{loop_wall / wall:.1f}", f"{loop_cpu / cpu:.1f}")
                rows.append(
                    [f"{megabytes:,} MB, {form}", f"{entities:,}", *seconds, *ratios, f"{memory:.0f}"]
                )
        write_full_graph(edges := Path(folder, "edges.parquet"))
        write_dump(plain, arguments.megabytes * 10**5)
        graph_cost = measure(
            ONOMA, "harvest", plain, "--subclasses", edges, "-o", Path(folder, "names.parquet")
        )
    header = "Dump|Entities|Loop, wall s|Loop, CPU s|Harvest, wall s|Harvest, CPU s|Times as fast|By CPU|MB"
    print_table(header.split("|"), rows)
    print(
        "The smaller dump with {:,} edges: {:.1f} s, {:.1f} CPU s, {:,.0f} MB".format(FULL_EDGES, *graph_cost)
    )
    for form, (small, large) in costs.items():
        wall, cpu = ((large[at] - small[at]) / (large[0] - small[0]) * FULL_ENTITIES / 3600 for at in (1, 2))
        print(f"Projected for {FULL_ENTITIES:,} entities, {form}: {wall:.1f} h, {cpu:.1f} CPU h")


if __name__ == "__main__":
    main()

"""Fuzz onoma, with its kernels built under AddressSanitizer. It needs clang and the fuzz extra."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / "build" / "fuzz"
TARGETS = ("names", "tagger", "training", "models", "corpora", "templates", "tables")
SANITISERS = "-fsanitize=address,fuzzer-no-link"


def build():
    """A copy of the package with instrumented kernels."""
    site = WORK / "site"
    shutil.rmtree(site, ignore_errors=True)
    shutil.copytree(ROOT / "src/onoma", site / "onoma", ignore=shutil.ignore_patterns("*.so"))
    compiler = {"CC": "clang", "LDSHARED": "clang -shared", "CFLAGS": SANITISERS}
    command = ["setup.py", "--quiet", "build_ext", "--build-lib", site, "--build-temp", WORK / "objects"]
    subprocess.run([sys.executable, *command], cwd=ROOT, env=os.environ | compiler, check=True)
    return site


def fuzz(target, seconds, site):
    import atheris

    found = WORK / target
    (found / "inputs").mkdir(parents=True, exist_ok=True)
    environment = {
        "LD_PRELOAD": str(Path(atheris.path(), "asan_with_fuzzer.so")),
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1",
        "PYTHONMALLOC": "malloc",  # so that a read past the end of a string is seen
        "PYTHONPATH": str(site),
    }
    options = [f"-max_total_time={seconds}", "-max_len=4096", "-timeout=30", "-rss_limit_mb=4096"]
    command = [ROOT / "fuzz/driver.py", target, "inputs", *options, "-print_final_stats=1"]
    with (log := found / "log").open("wb") as file:
        done = subprocess.run(
            [sys.executable, *command], cwd=found, env=os.environ | environment, stdout=file, stderr=file
        )
    runs = re.findall(r"number_of_executed_units: (\d+)", log.read_text("utf-8", "replace"))
    print(
        f"{target}: " + (f"FAILED, see {log}" if done.returncode else f"{int(runs[-1]):,} inputs"), flush=True
    )
    return done.returncode


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", action="append", choices=TARGETS, help="may be repeated; by default all")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="targets at a time")
    arguments = parser.parse_args()
    run = partial(fuzz, seconds=arguments.seconds, site=build())
    with ThreadPoolExecutor(arguments.jobs) as pool:
        sys.exit(any(list(pool.map(run, arguments.target or TARGETS))))

"""Load on `onoma serve`: python benchmarks/serve.py [--seconds 60] [--clients 32]"""

import argparse
import asyncio
import csv
import json
import random
import re
import statistics
import subprocess
import time
from itertools import cycle
from pathlib import Path

import psutil
from measuring import ONOMA, print_table

import onoma

BATCH = 1000
LIBRARY_SECONDS = 3
MEMORY_SAMPLES = 6


def name_batches(count=100):
    """Two names' words mixed, so that few repeat and the processor's caches get no unfair help."""
    with Path(__file__).with_name("messy-names.tsv").open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader((line for line in file if not line.startswith("#")), delimiter="\t")
        names = [row["name"].split() for row in rows if row["name"].strip()]
    draw = random.Random(0)
    return [
        [" ".join([draw.choice(names)[0], *draw.choice(names)[1:]]) for _ in range(BATCH)]
        for _ in range(count)
    ]


def library_speed(model, batches):
    """Names a second, and a second of CPU, of the library's fastest call."""
    started, cpu_started = time.perf_counter(), time.process_time()
    for done, batch in enumerate(cycle(batches), start=1):
        model.predict(batch)
        if (seconds := time.perf_counter() - started) > LIBRARY_SECONDS:
            return done * BATCH / seconds, done * BATCH / (time.process_time() - cpu_started)


def http_request(batch):
    body = json.dumps({"names": batch}, ensure_ascii=False).encode()
    head = "POST /v1/classify HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body


async def client(port, requests, deadline, latencies, errors):
    """Bare sockets, since an HTTP library would take more of the shared cores than the server does."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=1 << 20)
    try:
        while (started := time.perf_counter()) < deadline:
            writer.write(next(requests))
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            if head.startswith(b"HTTP/1.1 200") and body.count(b'"confidence"') == BATCH:
                latencies.append(time.perf_counter() - started)
            else:
                errors.append(head)
    except (OSError, EOFError) as error:
        errors.append(error)
    writer.close()


async def load(server, port, batches, clients, seconds):
    requests, latencies, errors, megabytes = cycle(list(map(http_request, batches))), [], [], []
    started, cpu_started = time.perf_counter(), sum(server.cpu_times()[:2])
    async with asyncio.TaskGroup() as tasks:
        for _ in range(clients):
            tasks.create_task(client(port, requests, started + seconds, latencies, errors))
        for _ in range(MEMORY_SAMPLES):
            await asyncio.sleep(seconds / MEMORY_SAMPLES)
            megabytes.append(server.memory_info().rss / 1e6)
    spent = time.perf_counter() - started, sum(server.cpu_times()[:2]) - cpu_started
    return [len(latencies) * BATCH / each for each in spent], latencies, errors, megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--clients", type=int, default=32)
    options = parser.parse_args()
    model, batches = onoma.NameClassifier.load(), name_batches()
    for batch in batches * 2:
        model.predict(batch)
    before = library_speed(model, batches)
    with subprocess.Popen([ONOMA, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r":(\d+) ", server.stderr.readline())[1])
            served, latencies, errors, megabytes = asyncio.run(
                load(psutil.Process(server.pid), port, batches, options.clients, options.seconds)
            )
        finally:
            server.terminate()
    library = list(map(max, before, library_speed(model, batches)))
    print_table(
        ["Names", "Library", "Server", "Share"],
        [
            (unit, f"{own:,.0f}", f"{theirs:,.0f}", f"{theirs / own:.0%}")
            for unit, own, theirs in zip(["a second", "a CPU second"], library, served, strict=True)
        ],
    )
    centiles = statistics.quantiles(latencies, n=100)
    print(f"{len(latencies):,} requests answered, {len(errors):,} errors")
    print(f"Latency: median {centiles[49] * 1e3:.0f} ms, 99th centile {centiles[98] * 1e3:.0f} ms")
    print(f"Memory every {options.seconds / MEMORY_SAMPLES:.0f} s, MB:", *map(round, megabytes))


if __name__ == "__main__":
    main()

"""How `learn` shares a machine: alone, beside a second run, and beside a busy process on every core."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from tempfile import TemporaryDirectory

from processes import Cost, cyclopean, python

REPEATS = 3
CALL = "import sys, torch, cyclopean; cyclopean.learn(sys.argv[1], sys.argv[2], force=True)"

Job = Callable[[int], Cost]  # takes a number that names its output


def together_s(job: Job, count: int) -> float:
    """How long the slowest of several runs at once takes."""
    with ThreadPoolExecutor(count) as pool:
        return median(max(pool.map(job, range(count))).seconds for _ in range(REPEATS))


def on_a_busy_machine_s(job: Job) -> float:
    others = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count() or 1)
    ]
    try:
        return together_s(job, 1)
    finally:
        for other in others:
            other.kill()


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("footage")
footage = parser.parse_args().footage

with TemporaryDirectory() as folder:
    jobs: dict[str, Job] = {
        "command": lambda run: cyclopean("learn", footage, "-o", f"{folder}/{run}", "--force"),
        "Python, torch first": lambda run: python("-c", CALL, footage, f"{folder}/{run}"),
    }
    for name, job in jobs.items():
        alone_s = together_s(job, 1)
        two, busy = together_s(job, 2) / alone_s, on_a_busy_machine_s(job) / alone_s
        print(f"{name:<20}alone {alone_s:.1f} s, two at once {two:.2f}x, on a busy machine {busy:.2f}x")

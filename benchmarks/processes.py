"""Time whole processes. Peak memory needs a POSIX system."""

import subprocess
import sys
from typing import NamedTuple

# A child starts with its parent's peak memory, so a small go-between starts it.
GO_BETWEEN = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    peak_gb: float

    def __str__(self) -> str:
        return f"{self.seconds:6.1f} s {self.peak_gb:5.2f} GB"


def python(*arguments: object) -> Cost:
    command = [sys.executable, *map(str, arguments)]
    finished = subprocess.run([sys.executable, "-c", GO_BETWEEN, *command], capture_output=True, text=True)
    if finished.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{finished.stderr}")
    seconds, peak = map(float, finished.stdout.split())
    return Cost(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e9)


def cyclopean(*arguments: object) -> Cost:
    return python("-m", "cyclopean", *arguments)

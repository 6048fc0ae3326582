"""Time whole processes. Peak memory needs a POSIX system."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    peak_gb: float

    def __str__(self) -> str:
        return f"{self.seconds:6.1f} s {self.peak_gb:5.2f} GB"


def python(*arguments: object) -> Cost:
    start_s = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        messages = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed:\n{messages}")
    return Cost(
        time.perf_counter() - start_s, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    )


def cyclopean(*arguments: object) -> Cost:
    return python("-m", "cyclopean", *arguments)

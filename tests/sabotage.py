"""Run a command in a process of its own, and make it fail at a chosen point."""

import errno
import os
import signal
import sys
from collections import Counter

FAILURES = ("exception", "full disk", "SIGINT", "SIGTERM", "SIGKILL")
# A step of the work, any change to the disk, and a move into or out of the output folder.
POINTS = ("step", "write", "move")
PRELOAD = [
    "sabotage",
    "cyclopean.cli",
    "cyclopean.pipeline",
    "cyclopean.sweeping.runner",
    "stability.training.trainer",
    "analysis.figures.report",
    "capture.patches.extraction",
]


class Saboteur:
    def __init__(self, failure, point, count):
        self.failure, self.point, self.count = failure, point, count
        self.seen, self.disk_is_full = Counter(), False

    def reach(self, point):
        self.seen[point] += 1
        if (point, self.seen[point]) != (self.point, self.count):
            return
        if self.failure == "exception":
            raise RuntimeError("sabotage")
        if self.failure == "full disk":
            import resource

            resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))  # files that are open already fail too
            self.disk_is_full = True
        else:
            os.kill(os.getpid(), getattr(signal, self.failure))

    def audit(self, event, arguments):
        creates = event == "os.mkdir" or (event == "open" and arguments[2] & os.O_CREAT)
        if creates or event in ("os.rename", "os.remove", "os.rmdir"):
            self.reach("write")
        if event == "os.mkdir" and str(arguments[0]).endswith("saved"):
            self.reach("begun")
        if event == "os.rename" and not all(".cyclopean" in str(path) for path in arguments[:2]):
            self.reach("move")
        if creates and self.disk_is_full and not os.path.lexists(str(arguments[0])):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def run_command(folder, line, failure, point, count, pipe):
    """The body of the process. Sends back how many points of each kind it passed."""
    from matplotlib.figure import Figure

    from capture.support import checkpoints
    from cyclopean import cli

    saboteur = Saboteur(failure, point, count)
    os.chdir(folder)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(1, 2)
    # Every step of extraction and training asks this, on whatever thread it runs.
    checkpoints.Checkpoint.due = property(lambda _: saboteur.reach("step") or saboteur.seen["step"] % 7 == 0)
    # Rendering would take most of the time, and the same figure is never the same bytes twice.
    Figure.savefig = lambda figure, path, **_: path.write_text(f"{len(figure.axes)} axes")
    sys.addaudithook(saboteur.audit)
    sys.argv = ["cyclopean", *line.split()]
    try:
        cli.main()
    finally:
        pipe.send(saboteur.seen)

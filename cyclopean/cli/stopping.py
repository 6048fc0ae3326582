"""How a command ends when it does not finish: by an error, or by a signal."""

import os
import signal
import sys
import threading

from capture import InputError

INTERRUPTED = 130  # the shell's status for Ctrl-C
GRACE_S = 5.0
# torch and OpenCV raise errors of their own where Python would raise `MemoryError`.
OUT_OF_MEMORY = ("can't allocate memory", "not enough memory", "out of memory", "insufficient memory")


def describe(error: Exception) -> str | None:
    """The cause of an error that the user can mend, or None for a fault of ours."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError) or any(words in str(error).lower() for words in OUT_OF_MEMORY):
        return "Out of memory. Close other programs, or ask for fewer samples or cells."
    if isinstance(error, OSError):
        place = f": {error.filename}" if error.filename else ""
        return f"{error.strerror or error}{place}."
    return None


def report_failure(message: str, error: BaseException) -> None:
    """Print a message, and the error's notes, which say what work was kept."""
    print(message, *getattr(error, "__notes__", ()), sep="\n", file=sys.stderr)


def leave_now() -> None:
    os.write(sys.stderr.fileno(), b"Stopped. Repeat the same command to resume any saved work.\n")
    os._exit(INTERRUPTED)


def stop_promptly_on_signals() -> None:
    """Unwind at Ctrl-C or a polite kill, and leave regardless if that takes long.

    A thread may be deep in a library, or a library may swallow the interruption. Saved work is safe
    against a sudden end, so nothing is worth waiting for.
    """

    def stop(*_: object) -> None:
        deadline = threading.Timer(GRACE_S, leave_now)
        deadline.daemon = True
        deadline.start()
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, stop)
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # as a shell sets it for a background job
        signal.signal(signal.SIGINT, stop)

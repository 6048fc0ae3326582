"""Load a large library while other threads keep the cores busy."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module

# Importing holds Python's lock, and at the usual 5 ms a decoder would spend most of its time waiting for it.
SWITCH_INTERVAL_S = 0.0002


def import_politely(name: str) -> None:
    usual_s = sys.getswitchinterval()
    if name in sys.modules or usual_s <= SWITCH_INTERVAL_S:
        return
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    try:
        import_module(name)
    finally:
        sys.setswitchinterval(usual_s)


@contextmanager
def importing_meanwhile(*names: str) -> Iterator[None]:
    """Import modules that the block does not use. One that fails will fail again where it is needed."""
    with ThreadPoolExecutor(1) as importer:
        for name in names:
            importer.submit(import_politely, name)
        yield

import gc
import os

# The tests run in several processes, whose thread pools would otherwise spin against each other.
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
    os.environ.setdefault(name, "1")
gc.set_threshold(200_000)  # as the command does: sweeping torch's objects for cycles is slow

import pytest
from clips import film, source_of

import capture
import stability
from capture.support.cores import LIMITING_VARIABLES


def pytest_xdist_auto_num_workers():
    """One more than the cores, since the tests of cameras mostly wait."""
    return min((os.cpu_count() or 1) + 1, 8)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests stay in one process, so that the footage that they share is rendered once."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


@pytest.fixture(scope="session")
def patches():
    return capture.extract(source_of(film()), capture.PatchSettings(samples=16_000))


@pytest.fixture(scope="session")
def population(patches):
    return stability.train(patches, stability.TrainSettings(cells=30))


@pytest.fixture
def with_cores(monkeypatch):
    """Call it with a number, to run as a machine with so many cores would."""

    def pretend(count):
        monkeypatch.setattr("capture.support.cores.cpu_count", lambda: count)
        for name in LIMITING_VARIABLES:
            monkeypatch.delenv(name, raising=False)

    return pretend

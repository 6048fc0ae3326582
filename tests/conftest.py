import os

# The tests run in several processes, whose thread pools would otherwise spin against each other.
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(name, "1")

import pytest
from clips import film, source_of

import capture
import stability


@pytest.fixture(scope="session")
def patches():
    return capture.extract(source_of(film()), capture.PatchSettings(samples=16_000))


@pytest.fixture(scope="session")
def population(patches):
    return stability.train(patches, stability.TrainSettings(cells=30))

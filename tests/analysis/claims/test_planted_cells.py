"""The rules and the measures together, on cells planted to make each claim true or false."""

import numpy as np
import planted
import pytest

from analysis import measure
from analysis.claims.evidence import Evidence
from analysis.claims.rules import CELL_CLAIMS, imposed
from analysis.claims.verdicts import judge


def tables(make):
    rng = np.random.default_rng(0)
    cells = np.array([make(rng, angle) for angle in np.linspace(-1.55, 1.55, 60)])
    table = measure(cells + rng.normal(0, 0.01, cells.shape)).table
    return [table, table]


def verdicts(confidence, random):
    evidence = Evidence(confidence, random, 0.3, False)
    return [judge(list(rule(evidence)), imposed(rule, evidence))["verdict"] for rule in CELL_CLAIMS.values()]


@pytest.fixture(scope="module")
def faithful():
    return tables(lambda rng, angle: planted.cell(angle, 0.06 * 2 ** rng.uniform(0, 1.6), 0.6, 4))


@pytest.fixture(scope="module")
def lopsided():
    return tables(lambda rng, angle: planted.cell(angle, gap_rad=0.5) * np.array([1, 0.5])[:, None, None])


def test_true_claims_hold(faithful, lopsided):
    # The last fails, since these Gabors have more lobes than cortex.
    assert verdicts(faithful, lopsided) == ["holds"] * 7 + ["fails"]


def test_false_claims_fail(faithful):
    def contrary(rng, angle):
        return planted.cell(0.8, 0.1, -0.6, 0, -4, gap_rad=0.3) * np.array([1, 0.5])[:, None, None]

    assert verdicts(tables(contrary), faithful)[1:] == ["fails"] * 7


def test_noise_is_untuned_and_no_less_balanced_than_itself_and_leaves_the_rest_open():
    noise = tables(lambda rng, _: rng.normal(size=(2, 2, 16, 16)))
    assert verdicts(noise, noise) == ["fails"] + ["inconclusive"] * 5 + ["fails", "inconclusive"]

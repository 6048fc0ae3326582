"""The verdicts on the paper's claims, from errors whose t-test can be done on paper."""

import numpy as np
import pytest

from analysis import CurriculumSettings
from analysis.curriculum import SCHEDULES, CurriculumResults
from capture import InputError

T_975 = 3.18245  # with 3 degrees of freedom


def planted(percent, scatter=1, model="C2M", rival="ND"):
    """Four runs in which the rival's error is 100, and the gain has a standard error of `scatter`."""
    theirs = np.array([70.0, 90, 110, 130])
    ours = theirs - percent - scatter * 3**0.5 * np.array([1, -1, 1, -1])
    errors_px = {}
    for name, final in ((model, ours), (rival, theirs)):
        errors_px[name] = np.stack([np.ones((4, 2)), final[:, None] * [1, -1]], 1)
    schedules = {name: SCHEDULES[name] for name in errors_px}
    return CurriculumResults({"solid": errors_px}, {}, schedules, CurriculumSettings(runs=4))


def test_the_gain_its_interval_and_p():
    found = planted(T_975).paired_test("solid", "C2M", "ND")
    assert found["percent"] == pytest.approx(T_975)
    assert found["interval"] == pytest.approx([0, 2 * T_975], abs=1e-4)
    assert found["p"] == pytest.approx(0.05, abs=1e-5)
    assert found["paper_percent"] == 16.5


@pytest.mark.parametrize(
    ("percent", "scatter", "verdict"),
    [
        (13.4, 1, "holds"),
        (13.3, 1, "smaller"),
        (3.2, 1, "smaller"),
        (3.1, 1, "fails"),
        (5, 5, "inconclusive"),
        (20, 0, "inconclusive"),
    ],
)
@pytest.mark.parametrize("rival", ["ND", "C-CF-CMF"])
def test_the_verdict_weighs_the_gain_against_the_papers(percent, scatter, verdict, rival):
    assert planted(percent, scatter, rival=rival).paired_test("solid", "C2M", rival)["verdict"] == verdict


def test_a_claim_that_the_paper_does_not_make_needs_only_a_gain():
    assert planted(4, model="RD").paired_test("solid", "RD", "ND")["verdict"] == "holds"
    assert planted(4, model="RD").paired_test("solid", "ND", "RD")["verdict"] == "fails"


@pytest.mark.parametrize(
    ("names", "cause"), [(("flat", "C2M", "ND"), "solid, not 'flat'"), (("solid", "C2M", "F2M"), "C2M, ND")]
)
def test_unknown_names_are_told_the_known(names, cause):
    with pytest.raises(InputError, match=cause):
        planted(1).paired_test(*names)

import numpy as np
import pytest
from cell_tables import LOPSIDED, evidence, table

from analysis.claims.rules import CELL_CLAIMS, Criterion
from analysis.claims.verdicts import judge, judge_claims, judge_features
from analysis.intervals import Estimate, no_estimate

TOO_FEW = "Too few cells, seeds or blocks count."


def criterion(value, half_width=0.25, bar=1):
    draws = np.repeat([value - half_width, value + half_width], 500)
    return Criterion(f"at {value}", Estimate(value, draws), bar)


def index(**values):
    return {name: criterion(value).estimate for name, value in values.items()}


def test_a_verdict_lists_every_criterion():
    assert judge([criterion(3), criterion(0)]) == {
        "verdict": "fails",
        "reason": None,
        "statistic": 0,
        "interval": (-0.25, 0.25),
        "tests": [
            {"name": "at 3", "value": 3, "interval": (2.75, 3.25), "bar": 1, "verdict": "holds"},
            {"name": "at 0", "value": 0, "interval": (-0.25, 0.25), "bar": 1, "verdict": "fails"},
        ],
    }


@pytest.mark.parametrize(
    ("criteria", "verdict", "statistic", "reason"),
    [
        ([criterion(3), criterion(2)], "holds", 2, None),
        ([criterion(3), criterion(10, bar=9)], "holds", 10, None),
        ([criterion(2), criterion(5, 9)], "inconclusive", 5, "The interval spans the bar."),
        ([criterion(-5, 9), criterion(0), criterion(2)], "fails", 0, None),
        ([criterion(2), Criterion("", no_estimate(), 1)], "inconclusive", None, TOO_FEW),
    ],
)
def test_the_worst_verdict_decides_and_then_the_least_margin(criteria, verdict, statistic, reason):
    found = judge(criteria)
    assert (found["verdict"], found["statistic"], found["reason"]) == (verdict, statistic, reason)


@pytest.mark.parametrize("value", [0, 1, 2])
def test_an_obstacle_overrides_any_verdict(value):
    found = judge([criterion(value)], "Because.")
    assert (found["verdict"], found["reason"], found["statistic"]) == ("inconclusive", "Because.", value)


def test_grey_footage_can_refute_the_order_of_features_but_not_prove_it():
    assert judge_features(index(disparity=-1, colour=-2, luminance=-3))["verdict"] == "holds"
    assert judge_features(index(disparity=-3, luminance=-1))["verdict"] == "fails"
    grey = judge_features(index(disparity=-1, luminance=-3))
    assert grey["verdict"] == "inconclusive"
    assert grey["reason"] == "The footage is grey, so colour could not be ranked."


def test_features_of_one_rank_decide_nothing():
    found = judge_features(index(luminance=-1, contrast=-3))
    assert found["reason"] == TOO_FEW
    assert found["tests"] == [
        {"name": "No two features vary", "value": None, "interval": None, "bar": 0, "verdict": "inconclusive"}
    ]


def test_the_poster_recipe_leads_and_the_other_groups_stand_beside_it():
    groups = {
        "default": evidence([table(96)], local=True),
        "poster": evidence([table(96)] * 2, [table(**LOPSIDED)] * 2),
    }
    first, *claims = judge_claims(index(disparity=-3, colour=-1), groups)
    assert first["claim"] == "Disparity is the slowest feature, then colour and orientation."
    assert (first["number"], first["verdict"], first["beside"]) == (1, "fails", {})
    assert [claim["number"] for claim in claims] == [2, 3, 4, 5, 6, 7, 8, 9]
    assert [claim["claim"] for claim in claims] == list(CELL_CLAIMS)
    assert [claim["verdict"] for claim in claims] == ["holds"] * 8
    assert all(list(claim["beside"]) == ["default"] for claim in claims)
    reasons = [claim["beside"]["default"]["reason"] for claim in claims]
    assert reasons.pop(4).startswith("Verging")
    assert reasons.pop(3).startswith("The recipe samples")
    assert reasons == [TOO_FEW] * 6

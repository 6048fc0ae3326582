"""Every bar, sign and threshold of the rules. One seed gives the statistics without any interval."""

import numpy as np
import pytest
from cell_tables import LOPSIDED, evidence, table

from analysis import ReplicationSettings
from analysis.claims import rules
from analysis.claims.rules import Criterion
from analysis.intervals import Estimate, no_estimate

NAN = np.nan


def statistics(rule, lean=0.3, cells=12, **columns):
    found = rule(evidence([table(cells, **columns)], [table(**LOPSIDED)], lean))
    return [criterion.estimate.value for criterion in found]


def same(found, expected):
    return found == pytest.approx(expected, nan_ok=True)


def test_the_claims_their_statistics_and_their_bars():
    cells = evidence([table()], [table(**LOPSIDED)])
    found = {
        claim: [(each.name, each.estimate.value, each.bar) for each in rule(cells)]
        for claim, rule in rules.CELL_CLAIMS.items()
        if rule is not rules.like_cortex
    }
    assert found == {
        "Subunits are tuned to orientation and frequency, alike across subunits and eyes.": [
            ("Share of all cells that fit, and agree within 15° and half an octave", 1, 0.5)
        ],
        "Both phase and position coding arise.": [
            ("Share of classed cells with phase disparity", 1, 0.15),
            ("Share of classed cells with position disparity", 1, 0.15),
        ],
        "Cells prefer horizontal disparities whatever their orientation.": [
            ("Share of oblique cells whose best disparity is more horizontal than vertical", NAN, 0.5)
        ],  # only eight of these cells are oblique
        "The cells cover orientations and frequencies.": [
            ("Share in the emptiest of six orientation bins", 1 / 6, 1 / 24),
            ("Octaves between the 5th and 95th percentile of frequency", pytest.approx(2), 1),
        ],
        "Phase differences lean to the same side as the patches' own disparities.": [
            ("Share of phase disparities on the side that the patches lean to", 1, 0.5)
        ],
        "Most cells are position invariant, more so under confidence selection.": [
            ("Share of fitted cells that are position invariant", 1, 0.5),
            ("Mean invariance, confidence minus random", 0.625, 0.075),
        ],
        "Random selection gives more unbalanced cells.": [
            ("Mean size of ocular dominance, random minus confidence", 0.375, 0.09)
        ],
    }


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (2.01, 3, "holds"),
        (2, 3, "inconclusive"),
        (1, 3, "inconclusive"),
        (1, 2, "inconclusive"),
        (1, 1.99, "fails"),
    ],
)
def test_the_whole_interval_must_clear_the_bar(low, high, verdict):
    assert Criterion("", Estimate(low, np.repeat([low, high], 500)), 2).verdict == verdict


def test_no_interval_is_inconclusive():
    assert Criterion("", Estimate(9, no_estimate().draws), 2).verdict == "inconclusive"


def test_features_are_compared_across_ranks_only():
    values = {"contrast": -16, "luminance": -8, "orientation": -4, "colour": -2, "disparity": -1}
    index = {name: Estimate(value, np.zeros(1)) for name, value in values.items()}
    assert [(each.name, each.estimate.value, each.bar) for each in rules.feature_order(index)] == [
        ("Index of disparity minus colour", 1, 0),
        ("Index of disparity minus orientation", 3, 0),
        ("Index of disparity minus luminance", 7, 0),
        ("Index of disparity minus contrast", 15, 0),
        ("Index of colour minus luminance", 6, 0),
        ("Index of colour minus contrast", 14, 0),
        ("Index of orientation minus luminance", 4, 0),
        ("Index of orientation minus contrast", 12, 0),
    ]


@pytest.mark.parametrize("part", ["subunit", "eye"])
@pytest.mark.parametrize(
    ("difference", "limit"), [("orientation_difference_deg", 15), ("frequency_difference_octaves", 0.5)]
)
def test_any_one_difference_or_a_failed_fit_makes_a_cell_unlike(part, difference, limit):
    column = f"{part}_{difference}"
    assert statistics(rules.alike_subunits, **{column: [limit - 0.001, limit, limit + 1, NAN]}) == [0.25]


def test_a_hybrid_has_both_codes_and_an_unclassed_cell_does_not_count():
    classes = ["phase"] * 4 + ["position"] * 2 + ["hybrid"] + ["neither"] * 3 + [""] * 2
    assert statistics(rules.both_codes, disparity_class=classes) == [0.5, 0.3]


@pytest.mark.parametrize(
    ("orientation_deg", "across_px", "down_px", "expected"),
    [
        *[(oblique, 3, 1, 1) for oblique in (22.6, 67.4, 112.6, 157.4)],
        *[(cardinal, 3, 1, NAN) for cardinal in (22.5, 67.5, 112.5, 157.5, NAN)],
        (45, -3, 2, 1),
        (45, 2, -3, 0),
        (45, 2, 2, 0),
        (45, 1, 0, 1),
        (45, 0.7, 0.8, 0),
        (45, 0.7, 0.7, NAN),
    ],
)
def test_which_cells_prefer_horizontal_disparity(orientation_deg, across_px, down_px, expected):
    found = statistics(
        rules.horizontal_preference,
        orientation_deg=orientation_deg,
        peak_horizontal_disparity_px=across_px,
        peak_vertical_disparity_px=down_px,
    )
    assert same(found, [expected])


@pytest.mark.parametrize(
    ("orientations_deg", "share"),
    [
        ([14.9, 15.1, 74.9, 75.1, 134.9, 135.1], 1 / 6),
        ([165.1, 44.9, 45.1, 104.9, 105.1, 164.9], 1 / 6),
        ([0, 30, 60, 90, 120, 170], 0),
        ([0, 30, 60, 90, 120] * 2 + [150, 0], 1 / 12),
    ],
)
def test_orientation_bins_are_centred_on_multiples_of_30_degrees(orientations_deg, share):
    assert statistics(rules.coverage, orientation_deg=orientations_deg)[0] == share


def test_the_span_of_frequencies_leaves_out_a_twentieth_at_each_end():
    frequencies_cpp = 0.01 * 2 ** np.linspace(0, 4, 21)
    assert statistics(rules.coverage, cells=21, frequency_cpp=frequencies_cpp)[1] == pytest.approx(3.6)


@pytest.mark.parametrize(("lean", "share"), [(0.3, 0.6), (-0.3, 0.2)])
def test_phase_must_have_the_sign_of_the_lean(lean, share):
    phases_rad = [0.1, 1, 3, -0.1, 0, NAN]
    assert statistics(rules.phase_lean, lean, orientation_deg=90, phase_disparity_rad=phases_rad) == [share]


@pytest.mark.parametrize(("orientation_deg", "share"), [(20, NAN), (20.1, 1), (159.9, 1), (160, NAN)])
def test_the_phase_of_cells_near_horizontal_does_not_count(orientation_deg, share):
    assert same(statistics(rules.phase_lean, orientation_deg=orientation_deg), [share])


def test_invariance_starts_at_a_half():
    found = statistics(rules.invariance, position_invariance=[0.5, 0.499, 1, 0.001, 0.75, NAN])
    assert same(found, [0.6, 0.55 - 0.25])


@pytest.mark.parametrize(
    ("gain", "verdict"), [(-0.01, "fails"), (0, "fails"), (0.01, "fails"), (0.2, "holds")]
)
@pytest.mark.parametrize("rule", [rules.invariance, rules.imbalance])
def test_other_seeds_repeat_the_verdict_on_a_negligible_or_a_large_difference(rule, gain, verdict):
    def runs(invariance, dominance):
        cells = rng.normal([[invariance], [dominance]], 0.1, (ReplicationSettings().seeds, 2, 100))
        return [table(100, position_invariance=first, ocular_dominance=second) for first, second in cells]

    rng = np.random.default_rng(0)
    for _ in range(100):
        *_, difference = rule(evidence(runs(0.6 + gain, 0.4), runs(0.6, 0.4 + gain)))
        assert difference.verdict == verdict


def test_either_eye_may_dominate():
    assert statistics(rules.imbalance, ocular_dominance=[0.75, -0.75]) == [-0.25]


@pytest.mark.parametrize(("lean", "centred"), [(0.1, False), (-0.1, False), (0.099, True), (-0.099, True)])
def test_a_slight_lean_leaves_no_side(lean, centred):
    reason = "The recipe's shift centres the patches' disparities, which leaves no side to lean to."
    assert rules.imposed(rules.phase_lean, evidence([], lean=lean)) == (reason if centred else None)


def test_the_default_recipe_imposes_the_lean_and_the_coverage():
    local = evidence([], lean=0, local=True)
    reason = "Verging on a nearby point sets which side the patches' disparities fall on."
    found = [rules.imposed(rule, local) for rule in rules.CELL_CLAIMS.values()]
    assert found == [
        None,
        None,
        None,
        "The recipe samples all orientations about equally.",
        reason,
        None,
        None,
        None,
    ]


@pytest.mark.parametrize(("changes", "verdict"), [({}, "holds"), ({"tuning_polarity": -1.0}, "fails")])
def test_tuning_is_like_the_cortexs_only_if_all_its_measures_are(changes, verdict):
    (criterion,) = rules.like_cortex(evidence([table(96, **changes)] * 2))
    assert (criterion.verdict, criterion.bar) == (verdict, 0.85)

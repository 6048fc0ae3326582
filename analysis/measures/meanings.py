"""What each column of `cells.csv` is called, and what it means, in words for a reader of the report."""

from typing import NamedTuple


class Meaning(NamedTuple):
    """One column, in plain words."""

    label: str
    unit: str
    definition: str
    highest_first: bool = False  # whether a reader who sorts by it is looking for the high values


def standard_error(of: str, unit: str) -> Meaning:
    return Meaning(f"Standard error of the {of}", unit, "How well the fitted field fixes that value.")


def in_degrees(label: str) -> Meaning:
    return Meaning(label, "deg", "Converted from pixels, at the angle of a pixel straight ahead.")


DISPARITY_TUNING = {
    "ddi": Meaning(
        "Disparity discrimination index",
        "",
        "How far the response to random dots changes with disparity, against its scatter. From 0 to 1.",
        highest_first=True,
    ),
    "tuning_class": Meaning(
        "Tuning class",
        "",
        "Tuned-excitatory or tuned-inhibitory if the curve is symmetric, or else near or far. "
        "Blank if the cell is not tuned.",
    ),
    "preferred_disparity_px": Meaning(
        "Preferred disparity", "px", "The centre of the tuning curve. Positive is near."
    ),
    "preferred_disparity_deg": in_degrees("Preferred disparity"),
    "preferred_polarity": Meaning(
        "Peak or trough", "", "Whether the preferred disparity raises the response or lowers it."
    ),
    "tuning_depth": Meaning(
        "Tuning depth",
        "",
        "The farthest that the rate moves from that to uncorrelated dots, over the latter.",
        highest_first=True,
    ),
    "anticorrelated_ratio": Meaning(
        "Anticorrelated ratio",
        "",
        "The size of the tuning with one eye's dots inverted, over the usual size. Negative if the curve "
        "turns over. An energy cell has -1.",
    ),
    "rate_exponent": Meaning(
        "Rate exponent",
        "",
        "The rate is the response (1), or its square (2) if that is more linear in the dots' correlation.",
    ),
    "peak_horizontal_disparity_px": Meaning(
        "Best disparity, horizontal", "px", "Where the fields match best, over both directions together."
    ),
    "peak_vertical_disparity_px": Meaning(
        "Best disparity, vertical", "px", "Where the fields match best, over both directions together."
    ),
}
BESIDE_NEURONS = {
    "tuning_r_squared": Meaning(
        "Fit of the tuning curve, R²",
        "",
        "The share of the curve's variance that a Gabor explains.",
        highest_first=True,
    ),
    "tuning_polarity": Meaning(
        "Polarity", "", "1 for a pure peak, and -1 for a pure trough.", highest_first=True
    ),
    "tuning_side_lobe": Meaning("Side lobe", "", "The curve's third largest lobe, over its largest."),
    "tuning_cycles": Meaning("Cycles", "", "How many cycles of the curve lie within one SD of its envelope."),
    "nearest_neuron": Meaning(
        "Nearest macaque neuron", "", "The V1 neuron whose polarity, side lobe and cycles are closest."
    ),
}
FIELD_SHAPE = {
    "r_squared": Meaning(
        "Gabor fit, R²",
        "",
        "The share of the dominant eye's variance that a wave under a bell-shaped envelope explains. "
        "Below 0.5 the fit has failed.",
        highest_first=True,
    ),
    "left_r_squared": Meaning(
        "Left eye's R²", "", "The share of its variance that a Gabor explains.", highest_first=True
    ),
    "right_r_squared": Meaning(
        "Right eye's R²", "", "The share of its variance that a Gabor explains.", highest_first=True
    ),
    "orientation_deg": Meaning(
        "Orientation", "deg", "Of the stripes, anticlockwise from horizontal. 90 is vertical."
    ),
    "frequency_cpp": Meaning("Spatial frequency", "cycles/px", "How fine the stripes are."),
    "frequency_cpd": Meaning("Spatial frequency", "cycles/deg", "At the angle of a pixel straight ahead."),
    "bandwidth_octaves": Meaning(
        "Bandwidth", "octaves", "The range of frequencies that give at least half the best amplitude."
    ),
    "x_px": Meaning("Centre, rightward", "px", "Of the envelope, from the middle of the patch."),
    "y_px": Meaning("Centre, downward", "px", "Of the envelope, from the middle of the patch."),
    "sd_across_px": Meaning("Width across the stripes", "px", "The standard deviation of the envelope."),
    "sd_along_px": Meaning("Length along the stripes", "px", "The standard deviation of the envelope."),
}
TWO_EYES = {
    "ocular_dominance": Meaning(
        "Ocular dominance",
        "",
        "1 if only the left eye has weights, and -1 if only the right. Past ±0.6 a cell is nearly monocular.",
    ),
    "disparity_class": Meaning(
        "Disparity code", "", "Whether the eyes' fields differ in phase, position, both (hybrid) or neither."
    ),
    "phase_disparity_rad": Meaning(
        "Phase disparity", "rad", "How far the stripes are shifted within the envelope, between the eyes."
    ),
    "phase_disparity_se_rad": standard_error("phase disparity", "rad"),
    "position_disparity_px": Meaning(
        "Position disparity", "px", "How far the left eye's envelope lies to the right of the right eye's."
    ),
    "position_disparity_se_px": standard_error("position disparity", "px"),
    "position_disparity_deg": in_degrees("Position disparity"),
    "corrected_position_disparity_px": Meaning(
        "Corrected position disparity",
        "px",
        "The position disparity, with the window's pull toward the centre undone.",
    ),
    "vertical_position_disparity_px": Meaning(
        "Vertical offset", "px", "How far the left eye's envelope lies below the right eye's."
    ),
    "vertical_position_disparity_se_px": standard_error("vertical offset", "px"),
    "vertical_position_disparity_deg": in_degrees("Vertical offset"),
    "across_position_disparity_px": Meaning(
        "Offset across the stripes", "px", "The envelopes' offset, at right angles to the stripes."
    ),
    "across_position_disparity_se_px": standard_error("offset across", "px"),
    "predicted_disparity_px": Meaning(
        "Predicted disparity", "px", "The preferred disparity that follows from the two eyes' fits."
    ),
    "eye_orientation_difference_deg": Meaning(
        "Eyes' mismatch in orientation", "deg", "Between the fits of the left and the right eye."
    ),
    "eye_frequency_difference_octaves": Meaning(
        "Eyes' mismatch in frequency", "octaves", "Between the fits of the left and the right eye."
    ),
}
GRATINGS_AND_BARS = {
    "grating_orientation_deg": Meaning("Best grating's orientation", "deg", "90 is vertical."),
    "grating_frequency_cpp": Meaning(
        "Best grating's frequency", "cycles/px", "Of the drifting grating that gives the most response."
    ),
    "grating_ocular_dominance": Meaning(
        "Ocular dominance to gratings",
        "",
        "1 if only the left eye drives the cell, and -1 if only the right.",
    ),
    "orientation_selectivity": Meaning(
        "Orientation selectivity",
        "",
        "0 if all orientations give the same, and 1 if only one gives any.",
        highest_first=True,
    ),
    "f1_f0": Meaning(
        "Modulation, F1/F0",
        "",
        "How far the response follows each cycle of a grating. Below 1 a cell counts as complex.",
    ),
    "f2_f0": Meaning(
        "Ripple, F2/F0",
        "",
        "How far the response swings twice in each cycle of a grating. 0 if the phase makes no difference, "
        "and 0.67 for a single subunit.",
    ),
    "position_invariance": Meaning(
        "Position invariance",
        "",
        "The least response to a bar near its best position, over the best.",
        highest_first=True,
    ),
}
SUBUNITS = {
    "quadrature": Meaning(
        "Quadrature",
        "",
        "1 for subunits of equal strength a quarter cycle apart, and 0 for a simple cell.",
        highest_first=True,
    ),
    "subunit_orientation_difference_deg": Meaning(
        "Subunits' mismatch in orientation", "deg", "Between separate fits, in the dominant eye."
    ),
    "subunit_frequency_difference_octaves": Meaning(
        "Subunits' mismatch in frequency", "octaves", "Between separate fits, in the dominant eye."
    ),
}

GROUPS = {
    "Tuning to disparity": DISPARITY_TUNING,
    "Beside real neurons": BESIDE_NEURONS,
    "Shape of the field": FIELD_SHAPE,
    "The two eyes": TWO_EYES,
    "Gratings and bars": GRATINGS_AND_BARS,
    "Subunits": SUBUNITS,
}

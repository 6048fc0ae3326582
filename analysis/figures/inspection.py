"""The inspection sheet: what a recording looks like, and the histograms behind its findings."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from capture import InputError, Inspection
from capture.survey import Survey

from .anaglyph import anaglyph
from .style import BLUE, GREY, note_pt, tidy

BINS = 50
SHOWN_PERCENTILES = 0.5, 99.5
NOTE_WIDTH = 120  # characters


def histogram(ax: Axes, label: str, series: dict[str, np.ndarray]) -> None:
    """One or two named sets of values, without their outliers."""
    values = np.concatenate(list(series.values()))
    if len(values):
        low, high = np.percentile(values, SHOWN_PERCENTILES)
        for (name, part), colour in zip(series.items(), (BLUE, GREY)):
            ax.hist(part, BINS, range=(low - 0.5, high + 0.5), color=colour, alpha=0.85, label=name)
        if len(series) > 1:
            ax.legend(frameon=False, fontsize=note_pt())
    else:
        ax.text(0.5, 0.5, "Not measurable", ha="center", transform=ax.transAxes)
    tidy(ax, label, "")
    ax.set_yticks([])


def verged(left: np.ndarray, right: np.ndarray, shift_px: int) -> tuple[np.ndarray, np.ndarray]:
    """The parts of two images that overlap once a disparity of `shift_px` is taken out."""
    width = left.shape[1] - abs(shift_px)
    left_start = max(shift_px, 0)
    right_start = max(-shift_px, 0)
    return left[:, left_start : left_start + width], right[:, right_start : right_start + width]


def draw_pair(ax: Axes, inspection: Inspection) -> None:
    """An anaglyph of the aligned pair, with the findings below it."""
    survey = inspection.survey
    left, right = inspection.aligned_pair
    stretch = survey.stretch_of(inspection.aligned_number)
    shift_px = round(stretch.vergence_px * stretch.geometry.scale)
    ax.imshow(anaglyph(*verged(left, right, shift_px)))
    ax.set(xticks=[], yticks=[])
    notes = [f"Left eye red, right cyan; aligned and verged by {stretch.vergence_px:.0f} px."]
    for code, message in inspection.findings:
        notes.append(textwrap.fill(f"{code}: {message}", NOTE_WIDTH))
    ax.set_xlabel("\n".join(notes), size=9, parse_math=False)


def draw_recording(panel: SubFigure, inspection: Inspection) -> None:
    """One recording's part of the sheet."""
    survey = inspection.survey
    source = survey.source
    origin = " (synthetic)" if source.synthetic else ""
    panel.suptitle(f"{source!r}{origin}; {inspection.pass_share:.0%} of patches would pass", parse_math=False)
    mosaic = "AA;RD" if source.stills else "AAAA;RDMT"
    pair, rows, disparity, *over_time = panel.subplot_mosaic(mosaic, height_ratios=[2.6, 1]).values()
    draw_pair(pair, inspection)

    as_read_px, aligned_px = survey.row_errors_px
    histogram(rows, "Row error (px)", {"aligned": aligned_px, "as read": as_read_px})
    histogram(disparity, "Disparity (px)", {"": survey.disparities_px})
    if over_time:
        draw_pace(survey, *over_time)


def draw_pace(survey: Survey, motion: Axes, timing: Axes) -> None:
    """How fast a movie moves, and how evenly its pairs follow each other."""
    source = survey.source
    histogram(motion, f"Motion at lag {survey.lag} (px)", {"": survey.speeds_px})
    intervals_s = np.diff(source.times_s)
    if source.timed:
        histogram(timing, "Time between pairs (ms)", {"": intervals_s * 1000})
    else:
        histogram(timing, "Time between pairs (frames)", {"": intervals_s * source.rate_hz})


def plot_inspection(*inspections: Inspection) -> Figure:
    """Draw, for each recording, an anaglyph after alignment and the histograms behind the verdict.

    Parameters
    ----------
    *inspections
        What `capture.inspect` returns, for one or more recordings.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, with the recordings one below another.
    """
    if not inspections or not all(isinstance(each, Inspection) for each in inspections):
        raise InputError("plot_inspection takes one or more results of `inspect`, each as an argument.")
    figure = Figure((9, 6.5 * len(inspections)), layout="constrained")
    for panel, inspection in zip(figure.subfigures(len(inspections), squeeze=False).flat, inspections):
        draw_recording(panel, inspection)
    return figure

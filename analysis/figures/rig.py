"""Figures about footage and rigs: the inspection sheet, a board's coverage, and the live preview."""

import textwrap
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from capture import InputError

from .style import BLUE, GREY, RED, panels, tidy

if TYPE_CHECKING:
    from capture import BoardFit, Inspection

PREVIEW_WIDTH_PX = 400
PREVIEW_SHARE = 0.15  # of the time, at most, so that drawing never starves the recording


def anaglyph(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Red for the left eye and cyan for the right."""
    left, right = (image.mean(2).astype(np.uint8) if image.ndim == 3 else image for image in (left, right))
    return np.dstack([left, right, right])


def histogram(ax: Axes, label: str, series: dict[str, np.ndarray]) -> None:
    values = np.concatenate(list(series.values()))
    if len(values):
        low, high = np.percentile(values, [0.5, 99.5])
        for (name, part), colour in zip(series.items(), (BLUE, GREY)):
            ax.hist(part, 50, range=(low - 0.5, high + 0.5), color=colour, alpha=0.85, label=name)
        if len(series) > 1:
            ax.legend(frameon=False, fontsize=8)
    else:
        ax.text(0.5, 0.5, "Not measurable", ha="center", transform=ax.transAxes)
    tidy(ax, label, "")
    ax.set_yticks([])


def plot_inspection(*inspections: "Inspection") -> Figure:
    """For each recording, an anaglyph after alignment and the histograms behind the verdict."""
    figure = Figure((9, 6.5 * len(inspections)), layout="constrained")
    for panel, inspection in zip(figure.subfigures(len(inspections), squeeze=False).flat, inspections):
        survey, source = inspection.survey, inspection.survey.source
        axes = panel.subplot_mosaic("AAAA;RDMT", height_ratios=[2.6, 1])
        left, right = inspection.aligned_pair
        shift = round(survey.vergence_px * survey.geometry.scale)
        overlap = left[:, max(shift, 0) :][:, : left.shape[1] - abs(shift)], right[:, max(-shift, 0) :]
        axes["A"].imshow(anaglyph(overlap[0], overlap[1][:, : overlap[0].shape[1]]))
        axes["A"].set(xticks=[], yticks=[])
        notes = [f"Left eye red, right cyan; aligned and verged by {survey.vergence_px:.0f} px."]
        notes += [textwrap.fill(f"{code}: {message}", 120) for code, message in survey.findings]
        axes["A"].set_xlabel("\n".join(notes), size=9, parse_math=False)
        origin = " (synthetic)" if source.synthetic else ""
        panel.suptitle(
            f"{source!r}{origin}; {inspection.pass_share:.0%} of patches would pass", parse_math=False
        )
        histogram(
            axes["R"],
            "Row error (px)",
            {"aligned": survey.row_errors_px[1], "as read": survey.row_errors_px[0]},
        )
        histogram(axes["D"], "Disparity (px)", {"": survey.disparities_px})
        histogram(axes["M"], f"Motion at lag {survey.lag} (px)", {"": survey.speeds_px})
        unit, factor = ("ms", 1000) if source.timed else ("frames", source.rate_hz)
        histogram(axes["T"], f"Time between pairs ({unit})", {"": np.diff(source.times_s) * factor})
    return figure


def plot_coverage(fit: "BoardFit", axes: Iterable[Axes] | None = None) -> Figure:
    """Where each eye saw the board's corners. A calibration can be trusted only there."""
    assert fit.calibration.size
    width, height = fit.calibration.size
    figure, axes = panels(axes, (9, 4.2 * height / width + 1), 1, 2, sharey=True)
    for eye, ax in enumerate(axes):
        for chosen, colour, label in ((fit.used, BLUE, "used"), (~fit.used, RED, "dropped")):
            x, y = fit.corners_px[chosen, eye].reshape(-1, 2).T
            ax.scatter(x, y, 5, colour, label=f"{chosen.sum()} views {label}")
        ax.set(xlim=(0, width), ylim=(height, 0), aspect=1, title=("Left", "Right")[eye], xlabel="x (px)")
    axes[0].set_ylabel("y (px)")
    axes[0].legend(fontsize=8)
    figure.suptitle(
        f"The board covered {fit.coverage:.0%} of the view. Reprojection error "
        f"{fit.reprojection_error_px:.2f} px, row error {fit.row_error_px:.2f} px",
        size=11,
    )
    return figure


class Preview:
    """A window for aiming a rig. Pass it every pair; it draws as many as it can afford."""

    def __init__(self, mode: Literal["side-by-side", "anaglyph"] = "side-by-side") -> None:
        from matplotlib import pyplot  # only a window needs a backend

        self.mode, self.pyplot = mode, pyplot
        self.figure = pyplot.figure("cyclopean", layout="constrained")
        if self.figure.canvas.required_interactive_framework is None:
            pyplot.close(self.figure)
            raise InputError("A preview needs a display, and tkinter or Qt. Leave out --preview.")
        self.picture: AxesImage | None = None
        self.due_s = 0.0

    @property
    def closed(self) -> bool:
        return not self.pyplot.fignum_exists("cyclopean")

    def show(self, left: np.ndarray, right: np.ndarray, caption: str) -> None:
        start_s = time.monotonic()
        if start_s < self.due_s or self.closed:
            return
        step = max(1, round(left.shape[1] / PREVIEW_WIDTH_PX))
        left, right = left[::step, ::step], right[::step, ::step]
        image = anaglyph(left, right) if self.mode == "anaglyph" else np.hstack([left, right])
        if self.picture is None:
            ax = self.figure.add_subplot(xticks=[], yticks=[])
            self.picture = ax.imshow(image, interpolation="nearest")
            for row in np.linspace(0, len(image), 7)[1:-1]:  # guides for levelling the cameras
                ax.axhline(row, color="yellow", linewidth=0.5)
            self.pyplot.show(block=False)
        self.picture.set_data(image)
        self.picture.axes.set_title(caption, size=9)
        self.figure.canvas.draw()
        self.figure.canvas.flush_events()
        self.due_s = start_s + min((time.monotonic() - start_s) / PREVIEW_SHARE, 1)

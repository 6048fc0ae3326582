"""The figure of a calibration: where in each eye's view the board was seen."""

from collections.abc import Iterable

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from capture import BoardFit, InputError

from .style import BLUE, RED, note_pt, panels


def plot_coverage(fit: BoardFit, axes: Iterable[Axes] | None = None) -> Figure:
    """Draw where each eye saw the board's corners. A calibration can be trusted only there.

    Parameters
    ----------
    fit
        What `capture.calibrate` returns.
    axes
        Two axes to draw in, for the left and the right eye. By default, those of a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that holds the panels.
    """
    if not isinstance(fit, BoardFit):
        raise InputError(f"plot_coverage takes what `calibrate` returns, not {type(fit).__name__}.")
    assert fit.calibration.size
    width, height = fit.calibration.size
    figure, axes = panels(axes, (9, 4.2 * height / width + 1), 1, 2, sharey=True)
    for eye, (ax, title) in enumerate(zip(axes, ("Left", "Right"))):
        for views, colour, fate in ((fit.used, BLUE, "used"), (~fit.used, RED, "dropped")):
            x, y = fit.corners_px[views, eye].reshape(-1, 2).T
            ax.scatter(x, y, 5, colour, label=f"{views.sum()} views {fate}")
        ax.set(xlim=(0, width), ylim=(height, 0), aspect=1, title=title, xlabel="x (px)")
    axes[0].set_ylabel("y (px)")
    axes[0].legend(fontsize=note_pt())
    figure.suptitle(
        f"The board covered {fit.coverage:.0%} of the view. Reprojection error "
        f"{fit.reprojection_error_px:.2f} px, row error {fit.row_error_px:.2f} px",
        size=11,
    )
    return figure

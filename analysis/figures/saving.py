"""Write figures in forms that a journal takes."""

import matplotlib
from matplotlib.figure import Figure

from capture import InputError
from capture.support import FIGURE_SUFFIXES, AnyPath, staged_file

DOTS_AN_INCH = 220
TRUETYPE = 42  # of the kinds of font that a PDF can embed, the one that stays editable


def save_figure(figure: Figure, path: AnyPath, *, force: bool = False) -> None:
    """Write a figure. Text in the vector forms stays editable.

    Parameters
    ----------
    figure
        Any matplotlib figure.
    path
        A `.png`, `.pdf` or `.svg` file.
    force
        Whether to replace a file that exists.
    """
    if not isinstance(figure, Figure):
        raise InputError(f"save_figure takes a matplotlib figure and a path, not {type(figure).__name__}.")
    with (
        staged_file(path, FIGURE_SUFFIXES, force) as scratch,
        matplotlib.rc_context({"pdf.fonttype": TRUETYPE, "svg.fonttype": "none"}),
    ):
        figure.savefig(scratch, dpi=DOTS_AN_INCH)

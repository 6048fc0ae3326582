"""Write figures in forms that a journal takes, and tables that a spreadsheet opens safely."""

import matplotlib
from matplotlib.figure import Figure

from capture.support import FIGURE_SUFFIXES, AnyPath, staged_file


def save_figure(figure: Figure, path: AnyPath, *, force: bool = False) -> None:
    """Write a PNG, PDF or SVG file, by its suffix. Text in the vector forms stays editable."""
    with (
        staged_file(path, FIGURE_SUFFIXES, force) as scratch,
        matplotlib.rc_context({"pdf.fonttype": 42, "svg.fonttype": "none"}),
    ):
        figure.savefig(scratch, dpi=220)

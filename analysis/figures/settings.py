"""How a gallery is laid out."""

from dataclasses import dataclass
from typing import Literal

from capture.support import Settings, setting


@dataclass(frozen=True, kw_only=True)
class GallerySettings(Settings):
    """How a gallery is laid out.

    Attributes
    ----------
    order
        What the cells are sorted by. If unset, that is orientation, but chosen cells keep their order.
    columns
        The cells in a row. If unset, the gallery is as square as it can be, or fills the axes given.
    colormap
        The name of a matplotlib colour map.
    labels
        Whether to write each cell's number and value, and to name the eyes and subunits.
    colorbar
        Whether to draw the colour bar.
    """

    order: Literal["orientation", "frequency", "disparity", "given"] | None = setting(
        None, "Order of the cells. Unset: by orientation, or as given where cells are chosen."
    )
    columns: int | None = setting(None, "Cells in a row. Unset: as square as it can be.", (1, 100))
    colormap: str = setting("RdBu_r", "A matplotlib colour map, such as gray.")
    labels: bool = setting(True, "Label the cells, eyes and subunits.")
    colorbar: bool = setting(True, "Draw the colour bar.")

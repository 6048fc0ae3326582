"""An image of square pixels that is quick to draw large."""

from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.image import AxesImage
from PIL import Image


class BlockyImage(AxesImage):
    """Enlarges its colours as bytes. matplotlib's own way, in floats, takes gigabytes for a large gallery."""

    def make_image(self, renderer: RendererBase, magnification: float = 1, unsampled: bool = False) -> Any:
        if unsampled or self.get_interpolation() != "none":
            return super().make_image(renderer, magnification, unsampled)
        colours, left, bottom, to_dots = super().make_image(renderer, magnification, unsampled=True)
        if colours is None:  # it is out of view
            return colours, left, bottom, to_dots
        height, width, _ = colours.shape
        size = np.rint(to_dots.transform([(0, 0), (width, height)]).max(0)).astype(int).clip(1)
        to_pixels = to_dots.inverted().get_matrix()[:2].ravel()
        enlarged = Image.fromarray(colours).transform(
            size.tolist(), Image.Transform.AFFINE, to_pixels.tolist()
        )
        return np.array(enlarged), left, bottom, to_dots

"""The names under which programs store OpenCV's results. Case and punctuation do not count."""

import re
from itertools import product
from typing import Any

from .documents import Document

# In the name of a table, {eye} stands for one of EYES and {axis} for one of AXES.
NAMES = {
    "matrix": "k m cm mtx matrix cameramatrix cammatrix cammat intrinsic intrinsics intrinsicmatrix",
    "distortion": (
        "d dc dist distcoef distcoefs distcoeff distcoeffs distortion distortioncoeff distortioncoeffs "
        "distortioncoefficients"
    ),
    "rotation": "r rot rotation rotationmatrix rotationofcamera2",
    "translation": "t trans trns translation translationvector translationofcamera2",
    "model": "distortionmodel",
    "width": "imagewidth width",
    "height": "imageheight height",
    "size": "imagesize imgsize framesize size resolution",
    "table": "stereomap{eye}{axis} {eye}stereomap{axis} {eye}map{axis} map{eye}{axis} map{axis}{eye}",
}
EYES = (("left", "right"), ("l", "r"), ("1", "2"), ("0", "1"))
AXES = (("x", "y"), ("1", "2"), ("0", "1"))


class Entries:
    """A document's values, looked up by what they are."""

    def __init__(self, document: Document) -> None:
        self.values = {re.sub(r"[\W_]", "", key.lower()): value for key, value in document.items()}

    def _first_whole(self, groups: list[list[str]]) -> list[Any]:
        """The values of the first group of names that are all present, or none."""
        for names in groups:
            if all(name in self.values for name in names):
                return [self.values[name] for name in names]
        return []

    def get(self, quantity: str) -> Any:
        """The value of one of `NAMES`, or None."""
        found = self._first_whole([[name] for name in NAMES[quantity].split()])
        return found[0] if found else None

    def of_each_eye(self, quantity: str) -> list[Any]:
        """The left and the right value, or none. The eye's mark may follow the name or lead it."""
        groups = []
        for name, eyes in product(NAMES[quantity].split(), EYES):
            groups.append([name + eye for eye in eyes])
            groups.append([eye + name for eye in eyes])
        return self._first_whole(groups)

    def tables(self) -> list[Any]:
        """The left eye's two remap tables and then the right's, or none."""
        groups = [
            [name.format(eye=eye, axis=axis) for eye, axis in product(eyes, axes)]
            for name, eyes, axes in product(NAMES["table"].split(), EYES, AXES)
        ]
        return self._first_whole(groups)

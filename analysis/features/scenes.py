"""Scene statistics: the distributions of horizontal and vertical disparity, over the view.

Disparity is the left eye's position less the right's, with x to the right and y downward. It is taken
from the pictures as they were recorded, before their rows are aligned. A point's eccentricity is its
distance from the picture's centre, midway between the eyes.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from capture import StereoFrame
from capture.support import Progress, map_ahead
from capture.survey import Survey
from capture.vision import corresponding_points, spread

if TYPE_CHECKING:
    import pandas as pd

DIRECTIONS = ("horizontal", "vertical")
PERCENTILES = (1, 5, 25, 50, 75, 95, 99)
PAIRS_OF_A_MOVIE = 16
DECIMALS = 3
RINGS = 6
FEWEST_POINTS = 20  # in a ring; fewer give no distribution


@dataclass(frozen=True, eq=False)
class Scene:
    """The points that both eyes see in one photograph or one movie. Lengths are in recorded pixels.

    Attributes
    ----------
    recording, photograph
        Their names. A movie has no photograph.
    disparities_px
        (point, direction): horizontal, where positive is near, and vertical.
    eccentricities_px
        (point,)
    deg_per_px
        The visual angle of a pixel, if the footage is calibrated.
    """

    recording: str
    photograph: str | None
    disparities_px: np.ndarray
    eccentricities_px: np.ndarray
    deg_per_px: float | None = None


def points_of(survey: Survey, pair: StereoFrame) -> tuple[int, np.ndarray]:
    """A pair's number, and (point, 3): each point's two disparities and its eccentricity."""
    stretch = survey.stretch_of(pair.number)
    geometry = replace(stretch.geometry)  # a copy, so that its maps are not kept for every photograph
    points_px = corresponding_points(pair.left, pair.right, geometry, stretch.search_range_px)
    centre_px = (np.array(pair.left.shape[::-1]) - 1) / 2
    eccentricities_px = np.linalg.norm(points_px.mean(axis=1) - centre_px, axis=1)
    disparities_px = points_px[:, 0] - points_px[:, 1]
    return pair.number, np.column_stack([disparities_px, eccentricities_px]).astype(np.float32)


def measure_scenes(survey: Survey, progress: Progress) -> list[Scene]:
    """One scene for each photograph, or one for a movie, from pairs all through it."""
    source = survey.source
    numbers = survey.starts(0) if source.stills else spread(survey.starts(0), PAIRS_OF_A_MOVIE)
    names = source.pair_names if source.stills else None
    by_scene = defaultdict(list)
    for done, (number, points) in enumerate(map_ahead(partial(points_of, survey), source.read(numbers)), 1):
        by_scene[number if names else None].append(points)
        progress("Measuring disparities", done, len(numbers))
    deg_per_px = source.calibration.deg_per_px if source.calibration else None
    scenes = []
    for photograph, parts in by_scene.items():
        points = np.concatenate(parts)
        name = names[photograph] if names and photograph is not None else None
        scenes.append(Scene(source.name, name, points[:, :2], points[:, 2], deg_per_px))
    return scenes


def pooled_scene(scenes: Sequence[Scene]) -> Scene:
    """The points of several scenes as one, under the first one's recording."""
    return replace(
        scenes[0],
        photograph=None,
        disparities_px=np.concatenate([scene.disparities_px for scene in scenes]),
        eccentricities_px=np.concatenate([scene.eccentricities_px for scene in scenes]),
    )


def ring_edges_px(scenes: Sequence[Scene]) -> np.ndarray:
    """The edges of rings of one whole width, which between them hold every point."""
    farthest_px = max(scene.eccentricities_px.max(initial=0) for scene in scenes)
    return np.arange(RINGS + 1) * (farthest_px // RINGS + 1)


def distribution(values_px: np.ndarray) -> dict[str, float]:
    """The mean, the SD and the percentiles of some disparities."""
    measures = {"mean_px": values_px.mean(), "sd_px": values_px.std()}
    for level, value in zip(PERCENTILES, np.percentile(values_px, PERCENTILES)):
        measures[f"p{level}_px"] = value
    return {"points": len(values_px)} | {name: round(float(px), DECIMALS) for name, px in measures.items()}


def scene_rows(scene: Scene, edges_px: np.ndarray) -> Iterator[dict[str, Any]]:
    """A row for each direction, over the whole view (ring 0) and then in each ring."""
    spans_px = [(edges_px[0], edges_px[-1]), *pairwise(edges_px)]
    for direction, values_px in zip(DIRECTIONS, scene.disparities_px.T):
        for ring, (inner_px, outer_px) in enumerate(spans_px):
            inside = (scene.eccentricities_px >= inner_px) & (scene.eccentricities_px < outer_px)
            if inside.sum() >= FEWEST_POINTS:
                yield {
                    "recording": scene.recording,
                    "photograph": scene.photograph,
                    "direction": direction,
                    "ring": ring,
                    "eccentricity_from_px": inner_px,
                    "eccentricity_to_px": outer_px,
                    **distribution(values_px[inside]),
                    "deg_per_px": scene.deg_per_px,
                }


def scene_table(recordings: Sequence[Sequence[Scene]]) -> "pd.DataFrame":
    """The distributions of each recording as a whole, and of each of its photographs."""
    import pandas as pd  # not at the top: it is slow to load, and measuring does not need it

    edges_px = ring_edges_px([scene for scenes in recordings for scene in scenes])
    rows: list[dict[str, Any]] = []
    for scenes in recordings:
        photographs = [scene for scene in scenes if scene.photograph]
        for scene in (pooled_scene(scenes), *photographs):
            rows += scene_rows(scene, edges_px)
    return pd.DataFrame(rows)

"""Show a model every patch of a stereo pair or a movie."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from capture import InputError, PatchSettings, StereoSource
from capture.footage import chosen_pairs
from capture.patches import Grounds, View, is_in_view, prepare_view
from capture.support import Progress, check_progress, libraries_on_one_thread, random_generator, silent
from capture.survey import Recipe, Survey
from capture.vision import MAX_AREA_PX, halvings_to
from stability import Population

from ..fields.cells import Cells
from ..physiology.models import CheckedModel, Model
from .alignment import survey_as_given, survey_as_in_training
from .models import as_model, batch_size, chosen_units, patch_settings, respond
from .pictures import Picture, as_footage, check_footage_levels
from .results import ResponseMaps, check_memory
from .settings import MapSettings
from .vergence import vergence_at

FLOAT_BYTES = 4


def chosen_frames(frames: Iterable[int] | None, source: StereoSource) -> np.ndarray:
    """The numbers of the pairs to map, ascending."""
    numbers = chosen_pairs(range(len(source)) if frames is None else frames, len(source), source.name)
    if not len(numbers):
        raise InputError("No frames were chosen. Leave `frames` unset for all of them.")
    return numbers


def check_size(frames: int, units: int, area_px: float, stride_px: int) -> None:
    """Refuse maps that would not fit in memory, with their vergences and the images that they lie on."""
    bytes_a_pixel = 1 + FLOAT_BYTES * (units + 1) / stride_px**2
    cure = "Map fewer at a time, as in frames=range(100) or units=range(10), or raise stride_px."
    check_memory(frames * area_px * bytes_a_pixel, f"Maps of {units} units in {frames:,} frames", cure)


def likely_area_px(source: StereoSource, cutting: PatchSettings, align: bool) -> float:
    """The most pixels that the first frame can have once it is resized, known before any is read."""
    scale = cutting.scale or (halvings_to(MAX_AREA_PX, source.width, source.height) if align else 1)
    return source.width * source.height * scale**2


def blank_maps(
    survey: Survey, numbers: np.ndarray, units: np.ndarray, size_px: int, stride_px: int, synthetic: bool
) -> ResponseMaps:
    """Maps of these pairs that are large enough for any of them, and hold no response yet."""
    geometries = [survey.stretch_of(number).geometry for number in numbers]
    height, width = np.max([geometry.shape for geometry in geometries], axis=0)
    if min(height, width) < size_px:
        raise InputError(f"The images are {width}x{height} px, too small for patches of {size_px} px.")
    check_size(len(numbers), len(units), height * width, stride_px)
    to_centre_px = (size_px - 1) / 2
    y_px = np.arange(0, height - size_px + 1, stride_px) + to_centre_px
    x_px = np.arange(0, width - size_px + 1, stride_px) + to_centre_px
    return ResponseMaps(
        responses=np.full((len(numbers), len(units), len(y_px), len(x_px)), np.nan, np.float32),
        vergence_px=np.full((len(numbers), len(y_px), len(x_px)), np.nan, np.float32),
        y_px=y_px,
        x_px=x_px,
        frames=numbers,
        times_s=np.full(len(numbers), np.nan) if survey.source.stills else survey.source.times_s[numbers],
        units=units,
        left=np.zeros((len(numbers), height, width), np.uint8),
        scales=np.full(len(numbers), np.nan),
        stride_px=stride_px,
        findings=survey.findings,
        synthetic=synthetic,
    )


def views_of(survey: Survey, numbers: np.ndarray, size_px: int, align: bool) -> Iterator[View]:
    """These pairs as training would see them, but for those that it leaves out, or cannot align or cut."""

    def is_usable(number: int) -> bool:
        stretch = survey.stretch_of(number)
        can_align = len(stretch.disparities_px) > 0 or not align
        return number in stretch.pairs and can_align and min(stretch.geometry.shape) >= size_px

    grounds = Grounds(survey.stretches, size_px, random_generator(0))  # it shuffles sites, which go unused
    for pair in survey.source.read(filter(is_usable, numbers.tolist())):
        yield prepare_view(survey, grounds, size_px, pair)


def places_in_view(view: View, cutting: PatchSettings, settings: MapSettings) -> np.ndarray:
    """(place, [row, column, vergence in pixels]) wherever both eyes' patches show only the scene."""
    left_corners, right_corners = view.ground.corners
    places = np.argwhere(left_corners[:: settings.stride_px, :: settings.stride_px])
    corners = places * settings.stride_px
    if settings.vergence_px is None:
        vergence_px = vergence_at(view, corners, cutting)
    else:
        vergence_px = np.full(len(places), settings.vergence_px)
    y_px, x_px = corners.T
    return np.column_stack([places, vergence_px])[is_in_view(right_corners, y_px, x_px - vergence_px)]


def fill_frame(maps: ResponseMaps, view: View, places: np.ndarray, model: CheckedModel) -> None:
    """Enter a view's image, and the model's responses at its `places_in_view`, a batch at a time."""
    frame = np.searchsorted(maps.frames, view.number)
    height, width = view.stretch.geometry.shape
    maps.left[frame, :height, :width] = view.images[0]
    maps.scales[frame] = view.stretch.geometry.scale
    left_windows, right_windows = view.windows
    for start in range(0, len(places), batch_size(model)):
        rows, columns, vergence_px = places[start : start + batch_size(model)].T
        y_px, x_px = rows * maps.stride_px, columns * maps.stride_px
        patches = np.stack([left_windows[y_px, x_px], right_windows[y_px, x_px - vergence_px]], axis=1)
        maps.responses[frame][:, rows, columns] = respond(model, patches)[:, maps.units].T
        maps.vergence_px[frame, rows, columns] = vergence_px


@libraries_on_one_thread()
def response_maps(
    model: "Model | Cells",
    left: Picture | StereoSource,
    right: Picture | None = None,
    *,
    stride_px: int = MapSettings.stride_px,
    frames: Iterable[int] | None = None,
    units: Sequence[int] | None = None,
    align: bool = True,
    vergence_px: int | None = None,
    size_px: int | None = None,
    recipe: Recipe | None = None,
    scale: float | None = None,
    progress: Progress = silent,
) -> ResponseMaps:
    """Each unit's response to every part of a stereo pair or of footage, aligned and verged as in training.

    Parameters
    ----------
    model
        A population, the path of a `cells.npz`, or filters (cell, subunit, eye, y, x). Or any torch module
        or function from float patches (n, eye, y, x), in grey levels from 0 to 255, to responses (n, unit).
    left, right
        A stereo pair: image files, or uint8 arrays shaped (y, x) or (y, x, 3). Or footage, which may be a
        movie or photographs: a `StereoSource`, a path that holds both eyes, or a path for each eye.
    stride_px
        The distance between the places of a map, in the resized images.
    frames
        The numbers of the pairs to map. Unset, all. Maps of more than 2 GB are refused; a frame's map does
        not depend on which others are chosen, so long footage can be taken in parts.
    units
        The numbers of the units to keep, or a mask. Unset, all.
    align
        With False, the images are taken as they are, at a vergence of 0. This suits stimuli of your own,
        whose disparity verging would cancel. Otherwise they are resized, their rows are aligned, their
        exposures are balanced, and black borders are left blank.
    vergence_px
        One vergence for all places, in the resized images. Unset, it follows the recipe.
    size_px, recipe, scale
        As in `PatchSettings`. Unset, those of the patches that a population learned from, or the defaults.
    progress
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    ResponseMaps
        Its `responses` are shaped (frame, unit, row, column), and are NaN outside either eye's view.

    Notes
    -----
    Under the default recipe, training verges on a point one patch away in a random direction. A map draws
    nothing at random: it verges on the median disparity of the eight points one patch away, and adds no
    jitter. Under the poster's recipe, it takes training's one vergence.

    Examples
    --------
    >>> maps = response_maps("cells.npz", "clip.mkv", frames=range(50))
    >>> maps.save_animation("responses.gif", units=[0, 1, 2])
    """
    check_progress(progress)
    settings = MapSettings(stride_px=stride_px, vergence_px=vergence_px, align=align)
    model = as_model(model)
    cutting = patch_settings(model, size_px=size_px, recipe=recipe, scale=scale)
    checked = CheckedModel(model, (cutting.size_px, cutting.size_px))
    kept = chosen_units(units, np.arange(checked.units))
    source = as_footage(left, right, correct=align)
    frames = None if frames is None else chosen_frames(frames, source)
    count = len(source) if frames is None else len(frames)
    check_size(count, len(kept), likely_area_px(source, cutting, align), settings.stride_px)
    check_footage_levels(source)

    survey = (survey_as_in_training if align else survey_as_given)(source, cutting, progress)
    numbers = chosen_frames(frames, survey.source)  # putting the eyes in step may have dropped some
    synthetic = source.synthetic or (isinstance(model, Population) and model.as_cell_file().synthetic)
    maps = blank_maps(survey, numbers, kept, cutting.size_px, settings.stride_px, synthetic)
    for done, view in enumerate(views_of(survey, numbers, cutting.size_px, align), start=1):
        fill_frame(maps, view, places_in_view(view, cutting, settings), checked)
        progress("Mapping", done, len(numbers))
    return maps

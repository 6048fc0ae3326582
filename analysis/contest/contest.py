"""Give every method the same task, the same labels and its own short tuning."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from capture import InputError, PatchSet
from capture.support import (
    Progress,
    checked_seed,
    checked_settings,
    map_runs,
    random_generator,
    silent,
    work_alone,
)
from stability.model import torch_on_one_thread

from .methods import Classifier, Method, methods
from .networks import Network
from .readout import within_1px
from .results import WITHIN_1PX, Contest
from .scenes import Scene
from .settings import ContestSettings
from .sharing import work_s
from .task import Labelled, cut

T = TypeVar("T")

ENTRANTS_AT_ONCE = 8
TEST_ITEMS, TUNING_LABELS = 3000, 1600
FEWEST_LABELS, LABEL_FACTOR = 25, 4


class Split(NamedTuple):
    """The bands of the scenes that a method learns from, and those that it is scored on."""

    known: tuple[int, ...]
    unseen: tuple[int, ...]


TESTING = Split(known=(0, 2, 4), unseen=(1, 3))
TUNING = Split(known=(0, 4), unseen=(2,))  # options are chosen without the bands of the test


def label_counts(most: int) -> list[int]:
    """25, 100, 400 and so on, ending at `most`."""
    counts = []
    count = FEWEST_LABELS
    while count < most:
        counts.append(count)
        count *= LABEL_FACTOR
    return [*counts, most]


def draw_task(
    scenes: list[Scene], split: Split, labels: int, size_px: int, seed: int
) -> tuple[Labelled, Labelled]:
    """The items to learn from, and those to be scored on."""
    rng = random_generator(seed, len(split.known))  # which differs between the two splits
    known = cut(scenes, labels, size_px, rng, split.known)
    unseen = cut(scenes, TEST_ITEMS, size_px, rng, split.unseen)
    return known, unseen


class Attempt(NamedTuple):
    """How a method did in one run."""

    scores: np.ndarray  # for each number of labels: the share within 1 px, the mean error, the seconds
    network: Network | None  # as trained on the last of those numbers, if the method is a network


def attempt(
    method: Method,
    options: dict[str, Any],
    seed: int,
    known: Labelled,
    test: Labelled,
    labels: Sequence[int],
    progress: Progress = silent,
) -> Attempt:
    """Train a method on each number of labels, and score it on the test."""
    rows: list[list[float]] = []
    start_s = work_s()
    prepared = method.prepare(seed, **options)
    unlabelled_s = work_s() - start_s
    known_features = prepared.encode(known)
    test_features = prepared.encode(test)
    for count in labels:
        progress("Comparing", len(rows), len(labels))
        start_s = work_s()
        predictor = prepared.fit(known_features[:count], known.disparity_px[:count])
        training_s = unlabelled_s + work_s() - start_s
        estimates_px = predictor(test_features)
        error_px = abs(estimates_px - test.disparity_px).mean()
        rows.append([within_1px(estimates_px, test.disparity_px), error_px, training_s])
    return Attempt(np.array(rows), predictor.network if isinstance(predictor, Classifier) else None)


def tune(
    method: Method, seed: int, known: Labelled, unseen: Labelled, progress: Progress = silent
) -> dict[str, Any]:
    """The method's options that put most estimates within 1 px."""
    if len(method.options) == 1:
        return method.options[0]

    def mark(options: dict[str, Any]) -> float:
        tried = attempt(method, options, seed, known, unseen, [len(known.wide)], progress)
        return tried.scores[0, WITHIN_1PX]

    return max(method.options, key=mark)


def for_each(
    entrants: dict[str, Method], work: Callable[[str, Progress], T], stage: str, progress: Progress
) -> dict[str, T]:
    """Do some work for every entrant's name. Each has one core, so that their times can be compared."""

    def on_one_core(name: str, progress: Progress) -> T:
        work_alone()
        with torch_on_one_thread():
            return work(name, progress)

    return dict(zip(entrants, map_runs(on_one_core, list(entrants), ENTRANTS_AT_ONCE, stage, progress)))


def play_round(
    entrants: dict[str, Method],
    chosen: dict[str, dict[str, Any]],
    task: tuple[Labelled, Labelled],
    seed: int,
    progress: Progress,
) -> dict[str, Attempt]:
    """Every entrant's attempt at one seed's task, with its chosen options."""
    known, test = task
    labels = label_counts(len(known.wide))

    def play(name: str, progress: Progress) -> Attempt:
        return attempt(entrants[name], chosen[name], seed, known, test, labels, progress)

    return for_each(entrants, play, f"Comparing, with seed {seed}", progress)


def check_inputs(patches: object, scenes: object) -> None:
    if not isinstance(patches, PatchSet):
        raise InputError(
            f"The patches must be a PatchSet, not {type(patches).__name__}. "
            "Make one with `extract`, `PatchSet.load` or `PatchSet.from_arrays`."
        )
    if not isinstance(scenes, Sequence) or not scenes or not all(isinstance(each, Scene) for each in scenes):
        raise InputError("The scenes must be a list of one or more, as `load_scenes` returns it.")


@torch_on_one_thread()
def run_contest(
    patches: PatchSet,
    scenes: list[Scene],
    settings: ContestSettings | None = None,
    *,
    glances: PatchSet | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Contest:
    """Estimate the disparity, from -8 to 8 px, of patch pairs from `scenes`, by every method.

    Parameters
    ----------
    patches
        What the unsupervised methods learn from. They see labels only in their read-out.
    scenes
        What `load_scenes` returned. Test patches share no pixel with labelled ones.
    settings
        How many seeds, labels and cells.
    glances
        Patches cut with the settings of `stability.unit_patches`. With them, a second layer enters too.
    seed
        The first of the runs' seeds, and that of the tuning.
    progress
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    Contest
    """
    settings = checked_settings(settings, ContestSettings)
    seed = checked_seed(seed)
    check_inputs(patches, scenes)

    labels = label_counts(settings.labels)
    tuning_task = draw_task(scenes, TUNING, min(TUNING_LABELS, settings.labels), patches.size_px, seed)
    entrants = methods(patches, settings.cells, glances)
    chosen = for_each(
        entrants,
        lambda name, progress: tune(entrants[name], seed, *tuning_task, progress),
        "Tuning",
        progress,
    )
    rounds = []
    for run_seed in range(seed, seed + settings.seeds):
        task = draw_task(scenes, TESTING, settings.labels, patches.size_px, run_seed)
        rounds.append(play_round(entrants, chosen, task, run_seed, progress))
    scores = {name: np.array([each[name].scores for each in rounds]) for name in entrants}
    networks = {name: first.network for name, first in rounds[0].items() if first.network is not None}
    contest = Contest(
        scores=scores,
        kinds={name: method.kind for name, method in entrants.items()},
        chosen=chosen,
        labels=labels,
        settings=settings,
        seed=seed,
        scenes=[scene.name for scene in scenes],
        recordings=patches.recordings,
        networks=networks,
    )
    for name, network in networks.items():
        network.provenance = contest.record() | {"name": name}
    return contest

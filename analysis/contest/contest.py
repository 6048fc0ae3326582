"""Give every method the same task, the same labels and its own short tuning."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from capture import InputError, PatchSet
from capture.support import Progress, checked_seed, checked_settings, random_generator, silent

from .methods import Classifier, Method, methods
from .networks import Network
from .readout import within_1px
from .results import WITHIN_1PX, Contest
from .scenes import Scene
from .settings import ContestSettings
from .task import Labelled, cut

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
    method: Method, options: dict[str, Any], seed: int, known: Labelled, test: Labelled, labels: Sequence[int]
) -> Attempt:
    """Train a method on each number of labels, and score it on the test."""
    rows = []
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        start_s = time.perf_counter()
        prepared = method.prepare(seed, **options)
        unlabelled_s = time.perf_counter() - start_s
        known_features = prepared.encode(known)
        test_features = prepared.encode(test)
        for count in labels:
            start_s = time.perf_counter()
            predictor = prepared.fit(known_features[:count], known.disparity_px[:count])
            training_s = unlabelled_s + time.perf_counter() - start_s
            estimates_px = predictor(test_features)
            error_px = abs(estimates_px - test.disparity_px).mean()
            rows.append([within_1px(estimates_px, test.disparity_px), error_px, training_s])
    return Attempt(np.array(rows), predictor.network if isinstance(predictor, Classifier) else None)


def tune(method: Method, seed: int, known: Labelled, unseen: Labelled) -> dict[str, Any]:
    """The method's options that put most estimates within 1 px."""
    if len(method.options) == 1:
        return method.options[0]

    def mark(options: dict[str, Any]) -> float:
        return attempt(method, options, seed, known, unseen, [len(known.wide)]).scores[0, WITHIN_1PX]

    return max(method.options, key=mark)


def check_inputs(patches: object, scenes: object) -> None:
    if not isinstance(patches, PatchSet):
        raise InputError(
            f"The patches must be a PatchSet, not {type(patches).__name__}. "
            "Make one with `extract`, `PatchSet.load` or `PatchSet.from_arrays`."
        )
    if not isinstance(scenes, Sequence) or not scenes or not all(isinstance(each, Scene) for each in scenes):
        raise InputError("The scenes must be a list of one or more, as `load_scenes` returns it.")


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
    scores, chosen, networks = {}, {}, {}
    for done, (name, method) in enumerate(entrants.items()):
        progress("Comparing", done, len(entrants))
        chosen[name] = tune(method, seed, *tuning_task)
        runs = []
        for run_seed in range(seed, seed + settings.seeds):
            known, test = draw_task(scenes, TESTING, settings.labels, patches.size_px, run_seed)
            runs.append(attempt(method, chosen[name], run_seed, known, test, labels))
        scores[name] = np.array([run.scores for run in runs])
        if runs[0].network is not None:
            networks[name] = runs[0].network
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

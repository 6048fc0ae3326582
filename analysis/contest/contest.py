"""Give every method the same task, the same labels and its own short tuning."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from scipy import stats
from torch import Tensor

from capture import PatchSet
from capture.support import Progress, checked_seed, random_generator, silent
from stability import TrainSettings, train

from . import supervised, unsupervised
from .readout import estimate_px, fit_readout, soft_targets, within_1px
from .scenes import REACH_PX, Labelled, Scene, cut
from .settings import ContestSettings

TRAINING_BANDS, TEST_BANDS = (0, 2, 4), (1, 3)
TUNING_BANDS = (0, 4), (2,)  # settings are chosen within the training bands
TEST_ITEMS, TUNING_LABELS, FEWEST_LABELS = 3000, 1600, 25

Predictor = Callable[[Any], np.ndarray]


class Prepared(NamedTuple):
    """A method after all that it does without labels."""

    encode: Callable[[Labelled], Any]
    fit: Callable[[Any, np.ndarray], Predictor]


class Method(NamedTuple):
    kind: str
    prepare: Callable[..., Prepared]  # from a seed and one of the options
    options: list[dict[str, Any]]


def classifier(
    fit: Callable[[Tensor, Tensor], Callable[[Tensor], Tensor]],
) -> Callable[[Tensor, np.ndarray], Predictor]:
    def fitted(features: Tensor, disparity_px: np.ndarray) -> Predictor:
        scorer = fit(features, soft_targets(disparity_px))
        return lambda features: estimate_px(scorer(features).detach()) - REACH_PX

    return fitted


def sgbm(seed: int, block: int) -> Prepared:
    """OpenCV's semi-global matcher, which alone sees the margin, since its search needs it."""
    matcher = cv2.StereoSGBM.create(
        -REACH_PX - 4, 32, block, 8 * block**2, 32 * block**2, -1, mode=cv2.STEREO_SGBM_MODE_HH4
    )

    def match(items: Labelled) -> np.ndarray:
        y, x = (side // 2 for side in items.wide.shape[2:])
        return np.array([matcher.compute(left, right)[y, x] / 16 for left, right in items.wide]).clip(
            -REACH_PX, REACH_PX
        )

    return Prepared(match, lambda *_: np.asarray)


def methods(patches: PatchSet, cells: int) -> Iterator[tuple[str, Method]]:
    def without_labels(make: Callable[..., unsupervised.Encoder], seed: int, **options: Any) -> Prepared:
        encoder = make(patches, cells, seed, **options)
        return Prepared(lambda items: encoder(items.patches), classifier(fit_readout))

    def curriculum(model: str, seed: int, **options: Any) -> Prepared:
        fit = partial(supervised.fit_curriculum, model, rng=random_generator(seed), **options)
        return Prepared(lambda items: supervised.phase_energies(items.patches), classifier(fit))

    def labelled_cells(seed: int, **options: Any) -> Prepared:
        preprocessing = train(patches, TrainSettings(cells=2, max_steps=0), seed=seed).preprocessing
        return Prepared(
            lambda items: preprocessing(items.patches),
            classifier(partial(supervised.fit_cells, cells, **options)),
        )

    for name, (make, options) in unsupervised.ENTRANTS.items():
        yield name, Method("unsupervised", partial(without_labels, make), options)
    for name in supervised.CURRICULA:
        yield name, Method("supervised", partial(curriculum, name), supervised.OPTIONS)
    yield "supervised", Method("supervised", labelled_cells, supervised.OPTIONS)
    yield "sgbm", Method("classical", sgbm, [{"block": block} for block in (3, 5, 9)])


def attempt(
    method: Method, options: dict[str, Any], seed: int, known: Labelled, test: Labelled, labels: Sequence[int]
) -> np.ndarray:
    """For each number of labels: the share within 1 px, the mean error, and the seconds of training."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        start_s = time.perf_counter()
        prepared = method.prepare(seed, **options)
        unlabelled_s = time.perf_counter() - start_s
        features, unseen, rows = prepared.encode(known), prepared.encode(test), []
        for count in labels:
            start_s = time.perf_counter()
            predictor = prepared.fit(features[:count], known.disparity_px[:count])
            training_s = unlabelled_s + time.perf_counter() - start_s
            guesses_px = predictor(unseen)
            rows.append(
                [
                    within_1px(guesses_px, test.disparity_px),
                    abs(guesses_px - test.disparity_px).mean(),
                    training_s,
                ]
            )
    return np.array(rows)


@dataclass(frozen=True, eq=False, repr=False)
class Contest:
    """`scores[method]` is (seed, number of labels, measure), for the measures in `MEASURES`."""

    MEASURES = ("within_1px", "error_px", "training_s")

    scores: dict[str, np.ndarray]
    kinds: dict[str, str]
    chosen: dict[str, dict[str, Any]]
    labels: list[int]
    setting: dict[str, Any]

    def __repr__(self) -> str:
        rows = [f"{f'At {self.labels[-1]} labels':<16}within 1 px   error (px)   training (s)"]
        for name in self.ranking:
            rows.append("{:<16}{:11.3f}{:13.2f}{:15.1f}".format(name, *self.scores[name][:, -1].mean(0)))
        return "\n".join(rows)

    @property
    def ranking(self) -> list[str]:
        return sorted(self.scores, key=lambda name: -self.scores[name][:, -1, 0].mean())

    def margin(self, name: str) -> np.ndarray:
        """Half the width of the 95% interval over seeds, (number of labels, measure); NaN for one seed."""
        scores = self.scores[name]
        return (
            stats.sem(scores) * stats.t.ppf(0.975, len(scores) - 1) if len(scores) > 1 else scores[0] * np.nan
        )

    def summary(self) -> dict[str, Any]:
        def by_labels(name: str, measure: int) -> dict[str, Any]:
            margin = self.margin(name)[:, measure]
            return {
                "mean": self.scores[name][..., measure].mean(0).tolist(),
                "margin": margin.tolist() if np.isfinite(margin).all() else None,
            }

        return {
            **{
                m: {name: float(self.scores[name][:, -1, i].mean()) for name in self.ranking}
                for i, m in enumerate(self.MEASURES)
            },
            "by_labels": {
                name: {m: by_labels(name, i) for i, m in enumerate(self.MEASURES)} for name in self.ranking
            },
            "kinds": self.kinds,
            "chosen": self.chosen,
            **self.setting,
            "labels": self.labels,
        }


def run_contest(
    patches: PatchSet,
    scenes: list[Scene],
    settings: ContestSettings | None = None,
    *,
    seed: int = 0,
    progress: Progress = silent,
) -> Contest:
    """Estimate the disparity, from -8 to 8 px, of patch pairs from `scenes`, by every method.

    The unsupervised methods learn from `patches`, and see labels only in their read-out.
    """
    settings = settings or ContestSettings()
    labels = sorted({min(FEWEST_LABELS * 4**step, settings.labels) for step in range(9)})
    seeds = range(seed, seed + settings.seeds)

    def draw(run: int, bands: tuple[tuple[int, ...], ...], count: int) -> list[Labelled]:
        rng = random_generator(run, len(bands[0]))
        return [cut(scenes, n, patches.size_px, rng, rows) for n, rows in zip((count, TEST_ITEMS), bands)]

    known, unseen = draw(seed, TUNING_BANDS, min(TUNING_LABELS, settings.labels))
    entrants = dict(methods(patches, settings.cells))
    scores: dict[str, np.ndarray] = {}
    chosen = {}
    for name, method in entrants.items():
        progress("Comparing", len(scores), len(entrants))
        tried = method.options if len(method.options) > 1 else []
        marks = [attempt(method, each, seed, known, unseen, [len(known.wide)])[0, 0] for each in tried]
        chosen[name] = method.options[int(np.argmax(marks or [0]))]
        tasks = ((run, draw(run, (TRAINING_BANDS, TEST_BANDS), settings.labels)) for run in seeds)
        scores[name] = np.array(
            [attempt(method, chosen[name], run, task[0], task[1], labels) for run, task in tasks]
        )
    setting = {
        **asdict(settings),
        "seed": checked_seed(seed),
        "scenes": [scene.name for scene in scenes],
        "synthetic": patches.provenance["synthetic"],
        "recordings": patches.provenance["recordings"],
    }
    return Contest(scores, {name: method.kind for name, method in entrants.items()}, chosen, labels, setting)

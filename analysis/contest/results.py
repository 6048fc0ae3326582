"""What the contest gives."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from scipy import stats

from capture import Recording
from capture.support import AnyPath, Record, library_versions

from ..intervals import INTERVAL_QUANTILES
from .networks import Network, write_networks
from .settings import ContestSettings

WITHIN_1PX, ERROR_PX, TRAINING_S = range(3)  # along the last axis of the scores


@dataclass(frozen=True, eq=False, repr=False)
class Contest:
    """Every method's scores.

    Attributes
    ----------
    scores
        By method, shaped (seed, number of labels, measure). The measures are those in `MEASURES`: the
        share of estimates within 1 px, their mean error in pixels, and the seconds of training.
    kinds
        By method: unsupervised, supervised or classical.
    chosen
        By method, the options that its tuning chose.
    labels
        The numbers of labels, rising.
    settings, seed, scenes, recordings
        The contest's size, its first seed, the names of the labelled scenes, and the unlabelled footage.
    networks
        By method, for those that are networks: the torch module that the first seed trained on the most
        labels. It takes patches (n, eye, y, x) in grey levels, and gives log-odds (n, 17) for -8 to 8 px.
    """

    MEASURES = ("within_1px", "error_px", "training_s")

    scores: dict[str, np.ndarray]
    kinds: dict[str, str]
    chosen: dict[str, dict[str, Any]]
    labels: list[int]
    settings: ContestSettings
    seed: int
    scenes: list[str]
    recordings: tuple[Recording, ...]
    networks: dict[str, Network] = field(default_factory=dict)

    def __repr__(self) -> str:
        title = f"At {self.labels[-1]} labels"
        rows = [f"{title:<16}within 1 px   error (px)   training (s)"]
        for name in self.ranking:
            share, error_px, training_s = self.scores[name][:, -1].mean(0)
            rows.append(f"{name:<16}{share:11.3f}{error_px:13.2f}{training_s:15.1f}")
        return "\n".join(rows)

    @property
    def ranking(self) -> list[str]:
        """The methods, best first, by the share within 1 px at the most labels."""
        return sorted(self.scores, key=lambda name: -self.scores[name][:, -1, WITHIN_1PX].mean())

    @property
    def synthetic(self) -> bool:
        """Whether any of the footage was rendered."""
        return any(recording.synthetic for recording in self.recordings)

    def margin(self, name: str) -> np.ndarray:
        """Half the width of the 95% interval over seeds, (number of labels, measure); NaN for one seed."""
        scores = self.scores[name]
        if len(scores) == 1:
            return np.full(scores.shape[1:], np.nan)
        return stats.sem(scores) * stats.t.ppf(INTERVAL_QUANTILES[1], len(scores) - 1)

    def curves(self, name: str) -> dict[str, Any]:
        """One method's measures against the number of labels, as JSON holds them."""
        curves = {}
        for column, measure in enumerate(self.MEASURES):
            margin = self.margin(name)[:, column]
            curves[measure] = {
                "mean": self.scores[name][..., column].mean(0).tolist(),
                "margin": margin.tolist() if np.isfinite(margin).all() else None,
            }
        return curves

    def record(self) -> Record:
        """The provenance that is stored with the networks."""
        return {
            "settings": asdict(self.settings),
            "seed": self.seed,
            "chosen": {name: self.chosen[name] for name in self.networks},
            "scenes": self.scenes,
            "recordings": [recording.record() for recording in self.recordings],
            "synthetic": self.synthetic,
            "versions": library_versions("torch"),
        }

    def save_networks(self, path: AnyPath, *, force: bool = False) -> None:
        """Write all the `networks` as one `.npz` file for `load_network`. One that exists needs `force`."""
        write_networks(path, self.networks, self.record(), force)

    def summary(self) -> dict[str, Any]:
        """What `compare --json` prints. It opens with each measure at the most labels."""
        final = {}
        for column, measure in enumerate(self.MEASURES):
            final[measure] = {name: float(self.scores[name][:, -1, column].mean()) for name in self.ranking}
        return {
            **final,
            "by_labels": {name: self.curves(name) for name in self.ranking},
            "kinds": self.kinds,
            "chosen": self.chosen,
            **asdict(self.settings),
            "seed": self.seed,
            "scenes": self.scenes,
            "synthetic": self.synthetic,
            "recordings": [recording.record() for recording in self.recordings],
            "labels": self.labels,
        }

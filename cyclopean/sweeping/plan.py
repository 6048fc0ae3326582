"""Read a sweep's TOML file into runs."""

import difflib
import math
import tomllib
from collections.abc import Collection
from dataclasses import fields
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import capture
from capture import FootageSettings, InputError, PatchSettings
from capture.support import Settings, as_path, read_text
from stability import TrainSettings

MAX_RUNS = 10_000
TOP_KEYS = ("recordings", "seeds", "settings", "grid")
EYE_KEYS = ("path", "left", "right")
S = TypeVar("S", bound=Settings)


class PlannedRecording(NamedTuple):
    """A recording as the file names it. It is opened where its runs are made."""

    name: str
    path: Path
    right: Path | None
    calibration: list[Path] | None
    settings: FootageSettings

    def open(self) -> "capture.StereoSource":
        return capture.open_footage(
            self.path, self.right, self.settings, calibration=self.calibration, defer=True
        )


class PlannedRun(NamedTuple):
    """One recording, with one seed and one combination of the grid."""

    name: str
    recording: PlannedRecording
    seed: int
    varied: dict[str, Any]  # its values of the grid's keys
    patches: PatchSettings
    training: TrainSettings


def setting_names(*groups: type[Settings]) -> list[str]:
    return [entry.name for group in groups for entry in fields(group)]


def checked_table(table: Any, allowed: Collection[str], where: str) -> dict[str, Any]:
    """A table that has only allowed keys, or an error that names the nearest to a wrong one."""
    if not isinstance(table, dict):
        raise InputError(f"{where} must be a table of keys and values.")
    for key in sorted(table.keys() - set(allowed)):
        near = difflib.get_close_matches(key, allowed, 1)
        cure = f"Did you mean {near[0]!r}?" if near else f"The keys are {', '.join(dict.fromkeys(allowed))}."
        raise InputError(f"{where} has an unknown key {key!r}. {cure}")
    return table


def build(group: type[S], values: dict[str, Any]) -> S:
    """Settings from those of the values that belong to them."""
    return group(**{name: values[name] for name in setting_names(group) if name in values})


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def read_recording(entry: Any, folder: Path) -> PlannedRecording:
    """One entry of `recordings`: a path or a table. Its paths are relative to `folder`."""

    def locate(path: Any) -> Path:
        return folder / as_path(str(path))

    allowed = ["name", *EYE_KEYS, "calibration", *setting_names(FootageSettings)]
    entry = checked_table({"path": entry} if isinstance(entry, str) else entry, allowed, "A recording")
    if entry.keys() & EYE_KEYS not in ({"path"}, {"left", "right"}):
        raise InputError("A recording needs a path, or a left and a right.")
    first = entry.get("path", entry.get("left"))
    calibration = None
    if "calibration" in entry:
        calibration = [locate(path) for path in as_list(entry["calibration"]) if path != "none"]
    return PlannedRecording(
        name=str(entry.get("name", first)),
        path=locate(first),
        right=locate(entry["right"]) if "right" in entry else None,
        calibration=calibration,
        settings=build(FootageSettings, entry),
    )


def read_recordings(entries: Any, folder: Path) -> list[PlannedRecording]:
    recordings = [read_recording(entry, folder) for entry in as_list(entries)]
    if len({recording.name for recording in recordings}) < len(recordings):
        raise InputError("Two recordings have one name. Give each a `name`.")
    return recordings


def read_seeds(entries: Any) -> list[int]:
    seeds = as_list(entries)
    if not all(type(seed) is int and seed >= 0 for seed in seeds):
        raise InputError("seeds must be a list of whole numbers, such as [0, 1, 2].")
    return seeds


def expand(plan: dict[str, Any], folder: Path) -> list[PlannedRun]:
    """Every recording with every combination of the grid and every seed."""
    allowed = setting_names(PatchSettings, TrainSettings)
    fixed = checked_table(plan.get("settings", {}), allowed, "[settings]")
    grid = checked_table(plan.get("grid", {}), allowed, "[grid]")
    recordings = read_recordings(plan.get("recordings", []), folder)
    seeds = read_seeds(plan.get("seeds", 0))
    axes = [as_list(values) for values in grid.values()]

    count = len(recordings) * len(seeds) * math.prod(map(len, axes))
    if not 0 < count <= MAX_RUNS:
        raise InputError(
            f"Its recordings, seeds and grid make {count:,} runs; a sweep takes 1 to {MAX_RUNS:,}."
        )
    digits = len(str(count - 1))
    runs = []
    for number, (recording, values, seed) in enumerate(product(recordings, product(*axes), seeds)):
        varied = dict(zip(grid, values))
        patches = build(PatchSettings, fixed | varied)
        training = build(TrainSettings, fixed | varied)
        runs.append(PlannedRun(f"run-{number:0{digits}d}", recording, seed, varied, patches, training))
    return runs


def read_plan(path: Path) -> list[PlannedRun]:
    """The runs that a sweep's file names. Its paths are relative to the file."""
    try:
        plan = checked_table(tomllib.loads(read_text(path)), TOP_KEYS, "The file")
        return expand(plan, path.absolute().parent)
    except (InputError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path}: {error}") from error

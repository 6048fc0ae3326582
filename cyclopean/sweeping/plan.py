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
PATH_KEYS = ("path", "left", "right", "calibration")
S = TypeVar("S", bound=Settings)


class Recording(NamedTuple):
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
    name: str
    recording: Recording
    seed: int
    varied: dict[str, Any]
    patches: PatchSettings
    training: TrainSettings


def names(*groups: type[Settings]) -> list[str]:
    return [entry.name for group in groups for entry in fields(group)]


def checked(table: Any, allowed: Collection[str], where: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InputError(f"{where} must be a table of keys and values.")
    for key in sorted(table.keys() - set(allowed)):
        near = difflib.get_close_matches(key, allowed, 1)
        cure = f"Did you mean {near[0]!r}?" if near else f"The keys are {', '.join(dict.fromkeys(allowed))}."
        raise InputError(f"{where} has an unknown key {key!r}. {cure}")
    return table


def build(group: type[S], values: dict[str, Any]) -> S:
    return group(**{name: values[name] for name in names(group) if name in values})


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def read_recording(entry: Any, folder: Path) -> Recording:
    allowed = ["name", *PATH_KEYS, *names(FootageSettings)]
    entry = checked({"path": entry} if isinstance(entry, str) else entry, allowed, "A recording")
    if entry.keys() & PATH_KEYS[:3] not in ({"path"}, {"left", "right"}):
        raise InputError("A recording needs a path, or a left and a right.")
    path, right = (
        folder / as_path(str(entry[key])) if key in entry else None
        for key in ("path" if "path" in entry else "left", "right")
    )
    assert path
    calibration = None
    if "calibration" in entry:
        calibration = [
            folder / as_path(str(each)) for each in as_list(entry["calibration"]) if each != "none"
        ]
    name = str(entry.get("name", entry.get("path", entry.get("left"))))
    return Recording(name, path, right, calibration, build(FootageSettings, entry))


def read_plan(path: Path) -> list[PlannedRun]:
    """Every recording with every combination of the grid and every seed. Paths are relative to the file."""
    try:
        plan = checked(
            tomllib.loads(read_text(path)), ("recordings", "seeds", "settings", "grid"), "The file"
        )
        fixed, grid = (
            checked(plan.get(key, {}), names(PatchSettings, TrainSettings), f"[{key}]")
            for key in ("settings", "grid")
        )
        recordings = [
            read_recording(entry, path.absolute().parent) for entry in as_list(plan.get("recordings", []))
        ]
        seeds, axes = as_list(plan.get("seeds", 0)), [as_list(values) for values in grid.values()]
        if not all(type(seed) is int and seed >= 0 for seed in seeds):
            raise InputError("seeds must be a list of whole numbers, such as [0, 1, 2].")
        if len({recording.name for recording in recordings}) < len(recordings):
            raise InputError("Two recordings have one name. Give each a `name`.")
        if not 0 < (count := math.prod(map(len, [recordings, seeds, *axes]))) <= MAX_RUNS:
            raise InputError(
                f"Its recordings, seeds and grid make {count:,} runs; a sweep takes 1 to {MAX_RUNS:,}."
            )
        runs = []
        for number, (recording, values, seed) in enumerate(product(recordings, product(*axes), seeds)):
            varied = dict(zip(grid, values))
            settings = build(PatchSettings, fixed | varied), build(TrainSettings, fixed | varied)
            runs.append(
                PlannedRun(f"run-{number:0{len(str(count - 1))}d}", recording, seed, varied, *settings)
            )
    except (InputError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path}: {error}") from error
    return runs

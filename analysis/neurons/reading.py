"""A user's own recorded trials, from a CSV file."""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from capture import InputError
from capture.support import AnyPath, existing, printable, read_text

from .recorded import Curve, Neurons

# The first word of each column's heading. A unit may follow, as in "Disparity (deg)".
HEADINGS = {"unit": ("unit", "neuron", "cell"), "disparity": ("disparity",), "response": ("response",)}
DELIMITERS = ",;\t|"
MOST_TITLE_LINES = 50
NO_RESPONSE = ("", "na", "n/a", "nan", "#n/a", "null", "none")
FEWEST_DISPARITIES, MOST_DISPARITIES = 7, 500  # a Gabor function has six parameters
MOST_UNITS, MOST_BYTES = 20_000, 2**28
WIDEST_GAP_STEPS = 50
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
MAY_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


class Layout(NamedTuple):
    """How a file's table is written."""

    header_line: int  # counted from 0
    delimiter: str
    header: list[str]
    places: list[int]  # of the three columns


class Trial(NamedTuple):
    """One row, as text."""

    line: int  # counted from 1
    unit: str
    disparity: str
    response: str


def columns_headed(header: list[str], words: tuple[str, ...]) -> list[int]:
    """The places of the headings that are one of these words or, if there are none, that begin with one."""
    parts = [re.findall(r"[a-z]+", heading.lower()) for heading in header]
    exact = [place for place, found in enumerate(parts) if len(found) == 1 and found[0] in words]
    return exact or [place for place, found in enumerate(parts) if found and found[0] in words]


def find_layout(lines: list[str], path: Path) -> Layout:
    """The first line that names all three columns is the header."""
    for number, line in enumerate(lines[:MOST_TITLE_LINES]):
        for delimiter in DELIMITERS:
            header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            places = [columns_headed(header, words) for words in HEADINGS.values()]
            if not all(places):
                continue
            for name, found in zip(HEADINGS, places):
                if len(found) > 1:
                    raise InputError(f"{path} has {len(found)} columns that could be the {name}. Keep one.")
            return Layout(number, delimiter, header, [found[0] for found in places])
    raise InputError(
        f"{path} must be a CSV file with the columns unit, disparity and response, a row a trial."
    )


def trials_in(lines: list[str], layout: Layout, path: Path) -> Iterator[Trial]:
    """The rows below the header, less those that are empty, repeat the header, or have no response."""
    body = islice(lines, layout.header_line + 1, None)
    rows = csv.reader(body, delimiter=layout.delimiter, skipinitialspace=True, strict=True)
    for row in rows:
        line = layout.header_line + 1 + rows.line_num
        fields = [field.strip() for field in row]
        if not any(fields) or row == layout.header:
            continue
        if any(fields[len(layout.header) :]) or len(fields) <= max(layout.places):
            raise InputError(
                f"Line {line} of {path} has {len(fields)} fields, and the header {len(layout.header)}."
            )
        trial = Trial(line, *(fields[place].replace("\N{MINUS SIGN}", "-") for place in layout.places))
        if not trial.unit:
            raise InputError(f"Line {line} of {path} names no unit. Give one in every row.")
        if trial.response.lower() not in NO_RESPONSE:
            yield trial


def numbers_in(trials: list[Trial], column: str, path: Path) -> list[float]:
    """A column's values. A comma is a decimal point, unless it could be parting thousands."""
    texts = [getattr(trial, column) for trial in trials]
    everywhere = (text for trial in trials for text in (trial.disparity, trial.response))
    has_decimal_commas = any("," in text and not MAY_BE_THOUSANDS.fullmatch(text) for text in everywhere)
    numbers = []
    for trial, text in zip(trials, texts):
        where = f"On line {trial.line} of {path}, the {column} {text[:40]!r}"
        if not NUMBER.fullmatch(text) or not math.isfinite(number := float(text.replace(",", "."))):
            raise InputError(f"{where} is not a number. Leave out control stimuli, totals and units.")
        if ("." in text) if has_decimal_commas else ("," in text):
            raise InputError(f"{where} is ambiguous. Write all numbers with a decimal point, and no commas.")
        numbers.append(number)
    return numbers


def mean_curve(unit: str, responses: dict[float, list[float]], path: Path) -> Curve:
    """One unit's mean response at each disparity."""
    disparities = np.array(sorted(responses))
    if not FEWEST_DISPARITIES <= len(disparities) <= MOST_DISPARITIES:
        raise InputError(
            f"Unit {unit!r} of {path} was tested at {len(disparities):,} disparities. "
            f"A curve needs {FEWEST_DISPARITIES} to {MOST_DISPARITIES}."
        )
    gaps = np.diff(disparities)
    if gaps.max() > WIDEST_GAP_STEPS * np.median(gaps):
        low, high = disparities[gaps.argmax() :][:2]
        raise InputError(
            f"The disparities of unit {unit!r} in {path} leap from {low:g} to {high:g}. "
            "If one is a code for a control stimulus, leave out its rows."
        )
    return Curve(disparities, np.array([np.mean(responses[disparity]) for disparity in disparities]))


def read_neurons(path: AnyPath) -> Neurons:
    """Read recorded disparity tuning, and measure each curve as a cell's is.

    Parameters
    ----------
    path
        A CSV file with the columns `unit`, `disparity` and `response`, and a row for each trial. Both
        numbers may be in any unit. Other columns, and trials with no response, are passed over.

    Returns
    -------
    Neurons
        In the order of the file, and named after it.
    """
    path = existing(path)
    if not path.is_file() or path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} must be a CSV file of at most {MOST_BYTES // 2**20} MB.")
    lines = read_text(path).splitlines(keepends=True)
    try:
        trials = list(trials_in(lines, find_layout(lines, path), path))
    except csv.Error as error:
        raise InputError(f"{path} is not a CSV file, or has a stray quote: {error}.") from error

    by_unit: dict[str, dict[float, list[float]]] = defaultdict(lambda: defaultdict(list))
    disparities, responses = (numbers_in(trials, column, path) for column in ("disparity", "response"))
    for trial, disparity, response in zip(trials, disparities, responses):
        by_unit[trial.unit][disparity].append(response)
    if not 0 < len(by_unit) <= MOST_UNITS:
        raise InputError(f"{path} has trials of {len(by_unit):,} units. Give 1 to {MOST_UNITS:,}.")
    curves = {unit: mean_curve(unit, found, path) for unit, found in by_unit.items()}
    return Neurons.from_curves(printable(path.name), curves)

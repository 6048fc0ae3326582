"""Commands that measure cells and footage."""

from pathlib import Path
from typing import Annotated, Any

import typer

import analysis
import cyclopean
from analysis import FeatureSettings, ReplicationSettings, StimulusSettings
from capture import FootageSettings
from capture.support import Progress

from .cells import CellsFile
from .footage import AllowFaults, Footage
from .framework import Force, OutputFolder, Result, Seed
from .wording import footage_warnings, measurement_lines, with_verdict


def analyze(
    cells_file: CellsFile,
    output: OutputFolder,
    stimuli: StimulusSettings,
    progress: Progress,
    neurons: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Your own recorded trials: unit, disparity and response."),
    ] = None,
    seed: Seed = 0,
    force: Force = False,
) -> Result:
    """Measure cells, and compare them with real neurons.

    It writes tables, vector figures and a report.

    Example: cyclopean analyze cells.npz -o measured --dot-size 2 --dot-density 0.5
    """
    measured = analysis.analyze(
        cells_file, output, stimuli=stimuli, neurons=neurons, seed=seed, force=force, progress=progress
    )
    summary = measured.summary()
    lines = measurement_lines(summary)
    if neurons:
        summary["beside_own_neurons"] = analysis.compare_tuning(measured, neurons).summary()
        lines.append(summary["beside_own_neurons"]["message"])
    lines = with_verdict(lines, summary)
    lines.append(f"Wrote cells.csv, curves.csv, the figures and report.html in {output}")
    return Result({"output": str(output), **summary}, lines)


def features(
    output: OutputFolder,
    footage: Footage,
    reading: FootageSettings,
    settings: FeatureSettings,
    progress: Progress,
    seed: Seed = 0,
    force: Force = False,
    allow_faults: AllowFaults = False,
) -> Result:
    """Rank visual features by how slowly they change.

    It also measures the scene's disparities.

    Example: cyclopean features clip.mkv -o features
    """
    from analysis.features import RESULTS, rank_features  # not at the top, so that --help stays instant

    sources = footage.open(reading)
    found = rank_features(
        sources, output, settings, seed=seed, force=force, allow_faults=allow_faults, progress=progress
    )
    summary = found.summary()
    lines = ["Stability index and 95% interval, slowest first:", repr(found)] if found.index else []
    for direction, spread in summary["disparity"].items():
        middle = f"90% of points lie from {spread['p5_px']:.1f} to {spread['p95_px']:.1f}"
        lines.append(f"{direction.capitalize()} disparity: median {spread['p50_px']:.1f} px; {middle}")
    lines.append(f"Wrote {', '.join(RESULTS)} in {output}")
    return Result({"output": str(output), **summary}, lines, footage_warnings(summary))


def replicate(
    output: OutputFolder,
    footage: Footage,
    reading: FootageSettings,
    settings: ReplicationSettings,
    progress: Progress,
    seed: Seed = 0,
    force: Force = False,
) -> Result:
    """Test the claims of Onat, Kayser and König's poster.

    With no footage, it uses the synthetic world.

    Example: cyclopean replicate clip.mkv -o replication
    """
    sources = footage.open(reading) if footage.footage or footage.left or footage.right else None
    summary = cyclopean.replicate(sources, output, settings, seed=seed, force=force, progress=progress)
    lines = [*verdict_lines(summary["claims"]), f"Wrote {output / 'report.html'}"]
    return Result({"output": str(output), **summary}, lines, footage_warnings(summary))


def verdict_lines(claims: list[dict[str, Any]]) -> list[str]:
    """Each claim's verdict under both recipes. The first claim is about footage, and has one for both."""
    lines = [f"   {'Poster':<14}Default"]
    for claim in claims:
        default = claim["beside"].get("default", claim)
        lines.append(f"{claim['number']}. {claim['verdict']:<14}{default['verdict']:<14}{claim['claim']}")
    return lines

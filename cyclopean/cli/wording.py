"""Results put into a few lines for people."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import capture

if TYPE_CHECKING:
    from capture import PatchOrigin, Recording
    from stability import TrainingRun

LABEL_WIDTH = 11
REPORTED_IN_THE_SUMMARY = "rows-misaligned"


def labelled(label: str, text: str) -> str:
    return f"  {label:<{LABEL_WIDTH}}{text}"


def title_line(found: "Recording") -> str:
    rate = f" at {found.rate_hz:.4g} Hz" if found.rate_hz else ""
    origin = " (synthetic)" if found.synthetic and "synthetic" not in found.name else ""
    kind = ("stereo photograph" if found.stills else "pair") + ("" if found.pairs == 1 else "s")
    return f"{found.name}{origin}: {found.pairs:,} {kind} of {found.width}x{found.height}{rate}"


def rows_text(found: "Recording") -> str:
    before_px, after_px = found.row_error_px or 0, found.aligned_row_error_px or 0
    if after_px < before_px:
        rows = f"{before_px:.1f} px apart, aligned to {after_px:.1f} px"
    else:
        rows = f"in line to {after_px:.1f} px"
    return f"{rows}; {found.valid_share:.0%} of the view is valid"


def disparity_text(percentiles_px: list[float], percentiles_deg: list[float] | None) -> str:
    low_px, median_px, high_px = percentiles_px
    text = f"{low_px:.0f} to {high_px:.0f} px, median {median_px:.0f}"
    if percentiles_deg:
        low_deg, _, high_deg = percentiles_deg
        text += f" ({low_deg:.2f} to {high_deg:.2f} deg)"
    return text


def motion_text(percentiles_px: list[float], lag: int) -> str:
    low_px, median_px, high_px = percentiles_px
    frames = "frame" if lag == 1 else f"{lag} frames"
    return f"{low_px:.0f} to {high_px:.0f} px per {frames}, median {median_px:.0f}"


def recording_lines(found: "Recording") -> list[str]:
    """What a recording is, as far as that is known."""
    lines = [title_line(found)]
    if found.layout:
        lines.append(labelled("Layout", found.layout))
    if found.calibration:
        angle = f"a pixel is {found.deg_per_px:.3f} deg" if found.deg_per_px else "it gives no degrees"
        lines.append(labelled("Rectified", f"by {found.calibration}; {angle}"))
    if found.disparity_px:
        lines.append(labelled("Rows", rows_text(found)))
        sign = "; its sign is unverified" if found.sign_verified is False else ""
        lines.append(labelled("Disparity", disparity_text(found.disparity_px, found.disparity_deg) + sign))
    if found.motion_px:
        lines.append(labelled("Motion", motion_text(found.motion_px, found.lag)))
    return lines


def simulation_line(share: float) -> str:
    """How much of the samples' motion is simulated."""
    if share == 0:
        return labelled("Drift", "none: all the motion is the movie's own")
    if share == 1:
        return labelled("Drift", "the motion is all simulated, as eye movements")
    return labelled("Drift", f"simulated eye movements in {share:.0%} of the samples")


def patch_lines(origin: "PatchOrigin") -> list[str]:
    """What was cut from each recording, and in all."""
    settings, lines = origin.settings, []
    vergence = "verged on a nearby point" if settings.adapts else "at one vergence"
    for found in origin.recordings:
        cuts = f"; {found.cuts} steps skipped as cuts" if found.cuts else ""
        passed = f"{found.pass_share:.0%} passed{cuts}"
        lines += recording_lines(found)
        lines.append(labelled("Patches", f"at scale {found.scale:.3g}, {vergence}; {passed}"))
    size = f"{settings.size_px}x{settings.size_px}"
    lines.append(f"{settings.samples:,} samples of {size}, in the {settings.condition} condition")
    return [*lines, simulation_line(origin.simulated_share)]


def recording_warnings(recordings: Iterable["Recording"]) -> tuple[str, ...]:
    """All the warnings and findings that the summary's own lines do not give."""
    warnings = []
    for found in recordings:
        findings = [message for code, message in found.findings if code != REPORTED_IN_THE_SUMMARY]
        warnings += [f"{found.name}: {message}" for message in (*found.warnings, *findings)]
    return tuple(warnings)


def footage_warnings(summary: dict[str, Any]) -> tuple[str, ...]:
    """The same, for the recordings in a study's summary."""
    return recording_warnings(map(capture.Recording.from_record, summary["recordings"]))


def set_aside_warnings(earlier: object) -> tuple[str, ...]:
    """Say where a recording that was in the way has gone, if there was one."""
    return (f"The earlier recording is now {earlier}.",) if earlier else ()


def inspection_lines(summary: dict[str, Any]) -> list[str]:
    """An inspection's summary, ending in its verdict."""
    found = capture.Recording.from_record(summary)
    timing = "no timestamps"
    if summary["duration_s"]:
        timing = f"{summary['duration_s']:.1f} s; skew {1000 * summary['skew_s']['mean']:.1f} ms on average"
    return [
        *recording_lines(found),
        *([] if found.stills else [labelled("Timing", f"{timing}; {summary['gaps']} gaps")]),
        labelled("Patches", f"{found.pass_share:.0%} would pass, at scale {found.scale:.3g}"),
        simulation_line(found.simulated_share),
        *(f"  [{code}] {message}" for code, message in found.findings),
        readiness_line(summary),
    ]


def readiness_line(summary: dict[str, Any]) -> str:
    """An inspection's verdict, with the codes of the findings behind it."""
    causes = ", ".join(summary["causes"])
    if not summary["usable"]:
        return f"Cells cannot be learned from this footage as it is: {causes}."
    if not summary["ready"]:
        return f"Not ready. Expect poor cells, or too few samples: {causes}."
    return "Ready to learn from."


def training_lines(run: "TrainingRun") -> list[str]:
    """How training ended, and the objective's terms."""
    ending = "converged in" if run.converged else "stopped, unconverged, after"
    lines = [f"{run.settings.cells} cells {ending} {run.steps} steps"]
    for label, scores in (("Training", run.training), ("Held out", run.held_out)):
        terms = [f"{name} {value:.3f}" for name, value in (scores or {}).items() if name != "samples"]
        lines.append(labelled(label, ", ".join(terms) or "none: too few frames"))
    return lines


def with_verdict(lines: list[str], measured: dict[str, Any]) -> list[str]:
    """Some lines with the verdict on the cells: first if they are poor, and otherwise last."""
    verdict = measured["verdict"]
    return [verdict["message"], *lines] if verdict["poor"] else [*lines, verdict["message"]]


def measurement_lines(measured: dict[str, Any]) -> list[str]:
    """The headline of a population's summary."""
    cells, r_squared = measured["cells"], measured["median"]["r_squared"]
    fitted = cells - measured["failed_fits"]
    tuned = cells - measured["blank"]["tuning_class"]
    classes = ", ".join(f"{count} {name}" for name, count in sorted(measured["disparity_classes"].items()))
    return [
        f"{fitted} of {cells} cells fit a Gabor (median R2 {r_squared or 0:.2f})",
        labelled("Disparity", f"{tuned} tuned; coding: {classes or 'none'}"),
        measured["beside_v1"]["message"],
    ]


def error_table_lines(rmse: dict[str, dict[str, float]]) -> list[str]:
    lines = [f"{'Test RMSE (px)':<16}" + "".join(f"{task:>8}" for task in rmse)]
    for model in rmse["solid"]:
        lines.append(f"{model:<16}" + "".join(f"{rmse[task][model]:8.3f}" for task in rmse))
    return lines


def curriculum_lines(summary: dict[str, Any]) -> list[str]:
    """Each model's error, each of the paper's claims, and the gains under other readings of the paper."""
    lines = error_table_lines(summary["rmse"])
    for claim in summary["claims"]:
        paper = "no figure" if claim["paper_percent"] is None else f"{claim['paper_percent']}%"
        gain = f"{claim['model']} below {claim['rival']} by {claim['percent']:.1f}%"
        lines.append(f"{claim['task']}: {gain} (paper: {paper}): {claim['verdict']}")
    for reading, tasks in summary["readings"].items():
        gains = ", ".join(f"{task} {gain['C2M']:.1f} / {gain['F2M']:.1f}" for task, gain in tasks.items())
        lines.append(f"{reading}, percent below ND as C2M / F2M: {gains}")
    return lines

"""Summaries put into a few lines for people."""

from typing import Any


def recording_lines(found: dict[str, Any]) -> list[str]:
    rate = f" at {found['rate_hz']:.4g} Hz" if found["rate_hz"] else ""
    origin = " (synthetic)" if found["synthetic"] and "synthetic" not in found["name"] else ""
    lines = [f"{found['name']}{origin}: {found['pairs']:,} pairs of {found['width']}x{found['height']}{rate}"]
    if found["layout"]:
        lines.append(f"  Layout     {found['layout']}")
    if found["calibration"]:
        lines.append(f"  Rectified  by {found['calibration']}; a pixel is {found['deg_per_px']:.3f} deg")
    if found["disparity_px"]:
        before, after = found["row_error_px"], found["aligned_row_error_px"]
        rows = (
            f"{before:.1f} px apart, aligned to {after:.1f} px"
            if after < before
            else f"in line to {after:.1f} px"
        )
        lines.append(f"  Rows       {rows}; {found['valid_share']:.0%} of the view is valid")
        lines.append("  Disparity  {0:.0f} to {2:.0f} px, median {1:.0f}".format(*found["disparity_px"]))
    if found["disparity_deg"]:
        lines[-1] += " ({0:.2f} to {2:.2f} deg)".format(*found["disparity_deg"])
    if found["motion_px"]:
        frames = "frame" if found["lag"] == 1 else f"{found['lag']} frames"
        low, median, high = found["motion_px"]
        lines.append(f"  Motion     {low:.0f} to {high:.0f} px per {frames}, median {median:.0f}")
    return lines


def patch_lines(patches: dict[str, Any]) -> list[str]:
    settings, lines = patches["settings"], []
    vergence = "verged on a nearby point" if settings["recipe"] == "default" else "at one vergence"
    for found in patches["recordings"]:
        cuts = f"; {found['cuts']} steps skipped as cuts" if found["cuts"] else ""
        lines += recording_lines(found)
        lines.append(
            f"  Patches    at scale {found['scale']:.3g}, {vergence}; {found['pass_share']:.0%} passed{cuts}"
        )
    size = settings["size_px"]
    return [
        *lines,
        f"{settings['samples']:,} samples of {size}x{size}, in the {settings['condition']} condition",
    ]


def footage_warnings(patches: dict[str, Any]) -> tuple[str, ...]:
    """All findings but the row alignment, which the summary reports."""
    return tuple(
        f"{found['name']}: {message}"
        for found in patches["recordings"]
        for message in found["warnings"]
        + [f["message"] for f in found["findings"] if f["code"] != "rows-misaligned"]
    )


def set_aside_warnings(earlier: object) -> tuple[str, ...]:
    """Say where a recording that was in the way has gone, if there was one."""
    return (f"The earlier recording is now {earlier}.",) if earlier else ()


def inspection_lines(found: dict[str, Any]) -> list[str]:
    timing = "no timestamps"
    if found["duration_s"]:
        timing = f"{found['duration_s']:.1f} s; skew {1000 * found['skew_s']['mean']:.1f} ms on average"
    return [
        *recording_lines(found),
        f"  Timing     {timing}; {found['gaps']} gaps",
        f"  Patches    {found['pass_share']:.0%} would pass, at scale {found['scale']:.3g}",
        *(f"  [{finding['code']}] {finding['message']}" for finding in found["findings"]),
        "Ready to learn from." if found["usable"] else "Cells cannot be learned from this footage as it is.",
    ]


def training_lines(cells: dict[str, Any]) -> list[str]:
    ending = "converged in" if cells["converged"] else "stopped, unconverged, after"
    lines = [f"{cells['settings']['cells']} cells {ending} {cells['steps']} steps"]
    for label, terms in (("Training", cells["training"]), ("Held out", cells["held_out"])):
        values = [f"{name} {value:.3f}" for name, value in (terms or {}).items() if name != "samples"]
        text = ", ".join(values) or "none: too few frames"
        lines.append(f"  {label}   {text}")
    return lines


def measurement_lines(measured: dict[str, Any]) -> list[str]:
    cells, r_squared = measured["cells"], measured["median"]["r_squared"]
    classes = ", ".join(f"{count} {name}" for name, count in sorted(measured["disparity_classes"].items()))
    return [
        f"{cells - measured['failed_fits']} of {cells} cells fit a Gabor (median R2 {r_squared or 0:.2f})",
        f"  Disparity  {cells - measured['blank']['tuning_class']} tuned; coding: {classes or 'none'}",
    ]


def curriculum_lines(summary: dict[str, Any]) -> list[str]:
    rmse = summary["rmse"]
    lines = [f"{'Test RMSE (px)':<16}" + "".join(f"{task:>8}" for task in rmse)]
    lines += [
        f"{model:<16}" + "".join(f"{rmse[task][model]:8.3f}" for task in rmse) for model in rmse["solid"]
    ]
    for claim in summary["claims"]:
        paper = "no figure" if claim["paper_percent"] is None else f"{claim['paper_percent']}%"
        lines.append(
            "{task}: {model} below {rival} by {percent:.1f}% (paper: {0}): {verdict}".format(paper, **claim)
        )
    for reading, tasks in summary["readings"].items():
        gains = ", ".join("{0} {C2M:.1f} / {F2M:.1f}".format(task, **gain) for task, gain in tasks.items())
        lines.append(f"{reading}, percent below ND as C2M / F2M: {gains}")
    return lines

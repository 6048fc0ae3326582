"""`--help`, with the common options first and the rest under headings."""

from collections import defaultdict
from typing import Any

from typer.core import TyperCommand

ARGUMENTS, COMMON, CONTROLS = "Arguments", "Common options", "Controls"
COMMON_SETTINGS = ("recipe", "cells", "samples", "eye_movements", "seeds", "runs", "duration_s", "frames")
CONTROL_SETTINGS = ("shuffle", "max_steps")
HEADINGS = {
    "FootageSettings": "Reading the footage",
    "WorldSettings": "The synthetic world",
    "CameraSettings": "The cameras",
    "PatchSettings": "Cutting patches",
    "TrainSettings": "Training",
    "StimulusSettings": "The stimuli",
    "GallerySettings": "The layout",
    "FeatureSettings": "Measuring",
}
ORDER = (ARGUMENTS, COMMON, *HEADINGS.values(), CONTROLS)
FIRST = ("output", "left", "right", *COMMON_SETTINGS)


def heading_for(setting: str, group: type) -> str:
    """Where the option for a field of some settings is listed."""
    if setting in CONTROL_SETTINGS:
        return CONTROLS
    return COMMON if setting in COMMON_SETTINGS else HEADINGS.get(group.__name__, COMMON)


class GroupedHelp(TyperCommand):
    """typer groups options only in its boxed help, which is slow to load and cuts long choices short."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict(list)
        for each in sorted(
            self.get_params(ctx), key=lambda each: each.param_type_name == "option" and each.name not in FIRST
        ):
            is_argument = each.param_type_name == "argument"
            heading = ARGUMENTS if is_argument else getattr(each, "rich_help_panel", None) or COMMON
            sections[heading].append(each.get_help_record(ctx))
        for heading in sorted(sections, key=ORDER.index):
            with formatter.section(heading):
                formatter.write_dl(sections[heading])

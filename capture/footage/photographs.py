"""Still photographs as a stereo source."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..support.messages import InputError, first_few
from ..support.paths import printable
from .image_tracks import PhotographTrack, ViewTrack
from .images import JPS_SUFFIX, holds_two_views
from .names import partners, sorted_naturally
from .packing import unpack
from .source import StereoSource
from .track import share_white

NAMES_LISTED = 10


def listed(paths: Sequence[Path]) -> str:
    """Some names for a message, each with its folder's."""
    names = [printable(f"{path.absolute().parent.name}/{path.name}") for path in paths]
    return first_few(names, NAMES_LISTED)


def without(source: StereoSource, lone: Sequence[Path]) -> StereoSource:
    """The source with a warning that names what was left out of it, if anything was."""
    if not lone:
        return source
    return replace(
        source, warnings=(*source.warnings, f"Left out for lack of a second view: {listed(lone)}.")
    )


def from_pairs(pairs: Sequence[tuple[Path, Path]], name: str) -> StereoSource:
    """Photographs from the left and the right file of each."""
    left, right = (PhotographTrack(paths, name) for paths in zip(*pairs))
    share_white(left, right)
    return StereoSource.from_photographs(left, right, name)


def from_two_sets(lefts: Sequence[Path], rights: Sequence[Path], name: str) -> StereoSource:
    """Photographs from each eye's files, paired by name."""
    is_one_pair = len(lefts) == len(rights) == 1
    pairs = [(lefts[0], rights[0])] if is_one_pair else partners(lefts, rights)
    if not pairs:
        raise InputError(
            f"No photograph has a partner by name, as {listed(lefts[:1])} and {listed(rights[:1])} show. "
            "Give the two views of each the same name, but for one part such as left and right."
        )
    paired = {path for pair in pairs for path in pair}
    return without(from_pairs(pairs, name), [path for path in (*lefts, *rights) if path not in paired])


def from_whole_files(paths: Sequence[Path], name: str, layout: str) -> StereoSource:
    """Photographs from files that each hold both eyes."""
    paths = sorted_naturally(paths)
    stereo_files = [path for path in paths if holds_two_views(path)]
    if not stereo_files:
        return unpack(PhotographTrack(paths, name), layout, stills=True)
    if layout != "auto" and all(path.suffix.lower() == JPS_SUFFIX for path in stereo_files):
        track = PhotographTrack(stereo_files, name)
        track.stereo_mode = "right_left"
        source = unpack(track, layout, stills=True)
    else:
        left, right = (ViewTrack(stereo_files, name, eye) for eye in (0, 1))
        source = StereoSource.from_photographs(left, right, name)
    stems = {path.stem for path in stereo_files}  # cameras put a plain copy beside each
    return without(source, [path for path in paths if path.stem not in stems])

"""The one rule that finds the eyes among files or folders: two sets of names that differ in one part."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

Parts = tuple[str, ...]

SIDES = ("left", "right")
INITIALS = {"l": "left", "r": "right"}
CAMERA_WORDS = ("cam", "camera", "im", "img", "image", "images", "view", "eye")
# Data sets keep these beside the pictures, under like names.
ANNOTATION_WORDS = {"depth", "disp", "disparity", "groundtruth", "gt", "seg", "segmentation", "label", "mask"}

SIDE = re.compile("(left|right)", re.IGNORECASE)
WORD_OR_NUMBER = re.compile(r"[0-9]+|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
INITIAL = re.compile("({0})?([lr])({0})?".format("|".join(CAMERA_WORDS)))  # as in "l", "lcam" and "iml"
HOLE, ANY_NUMBER = "?", "#"


def spelt_out(part: str) -> list[str]:
    """A part in its plain form: a number without padding, and a side's initial as the whole word."""
    if part.isdecimal():
        return [str(int(part))]
    if found := INITIAL.fullmatch(part):
        return [INITIALS.get(word, word) for word in found.groups() if word]
    return [part]


def parts_in(name: str) -> Parts:
    """The words and numbers of a name, in lower case: `imL_007` has "im", "left" and "7"."""
    found = [part for piece in SIDE.split(name) for part in WORD_OR_NUMBER.findall(piece)]
    return tuple(plain for part in found for plain in spelt_out(part.lower()))


def parts_of(path: Path) -> Parts:
    return parts_in(path.name if path.is_dir() else path.stem)


def natural_order(name: str) -> list[tuple[int, str]]:
    """A key that sorts numbers by their value, and words by the alphabet."""
    runs = re.findall(r"\d+|\D+", name.lower())
    return [(int(run), "") if run.isdecimal() else (-1, run) for run in runs]


def sorted_naturally(paths: Sequence[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: natural_order(path.name))


def without_annotations(paths: Sequence[Path]) -> list[Path]:
    """The paths that are not named as depth maps and the like, or all if there are no others."""
    return [path for path in paths if ANNOTATION_WORDS.isdisjoint(parts_of(path))] or list(paths)


def rest_of(parts: Parts, place: int) -> Parts:
    """A name with a hole for one part."""
    return (*parts[:place], HOLE, *parts[place + 1 :])


class EyeNames(NamedTuple):
    """Two sets of paths whose names differ in one part.

    Attributes
    ----------
    words
        What that part is for the left and the right eye.
    rests
        The names that both sets have, with a hole for that part.
    lefts, rights
        The paths.
    """

    words: Parts
    rests: list[Parts]
    lefts: list[Path]
    rights: list[Path]

    @property
    def says_sides(self) -> bool:
        """Whether the part says left and right. If not, the eyes are only in natural order."""
        return self.words == SIDES

    @property
    def says_only_cameras(self) -> bool:
        """Whether the names have nothing but the eye in them, as `right`, `cam0` and `image_02` have."""
        others = {part for rest in self.rests for part in rest} - {HOLE}
        return others.issubset(CAMERA_WORDS) and (self.says_sides or bool(others))


def two_of(words: Sequence[str], of_many_cameras: bool) -> Parts | None:
    """Which of the words at one place are the eyes. A rig's cameras 0 and 1 are a pair, as are 2 and 3."""
    if set(SIDES).issubset(words):
        return SIDES
    ordered = sorted(words, key=natural_order)
    if len(ordered) == len(SIDES):
        return tuple(ordered)
    evens = [word for word in ordered if of_many_cameras and word.isdecimal() and int(word) % 2 == 0]
    pairs = ((even, str(int(even) + 1)) for even in evens)
    return next((pair for pair in pairs if pair[1] in words), None)


def matching_names(paths: Sequence[Path], may_be_rig: bool = False) -> Iterator[EyeNames]:
    """Every way in which names differ in one part, one rest at a time.

    Where that part is a word, the numbers may differ too, as each eye's own time stamps do. Where it is a
    camera's number and the paths `may_be_rig`, there may be more cameras than two.
    """
    groups: dict[Parts, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path in paths:
        parts = parts_of(path)
        masked = tuple(ANY_NUMBER if part.isdecimal() else part for part in parts)
        for place, part in enumerate(parts):
            groups[rest_of(parts if part.isdecimal() else masked, place)][part].append(path)
    for rest, by_word in groups.items():
        words = two_of(list(by_word), may_be_rig and not set(rest).isdisjoint(CAMERA_WORDS))
        if words:
            yield EyeNames(words, [rest], by_word[words[0]], by_word[words[1]])


def with_unmatched(eyes: EyeNames, paths: Sequence[Path]) -> EyeNames:
    """The sets with the other paths that have an eye's part in the same place, from either end."""
    places = {rest.index(HOLE) - back for rest in eyes.rests for back in (0, len(rest))}
    sets = {word: list(found) for word, found in zip(eyes.words, (eyes.lefts, eyes.rights))}
    for path in sorted(set(paths) - {*eyes.lefts, *eyes.rights}):
        parts = parts_of(path)
        found = {parts[place] for place in places if -len(parts) <= place < len(parts)} & set(sets)
        if len(found) == 1:
            sets[found.pop()].append(path)
    return EyeNames(eyes.words, eyes.rests, *sets.values())


def eyes_among_images(paths: Sequence[Path]) -> EyeNames | None:
    """The two sets that say left and right, or else the largest, if they hold half of the images or more."""
    paths = without_annotations(paths)
    by_words: dict[Parts, EyeNames] = {}
    for found in matching_names(paths):
        eyes = by_words.setdefault(found.words, EyeNames(found.words, [], [], []))
        eyes.rests.extend(found.rests)
        eyes.lefts.extend(found.lefts)
        eyes.rights.extend(found.rights)
    if not by_words:
        return None
    best = max(
        by_words.values(),
        key=lambda eyes: (eyes.says_sides, min(len(eyes.lefts), len(eyes.rights)), eyes.says_only_cameras),
    )
    holds_half = 2 * len(best.lefts + best.rights) >= len(paths)
    return with_unmatched(best, paths) if best.says_sides or holds_half else None


def by_rest(names: dict[Path, Parts], word: str | None) -> dict[Parts, Path]:
    """Paths by their names with a hole for `word`, wherever it stands. None leaves the names whole."""
    if word is None:
        return {parts: path for path, parts in names.items()}
    return {
        rest_of(parts, place): path
        for path, parts in names.items()
        for place, part in enumerate(parts)
        if part == word
    }


def partners(lefts: Sequence[Path], rights: Sequence[Path]) -> list[tuple[Path, Path]]:
    """The pairs whose names are the same, but perhaps for one part that all of an eye's names have."""
    names = [{path: parts_of(path) for path in paths} for paths in (lefts, rights)]
    shared = [sorted(set.intersection(*map(set, eye.values()))) for eye in names]
    best: dict[Path, Path] = {}
    for words in [(None, None), *product(*shared)]:
        left_rests, right_rests = map(by_rest, names, words)
        found = {path: right_rests[rest] for rest, path in left_rests.items() if rest in right_rests}
        best = max(best, found, key=len)
    return [(left, best[left]) for left in sorted_naturally(list(best))]

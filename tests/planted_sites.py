"""Tiny recordings whose survey and moments are planted, so that every site's fate is known."""

from types import SimpleNamespace

import numpy as np

from capture import PatchSettings, StereoSource
from capture.patches.moments import Moment, prepare_view
from capture.patches.sampling import Sampler
from capture.patches.sites import Grounds
from capture.survey import Survey
from capture.survey.stretches import Stretch
from capture.vision import Geometry
from capture.vision.row_alignment import RowModel

SIZE_PX = 8  # so the search reaches 2 px, the motion band is 0.2 to 2.4 px, and maps are at full size
MOVING_PX = 1.0


def small(**settings):
    return PatchSettings(**{"size_px": SIZE_PX, "eye_movements": "none"} | settings)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def survey_of(left, right=None, disparities_px=(), lag=1, scale=1, lit=None, flows_px=()):
    """Eyes (frame, y, x) that need no alignment. Unless it is given, the right one copies the left."""
    source = StereoSource.from_arrays(left, left if right is None else right)
    shape = round(left.shape[1] * scale), round(left.shape[2] * scale)
    lit = np.full((2, *shape), 255, np.uint8) if lit is None else lit
    geometry = Geometry(scale, shape, RowModel(), (1, 1), tuple(lit))
    stretch = Stretch(range(len(left)), geometry, np.empty((2, 0)), np.array(disparities_px, float))
    return Survey(source, (stretch,), lag, np.reshape(flows_px, (-1, 2)), ())


def strip(sites, frames=4, seed=0):
    """One eye, as high as a patch, with this many sites in a row: at x = 0, 2, 4 and so on."""
    return noise(frames, SIZE_PX, 2 * (sites - 1) + SIZE_PX, seed=seed)


def sampler_of(survey, seed=0, **settings):
    return Sampler(survey, small(**settings), np.random.default_rng(seed))


def sites_of(sampler):
    return sampler.grounds.of(sampler.survey.stretches[0]).sites


def in_order(survey, **settings):
    """A sampler that starts at the first site. Those of a `moment_of` run from left to right."""
    sampler = sampler_of(survey, **settings)
    sampler.first_site[:] = 0
    return sampler


def moment_of(survey, number=0, moving=slice(None), is_cut=False, disparity_px=None):
    """A moment at which only the `moving` columns of sites move, to the right."""
    grounds = Grounds(survey.stretches, SIZE_PX, SimpleNamespace(permutation=np.arange))
    pairs = survey.source.read([number, number + survey.lag])
    now, later = (prepare_view(survey, grounds, SIZE_PX, pair) for pair in pairs)
    flow_px = np.zeros((*now.images[0].shape, 2))
    flow_px[:, SIZE_PX // 2 :: 2, 0][:, moving] = MOVING_PX
    return Moment(now, later, is_cut, flow_px, disparity_px)

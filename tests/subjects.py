"""Subjects for the tests of the experiments."""

import numpy as np

from analysis.physiology.models import CheckedModel
from analysis.physiology.subjects import AnyModel, LinearCells


def linear(*cells):
    """Root-energy cells whose drives are the dot products of these filters with the images' contrast."""
    return LinearCells(np.array(cells) / 127.5, None)


def any_model(function, *shape):
    return AnyModel(CheckedModel(function, shape or (24, 24)))


def mean_free(*shape, seed=0):
    filters = np.random.default_rng(seed).normal(size=shape)
    return filters - filters.mean((-2, -1), keepdims=True)

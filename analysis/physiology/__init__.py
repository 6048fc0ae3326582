"""Experiments that know a model by its responses alone: gratings, bars, random dots and noise."""

"""A physiologist's stimuli, shown to the cells: gratings, bars and random-dot stereograms.

The contrast gain is left out. All cells share it, and it belongs to the preprocessing.
"""

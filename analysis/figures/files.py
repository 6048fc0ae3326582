"""The names of the files of an analysis, which are checked before anything is loaded to write them."""

TABLE = "cells.csv"
CURVES = "curves.csv"
GALLERY = "gallery.pdf"
POPULATION = "population.svg"
NEURONS = "neurons.svg"
TRAINING = "training.svg"
PAGE = "report.html"
ANALYSIS_RESULTS = (TABLE, CURVES, GALLERY, POPULATION, NEURONS, TRAINING, PAGE)

UNITS_TABLE = "units.csv"
UNITS_FIGURE = "units.svg"
LAYER_RESULTS = (UNITS_TABLE, UNITS_FIGURE)

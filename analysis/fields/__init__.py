"""Receptive fields as linear filters: spectra, Gabor fits, and phase and position disparity."""

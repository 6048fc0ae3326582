"""Stereo calibrations: read from other tools, measured from chessboards, and applied."""

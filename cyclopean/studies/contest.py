"""`cyclopean.compare`, which is written in `analysis/contest/study.py`."""

from analysis.contest import compare as compare

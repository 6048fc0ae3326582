"""`cyclopean.curriculum`, which is written in `analysis/curriculum/study.py`."""

from analysis.curriculum import curriculum as curriculum

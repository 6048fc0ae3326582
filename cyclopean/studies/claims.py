"""`cyclopean.replicate`, which is written in `analysis/claims/study.py`."""

from analysis.claims import replicate as replicate

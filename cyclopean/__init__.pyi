from .pipeline import Run as Run
from .pipeline import learn as learn
from .studies.claims import replicate as replicate
from .studies.contest import compare as compare
from .studies.curriculum import curriculum as curriculum
from .sweeping.runner import sweep as sweep
from .sweeping.tables import SweepTables as SweepTables
from .sweeping.tables import read_sweep as read_sweep

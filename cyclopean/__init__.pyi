from .comparison import compare as compare
from .comparison import curriculum as curriculum
from .pipeline import Run as Run
from .pipeline import learn as learn
from .replication import replicate as replicate
from .sweeping.runner import sweep as sweep
